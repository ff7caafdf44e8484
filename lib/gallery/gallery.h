/* The gallery's handle, for the files that share its public calls. */
#ifndef FM_GALLERY_GALLERY_H
#define FM_GALLERY_GALLERY_H

#include "core/file.h"
#include "gallery/format.h"
#include "gallery/guard.h"

#include <facemetric/gallery.h>

/* What a file held when this gallery last read or wrote it. */
typedef struct fm_origin {
    struct fm_origin *next;
    fm_stamp stamp;
    char path[]; /* resolved; empty for bytes in memory, which stand for every other path */
} fm_origin;

struct fm_gallery {
    fm_guard *guard;      /* by pointer, since reading a const gallery takes it too */
    fm_search_memo *memo; /* likewise */
    fm_store store;

    /* These are under FM_SAVING. */
    fm_origin *origins;
    fm_file_lock lock;

    /* These never change. */
    fm_pipeline *pipeline; /* so that templates are checked without a lock */
    fm_checks_choice checks;
    size_t label_limit, file_limit;
    double lock_timeout;
};

/* fm_gallery_create(), for use inside another public call. */
fm_status_t fm_gallery_new(const fm_model_t *model, const fm_options_t *options,
                           fm_gallery_t **gallery);

/* FM_ERROR_CONFLICT unless such templates are the pipeline's. */
fm_status_t fm_gallery_check_origin(const fm_pipeline *own, uint64_t fingerprint, size_t length);
fm_status_t fm_gallery_check_model(const fm_model_t *own, const fm_model_t *other);

/* The faces of a picture, and the template of the first, which is assessed. Both are for free(). */
typedef struct {
    fm_faces_t *faces;
    float *face_template;
} fm_probe;

/* Works outside the gallery's locks. `probe` starts zeroed, and is freed after a failure too. */
fm_status_t fm_gallery_embed(const fm_gallery_t *gallery, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options, fm_probe *probe);

#endif
