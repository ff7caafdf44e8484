/* Reading lists of an album's faces. */
#ifndef FM_ALBUM_SIGHTINGS_H
#define FM_ALBUM_SIGHTINGS_H

#include "album/album.h"

typedef struct {
    uint64_t group;                                   /* or 0 for any */
    bool (*wants)(const void *context, int64_t face); /* optional */
    const void *context;
} fm_face_filter;

fm_status_t fm_sightings_read(fm_album_t *album, fm_face_filter filter, fm_sightings_t **sightings);

#endif
