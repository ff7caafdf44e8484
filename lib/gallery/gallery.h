/* The life of a gallery's handle. */
#ifndef FM_GALLERY_GALLERY_H
#define FM_GALLERY_GALLERY_H

#include "gallery/access.h"

/* Another handle to it, for fm_gallery_destroy(). */
fm_gallery_t *fm_gallery_retain(const fm_gallery_t *gallery);

#endif
