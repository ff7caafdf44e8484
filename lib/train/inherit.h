/* A model that is trained on a base model decides by the base's reference set and rates. */
#ifndef FM_TRAIN_INHERIT_H
#define FM_TRAIN_INHERIT_H

#include "model/model.h"

/* Fewer cannot show how strangers lie under a new metric, so they get the base model itself. */
enum { FM_FEWEST_PEOPLE_ON_A_BASE = 12 };

/* Some people who were held back from a pipeline, whose last branch is the base's template. */
typedef struct {
    const fm_pipeline *pipeline;
    const fm_dataset *features, *templates;
} fm_inheritance_fold;

/* Two quantiles of the strangers' scores. */
typedef struct {
    double near, median;
} fm_score_spread;

typedef struct {
    fm_score_spread base, own;
    double shift;                 /* the mean of the own scores, less that of the distances */
    double base_accepts, accepts; /* shares of the pairs of one person, at the default rate */
    double base_false_accepts;    /* likewise, of the strangers */
} fm_inheritance;

/* `plain` is the calibration of the folds' distances. */
fm_status_t fm_inheritance_measure(const fm_model_t *base, const fm_inheritance_fold *folds,
                                   size_t fold_count, const fm_calibration *plain,
                                   fm_inheritance *measured);

/*
 * For a metric that has beaten the base at equal rates: whether its decisions are no worse either.
 * A base that does not hold its rate on these people accepts more of everybody, and cannot win so.
 */
bool fm_inheritance_pays(const fm_inheritance *measured);

/* Gives a model that has its plain calibration the reference set, and one of its scores. */
fm_status_t fm_inherit(const fm_model_t *base, const fm_inheritance *measured, fm_model_t *model);

#endif
