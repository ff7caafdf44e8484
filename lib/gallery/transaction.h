/* Changing a gallery. A change outside any transaction is a transaction of its own. */
#ifndef FM_GALLERY_TRANSACTION_H
#define FM_GALLERY_TRANSACTION_H

#include "gallery/access.h"
#include "gallery/contents/change.h"

/*
 * Between the start and the finish, the caller has the gallery alone, and applies at most one
 * change. The finish returns `status`, or else its own failure.
 */
fm_status_t fm_gallery_start_change(fm_gallery_t *gallery);
fm_status_t fm_gallery_apply(fm_gallery_t *gallery, const fm_change *change);
fm_status_t fm_gallery_finish_change(fm_gallery_t *gallery, fm_status_t status);

/* All three, for a change that needs no further checks. */
fm_status_t fm_gallery_change(fm_gallery_t *gallery, fm_change change);

/* For the end of the handle. It neither commits nor undoes. */
void fm_gallery_forget_transactions(fm_gallery_t *gallery);

#endif
