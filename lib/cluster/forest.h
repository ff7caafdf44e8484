/* Faces in groups that can be joined, and the links between those. */
#ifndef FM_CLUSTER_FOREST_H
#define FM_CLUSTER_FOREST_H

#include "cluster/facts.h"
#include "decide/decision.h"

/* The faces that are to be grouped. */
typedef struct {
    fm_matrix templates;
    const uint32_t *siblings; /* The faces of one photo form a ring: each names the next. */
    const fm_standing *standings;
    fm_decider decider;
    size_t threads;
} fm_collection;

/* There is one for each face, and only a root's describes a group. */
typedef struct {
    uint32_t parent, size;
    uint32_t shots; /* its faces, where the copies of one count once */
    uint32_t next;  /* The members form a ring. */
    uint64_t id;    /* from the facts; or 0 */
    float scatter;
    float quality; /* the mean of its templates' */
    fm_normalizer normalizer;
    fm_coordinates degradation; /* about the mean of all the faces */
} fm_tree;

typedef struct {
    const fm_collection *faces;
    fm_tree *trees;
    fm_matrix centroids;
} fm_forest;

/* Makes each face a group of its own. */
fm_status_t fm_forest_plant(const fm_collection *faces, fm_progress progress, fm_arena *arena,
                            fm_forest *forest);

uint32_t fm_forest_root(const fm_forest *forest, uint32_t face);

/* These take two roots. The first is the mean distance between the faces of their groups. */
double fm_forest_distance(const fm_forest *forest, uint32_t first, uint32_t second);
double fm_forest_shared_degradation(const fm_forest *forest, uint32_t first, uint32_t second);

/* The normalised score of that distance, with the shared degradation added. */
double fm_forest_link(const fm_forest *forest, uint32_t first, uint32_t second);

/* The second stays a root. */
void fm_forest_join(const fm_forest *forest, uint32_t from, uint32_t to);

#endif
