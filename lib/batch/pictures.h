/* The inside of a list of pictures. */
#ifndef FM_BATCH_PICTURES_H
#define FM_BATCH_PICTURES_H

#include "core/progress.h"
#include "image/image.h"

#include <facemetric/pictures.h>

typedef struct {
    const char *path, *label; /* either may be NULL */
    fm_image_t *image;        /* where there is no path */
    const fm_marks *marks;    /* a file's, or NULL */
} fm_picture;

struct fm_pictures {
    fm_picture *items;
    size_t count, capacity;
    fm_arena arena; /* holds their strings and marks */
};

/* Appends a copy of the path and of the optional label. */
fm_status_t fm_pictures_append(fm_pictures_t *pictures, const char *path, const char *label);

/* fm_pictures_add_folder(), for use inside another public call. */
fm_status_t fm_pictures_append_folder(fm_pictures_t *pictures, const char *folder,
                                      fm_folder_layout_t layout, fm_progress progress);

/* A list for one call, which borrows the caller's images and optional labels. */
fm_status_t fm_pictures_borrow(const fm_image_t *const *images, const char *const *labels,
                               size_t count, fm_arena *arena, fm_pictures_t *pictures);

/* Decodes a file, and marks its face. Destroy `*image` after a failure too. */
fm_status_t fm_picture_decode(const fm_picture *file, const fm_options_t *options,
                              fm_image_t **image);

#endif
