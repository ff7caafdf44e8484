/*
 * What the project has measured of a pretrained network: its calibration, and where its degraded
 * and its crowded faces lie. They hold for one file under one set of `network.*`.
 */
#ifndef FM_MODEL_FIGURES_H
#define FM_MODEL_FIGURES_H

#include "model/model.h"

/* For an extractor that has a network. */
bool fm_figures_exist(const fm_extractor_t *extractor);

/* Gives the figures, if there are any, to a model whose template is its network's output. */
fm_status_t fm_figures_apply(fm_model_t *model);

/* The file of such a model's figures. The bytes are for free(). */
fm_status_t fm_figures_encode(const fm_model_t *model, void **bytes, size_t *size);

#endif
