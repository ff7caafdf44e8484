/* A gallery in SQLite, where each commit is on the disk at once. */
#ifndef FM_GALLERY_STORAGE_DATABASE_DATABASE_H
#define FM_GALLERY_STORAGE_DATABASE_DATABASE_H

#include "gallery/storage/stamp.h"
#include "gallery/storage/storage.h"

/* These have the contracts of open.h. */
fm_status_t fm_database_open(const char *path, const fm_model_t *model, const fm_options_t *options,
                             fm_contents *contents, fm_storage **storage);
fm_status_t fm_database_copy(const char *path, const fm_contents *contents, fm_overwrite rule,
                             const fm_options_t *options, fm_stamp *stamp);

#endif
