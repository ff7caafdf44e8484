/* Where to stop joining: what a collection's own faces tell about its strangers. */
#ifndef FM_CLUSTER_CUT_H
#define FM_CLUSTER_CUT_H

#include "cluster/linkage.h"

/*
 * Writes each face's group, as fm_link_faces() does. `alike` receives whether most of the faces lie
 * so near each other that they could be one person, and yet were not grouped.
 */
fm_status_t fm_group_faces(const fm_collection *faces, fm_progress progress, uint32_t *roots,
                           bool *alike);

#endif
