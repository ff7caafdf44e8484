/* Average linkage along a graph of neighbours. */
#ifndef FM_CLUSTER_LINKAGE_H
#define FM_CLUSTER_LINKAGE_H

#include "cluster/neighbours.h"
#include "decide/decision.h"

/* The faces that are to be grouped. */
typedef struct {
    fm_matrix templates;
    const uint32_t *siblings; /* The faces of one photo form a ring: each names the next. */
    const fm_neighbours *neighbours;
    const fm_normalizer *normalizers;
    fm_decider decider;
    size_t threads;
    bool by_network; /* The templates come from a pretrained network. */
} fm_collection;

/* The score of two faces counts as greater by (shift of one + shift of the other) / 2. */
typedef struct {
    const float *shifts;
    double cut;
} fm_linkage;

/* Writes each face's group, as the number of one of its faces. */
fm_status_t fm_link_faces(const fm_collection *faces, fm_linkage linkage, fm_progress progress,
                          uint32_t *roots);

#endif
