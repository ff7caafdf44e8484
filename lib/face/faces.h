/* Lists of faces. */
#ifndef FM_FACE_FACES_H
#define FM_FACE_FACES_H

#include "face/shape.h"
#include "image/image.h"

#include <facemetric/faces.h>

/* The bits of a face's flaws, in the order of their words. */
enum {
    FM_FLAW_DARK = 1 << 0,
    FM_FLAW_BRIGHT = 1 << 1,
    FM_FLAW_BLURRED = 1 << 2,
    FM_FLAW_SMALL = 1 << 3,
    FM_FLAW_TURNED = 1 << 4,
    FM_FLAW_OTHER = 1 << 5
};

/* What a liveness check made of a face. */
typedef struct {
    bool checked, judged, live; /* Each implies the one before. */
    float score;
    const char *obstacle; /* static: why a face that was checked could not be judged */
} fm_liveness;

typedef struct {
    fm_box box;
    float score; /* NaN where no detector found the face */
    fm_shape shape;

    bool assessed;
    float quality;
    unsigned flaws;
    fm_liveness liveness;
} fm_detection;

/* One block for free(), largest face first. */
struct fm_faces {
    fm_size full_size;   /* of the picture that they are in */
    fm_size frame;       /* that picture's size in their coordinates */
    bool fills_frame;    /* the one face is not to be aligned: the whole picture is its crop */
    bool has_more_pages; /* as the picture has */
    fm_orientation orientation; /* likewise */
    size_t count;
    fm_detection faces[];
};

/* A list of these faces of a picture. */
fm_status_t fm_faces_new(const fm_image_t *image, const fm_detection *items, size_t count,
                         fm_faces_t **faces);

/* FM_ERROR_ARGUMENT unless the list has this face. */
fm_status_t fm_faces_check_index(const fm_faces_t *faces, size_t index);

/* FM_ERROR_ARGUMENT unless the faces may have been found in this picture. */
fm_status_t fm_faces_check_picture(const fm_faces_t *faces, const fm_image_t *image);

/* A face in the coordinates of another frame. */
fm_detection fm_faces_rescaled(const fm_faces_t *faces, size_t index, fm_size frame);

#endif
