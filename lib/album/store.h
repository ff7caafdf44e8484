/* Storing what was found in one photo. */
#ifndef FM_ALBUM_STORE_H
#define FM_ALBUM_STORE_H

#include "album/survey.h"
#include "batch/results.h"

/* Within a transaction. After a failure that may pass, nothing is stored. */
fm_status_t fm_album_store(fm_album_t *album, const fm_photo_file *file, const fm_result *result);

#endif
