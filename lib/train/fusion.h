/* Which branches a model keeps, and how much each counts. */
#ifndef FM_TRAIN_FUSION_H
#define FM_TRAIN_FUSION_H

#include "train/fit.h"
#include "train/selection.h"

enum { FM_MOST_LEARNED_BRANCHES = 64 };

typedef struct {
    fm_branch_plan plan;
    size_t learned_count;
    float weights[FM_MOST_LEARNED_BRANCHES],
        baseline_weight; /* of the distances; they add up to 1 */
    fm_winner winner;    /* zeroed unless held-back people have chosen */
} fm_fusion;

/* Whether the learners have to beat their input. */
bool fm_fusion_has_baseline(const fm_recipe *recipe);

/* The base model, if it is that which they have to beat; or else NULL. */
const fm_model_t *fm_fusion_base(const fm_recipe *recipe);

/* The branches that the folds are to try or, without folds, that the model gets. */
fm_fusion fm_fusion_start(const fm_recipe *recipe, size_t feature_length, size_t fold_count);

/*
 * Chooses the branches and their weights on the folds' held-back people, and applies that choice to
 * the folds' pipelines and templates.
 */
fm_status_t fm_fusion_settle(fm_fusion *fusion, const fm_recipe *recipe, fm_pipeline **pipelines,
                             fm_calibration_fold *folds, size_t fold_count, fm_random *random);

/* Sets the scales of a pipeline that has the branches of the plan. */
void fm_fusion_weigh(const fm_fusion *fusion, fm_pipeline *pipeline);

#endif
