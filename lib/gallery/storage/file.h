/* A gallery that is changed in memory, and is written whole to its file, if it has one. */
#ifndef FM_GALLERY_STORAGE_FILE_H
#define FM_GALLERY_STORAGE_FILE_H

#include "gallery/storage/stamp.h"
#include "gallery/storage/storage.h"

/* These have the contracts of open.h. A NULL `path` gives a storage without a file. */
fm_status_t fm_file_storage_open(const char *path, bool for_update, const fm_model_t *model,
                                 const fm_options_t *options, fm_contents *contents,
                                 fm_storage **storage);
fm_status_t fm_file_storage_copy(const char *path, const fm_contents *contents, fm_overwrite rule,
                                 const fm_options_t *options, fm_stamp *stamp);

/* Fills zeroed contents from all of a file or a pipe. After a failure they can only be freed. */
fm_status_t fm_gallery_read_file(const char *path, const fm_options_t *options,
                                 fm_contents *contents, fm_stamp *stamp);

/* The bytes of a gallery file, for free(). The same contents and options always give the same. */
fm_status_t fm_gallery_encode(const fm_contents *contents, const fm_options_t *options,
                              void **bytes, size_t *size);

#endif
