/* Saving a gallery, so that no file is replaced which this handle has not seen. */
#ifndef FM_GALLERY_SAVE_H
#define FM_GALLERY_SAVE_H

#include "gallery/access.h"

/* Makes any save that had to wait for the end of a transaction. The caller holds no lock. */
fm_status_t fm_gallery_save_postponed(fm_gallery_t *gallery);

#endif
