/* Giving groups the names of a gallery's people. */
#ifndef FM_CLUSTER_NAMES_H
#define FM_CLUSTER_NAMES_H

#include "cluster/linkage.h"
#include "gallery/gallery.h"

/* Writes a label, made in `arena`, at the root of each group that has one, and joins namesakes. */
fm_status_t fm_name_groups(const fm_gallery_t *gallery, const fm_collection *faces,
                           fm_progress progress, fm_arena *arena, uint32_t *roots,
                           const char **labels);

#endif
