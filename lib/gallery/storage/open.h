/* Choosing the storage for a path. A file is told by its content, and a new one by its name. */
#ifndef FM_GALLERY_STORAGE_OPEN_H
#define FM_GALLERY_STORAGE_OPEN_H

#include "gallery/storage/stamp.h"
#include "gallery/storage/storage.h"

/*
 * The calls that open fill zeroed contents with at least the model, and borrow `options`. Even
 * after a failure, the caller frees the contents and closes any storage that was given.
 */

/* Where the path holds no gallery yet, one starts with the optional `model`. */
fm_status_t fm_storage_open(const char *path, bool for_update, const fm_model_t *model,
                            const fm_options_t *options, fm_contents *contents,
                            fm_storage **storage);

/* A storage that has no path, for contents that the caller fills. */
fm_status_t fm_storage_create(const fm_options_t *options, fm_storage **storage);

/* Writes whole contents to another gallery, or to a pipe, and gives its stamp. */
fm_status_t fm_storage_copy(const char *path, const fm_contents *contents, fm_overwrite rule,
                            const fm_options_t *options, fm_stamp *stamp);

#endif
