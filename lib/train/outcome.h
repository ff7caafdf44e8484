/* What a trained model tells of its training: the settings that were used, and what it gained. */
#ifndef FM_TRAIN_OUTCOME_H
#define FM_TRAIN_OUTCOME_H

#include "train/fusion.h"
#include "train/inherit.h"

typedef struct {
    const fm_recipe *recipe;
    const fm_tuning *tunings;
    const fm_fusion *fusion;
    const fm_inheritance *inheritance; /* NULL without a base model */
} fm_outcome;

/* Each of these ends with fm_model_describe(). */

fm_status_t fm_outcome_record(fm_outcome outcome, fm_model_t *model);

/* For a copy of the base model. `winner` is NULL where too few people were given to try, and
 * `measured` is zeroed unless that beat the base. */
fm_status_t fm_outcome_keep_base(const fm_winner *winner, const fm_inheritance *measured,
                                 fm_model_t *copy);

#endif
