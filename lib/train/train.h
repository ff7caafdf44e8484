/* From a dataset to a model. */
#ifndef FM_TRAIN_TRAIN_H
#define FM_TRAIN_TRAIN_H

#include "model/model.h"
#include "train/fit.h"

/* The whole of training: fitting, validation, fusion and calibration. */
fm_status_t fm_train(const fm_recipe *recipe, const fm_dataset *data, fm_progress progress,
                     fm_model_t **model);

#endif
