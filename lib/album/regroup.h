/* Grouping an album's faces, given what it knows. */
#ifndef FM_ALBUM_REGROUP_H
#define FM_ALBUM_REGROUP_H

#include "album/album.h"
#include "core/progress.h"

/* Within a transaction that may write, so that no correction can come in between. */
fm_status_t fm_album_regroup(fm_album_t *album, const fm_options_t *options, fm_progress progress);

#endif
