/* Fitting a pipeline's branches to one training set. */
#ifndef FM_TRAIN_FIT_H
#define FM_TRAIN_FIT_H

#include "train/baseline.h"
#include "train/branch.h"
#include "train/thumbnail.h"

typedef struct {
    const fm_options_t *options;
    const char *option_lines;              /* for the provenance */
    const fm_extractor_t *extractor;       /* NULL for vectors */
    const fm_thumbnail *const *thumbnails; /* for each sample, or NULL; NULL for vectors */
    const fm_pipeline *teacher;            /* of a student, or else NULL */
} fm_recipe;

/* Which branches a pipeline gets: the learned ones, and then the baselines from `first` to `end`.
 */
typedef struct {
    bool learned;
    fm_baseline first, end;
} fm_branch_plan;

/*
 * Fits those branches, each with a scale of 1. `tunings` has one for each branch: those that are
 * not chosen yet are chosen on `validation`, which may be empty.
 */
fm_status_t fm_fit_pipeline(const fm_recipe *recipe, fm_branch_plan plan, const fm_dataset *train,
                            const fm_dataset *validation, fm_tuning *tunings, fm_progress progress,
                            fm_pipeline **pipeline);

#endif
