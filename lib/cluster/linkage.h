/* Average linkage along a graph of neighbours. */
#ifndef FM_CLUSTER_LINKAGE_H
#define FM_CLUSTER_LINKAGE_H

#include "cluster/forest.h"

/* Writes each face's group, as the number of one of its faces. A face in none has its own. */
fm_status_t fm_link_faces(const fm_collection *faces, fm_progress progress, uint32_t *roots);

/*
 * Whether two groups that meet in so many photos are two people, where the smaller one has `size`
 * faces. A few such photos may be collages, or show a mirror.
 */
static inline bool fm_meet_often(size_t photos, size_t size)
{
    return photos >= 3 && 10 * photos >= size;
}

#endif
