/* The objective of the ISA metric, and its gradient at the network's outputs. */
#ifndef FM_LEARN_ISA_LOSS_H
#define FM_LEARN_ISA_LOSS_H

#include "learn/pairs.h"

typedef struct {
    bool chi_square; /* or else squared Euclidean */
    bool normalize;  /* compare the outputs less `offset`, at unit length */
    bool softmax;    /* or else logistic; it has no threshold */
    float offset;
    float slope, threshold, margin; /* the latter two in log odds */
    float sparsity;
} fm_isa_loss;

/* Space for the loss on some rows of outputs, and the gradient that it leaves there. */
typedef struct {
    fm_matrix templates, gradient;
    float *lengths;
    double *stranger_sum, *sum_gradient; /* for each row, under the softmax */
    float threshold_gradient;
} fm_isa_workspace;

/* Check the arena afterwards. */
fm_isa_workspace fm_isa_workspace_new(size_t rows, size_t outputs, fm_arena *arena);

/* Writes what the distance compares into `workspace->templates`. */
void fm_isa_make_templates(const fm_isa_loss *loss, fm_matrix outputs, fm_isa_workspace *workspace);

/* Between two rows of those templates. */
float fm_isa_distance(const fm_isa_loss *loss, const fm_isa_workspace *workspace, fm_pair pair);

/* Sets `threshold` to `steepness`, and `slope` so that the pairs' mean distance lies on it. */
void fm_isa_loss_start(fm_isa_loss *loss, float steepness, fm_matrix outputs, fm_pair_list pairs,
                       fm_isa_workspace *workspace);

/* The loss, for pairs of rows of `outputs`; there may be none. Leaves its gradient in `workspace`.
 */
double fm_isa_loss_evaluate(const fm_isa_loss *loss, fm_matrix outputs, fm_pair_list pairs,
                            fm_isa_workspace *workspace);

#endif
