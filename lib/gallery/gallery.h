/* The gallery's handle, for the files that share its public calls. */
#ifndef FM_GALLERY_GALLERY_H
#define FM_GALLERY_GALLERY_H

#include "core/file.h"
#include "gallery/database/database.h"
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
    atomic_size_t references;
    fm_guard *guard;       /* by pointer, since reading a const gallery takes it too */
    fm_search_memo *memos; /* likewise; those of fm_search_size */
    fm_store store;
    fm_database *database; /* or NULL */
    size_t batches;
    atomic_size_t changes; /* that the store has taken */

    /* These are under FM_SAVING. */
    fm_origin *origins;
    fm_file_lock lock;
    atomic_size_t saved_changes; /* of those, how many the locked file holds */

    /* These never change. */
    fm_pipeline *pipeline; /* so that templates are checked without a lock */
    fm_checks_choice checks;
    size_t label_limit, file_limit, index_beyond;
    fm_patience patience;
};

/* fm_gallery_create(), for use inside another public call. */
fm_status_t fm_gallery_new(const fm_model_t *model, const fm_options_t *options,
                           fm_gallery_t **gallery);

/* Another handle to it, for fm_gallery_destroy(). */
fm_gallery_t *fm_gallery_retain(const fm_gallery_t *gallery);

fm_status_t fm_gallery_retain_model(const fm_gallery_t *gallery, fm_model_t **model);

/* Each includes the earlier ones. People can be searched, while their templates are in a file. */
typedef enum { FM_NEED_MODEL, FM_NEED_PEOPLE, FM_NEED_TEMPLATES } fm_need;

/* Between these the store is current, has what is needed, and stays as it is. */
fm_status_t fm_gallery_start_reading(const fm_gallery_t *gallery, fm_need need);
void fm_gallery_stop_reading(const fm_gallery_t *gallery);

/* Between these the database is changed, or else the store. The finish returns the outcome. */
fm_status_t fm_gallery_start_change(fm_gallery_t *gallery);
fm_status_t fm_gallery_finish_change(fm_gallery_t *gallery, fm_status_t status);

/* The faces of a picture, and the template of the first, which is assessed. Both are for free(). */
typedef struct {
    fm_faces_t *faces;
    float *face_template;
} fm_probe;

/* Works outside the gallery's locks. `probe` starts zeroed, and is freed after a failure too. */
fm_status_t fm_gallery_embed(const fm_gallery_t *gallery, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options, fm_probe *probe);

#endif
