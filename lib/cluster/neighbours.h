/* The nearest neighbours of many vectors among each other, by their quantised forms. */
#ifndef FM_CLUSTER_NEIGHBOURS_H
#define FM_CLUSTER_NEIGHBOURS_H

#include "core/blas.h"
#include "core/progress.h"

enum { FM_NEIGHBOURS = 32 };

/* Rows of the matrix, nearest first. */
typedef struct {
    uint32_t count;
    uint32_t rows[FM_NEIGHBOURS];
} fm_neighbours;

typedef struct {
    fm_matrix vectors;
    const uint32_t *members; /* the rows that take part */
    size_t member_count;
    size_t probe_count;  /* Neighbours are found for this many of them, the first. */
    const float *biases; /* optional: added to the squared distance to each member */
    size_t threads;
} fm_neighbour_search;

/* Writes a list for each probe. */
fm_status_t fm_find_neighbours(const fm_neighbour_search *search, fm_progress progress,
                               fm_neighbours *found);

#endif
