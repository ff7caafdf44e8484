/* Getting at a gallery's contents: its locks, and what its storage must read first. */
#ifndef FM_GALLERY_ACCESS_H
#define FM_GALLERY_ACCESS_H

#include "gallery/handle.h"

/* Between these the contents are up to date, have what is needed, and stay as they are. */
fm_status_t fm_gallery_start_reading(const fm_gallery_t *gallery, fm_need need);
void fm_gallery_stop_reading(const fm_gallery_t *gallery);

/* fm_guard_enter(), which also refuses a child that was forked during a transaction. */
fm_status_t fm_gallery_lock(fm_gallery_t *gallery, fm_guard_use use);

/* Meets a need, for a caller that is writing and has begun on the storage. */
fm_status_t fm_gallery_fetch(fm_gallery_t *gallery, fm_request request);

fm_status_t fm_gallery_retain_model(const fm_gallery_t *gallery, fm_model_t **model);

#endif
