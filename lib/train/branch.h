/* Fitting one branch: each step reads the data as the steps before it left it, and adds stages. */
#ifndef FM_TRAIN_BRANCH_H
#define FM_TRAIN_BRANCH_H

#include "core/options.h"
#include "core/random.h"
#include "model/pipeline.h"

/*
 * The hyperparameters that a branch's learner chose on held-back people. The final fit, which has
 * no such people, reuses them.
 */
typedef struct {
    bool chosen;
    double penalty;              /* the RBM's beta or strength */
    double beta;                 /* what that came to in the latest fit */
    size_t steps[FM_MAX_STAGES]; /* where each phase of training stopped */
} fm_tuning;

typedef struct {
    const fm_options_t *options;
    const fm_pipeline *teacher; /* of a student, or else NULL */
    size_t branch;
    fm_random random;
    fm_tuning *tuning;

    bool is_embedding;     /* The features are a network's, or the caller's own. */
    fm_layout layout;      /* of the present columns */
    fm_dataset train;      /* by labels, pairs, both or neither */
    fm_dataset validation; /* other people; no samples where there are none, or once tuned */

    fm_arena *model_arena; /* for whatever the stages point to */
    fm_stage stages[FM_MAX_STAGES];
    size_t stage_count;

    fm_arena data_arena;  /* holds the tables once a stage has been applied */
    fm_arena blend_arena; /* holds the samples that a student is given beside the user's */
} fm_fit;

/*
 * The steps. Each appends to `stages`. The model then averages the last stage's output over the
 * views and, under the option `normalize`, scales it to unit length.
 */
fm_status_t fm_fit_reduce(fm_fit *fit, fm_progress progress);
fm_status_t fm_fit_rbm(fm_fit *fit, fm_progress progress);
fm_status_t fm_fit_isa(fm_fit *fit, fm_progress progress);
fm_status_t fm_fit_linear(fm_fit *fit, fm_progress progress);

/* The linear metric or the ISA network, from the templates that a teacher gave the samples. */
fm_status_t fm_fit_student(fm_fit *fit, fm_progress progress);

#endif
