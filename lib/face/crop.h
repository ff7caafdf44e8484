/* The working picture: the part of a face that a front end sees, at its own size. */
#ifndef FM_FACE_CROP_H
#define FM_FACE_CROP_H

#include "core/parameters.h"
#include "face/shape.h"
#include "image/image.h"

typedef struct {
    fm_size size;
    fm_box window; /* what it shows of the reference frame */
    bool in_colour;

    /* Optional: where the five key points are to lie in it. Otherwise all landmarks align it. */
    const fm_point *key_points;

    bool black_border; /* where it leaves the picture, whose edge otherwise repeats */
    fm_colour_source source;
} fm_crop;

/* A parameter of x, y, width and height, with sides of at least `least`. */
fm_status_t fm_parameter_box(fm_parameters *source, fm_key key, float least, fm_box *box);

/* `face.window`. */
fm_status_t fm_window_read(fm_parameters *source, fm_box *window);

/* `face.size` and `face.window`. */
fm_status_t fm_crop_read(fm_parameters *source, fm_crop *crop);

/* What a crop shows of the reference frame, if it has the mean face's key points at these. */
fm_box fm_window_of_key_points(fm_size size, const fm_point *key_points);

bool fm_crops_equal(const fm_crop *first, const fm_crop *second);

/*
 * Draws the working picture into `arena`: through the pose of `shape`, or from the whole picture if
 * the face `fills_frame`. FM_ERROR_NO_FACE if the result is blank.
 */
fm_status_t fm_crop_draw(const fm_crop *crop, const fm_image_t *image, const fm_shape *shape,
                         bool fills_frame, fm_arena *arena, fm_face *face);

#endif
