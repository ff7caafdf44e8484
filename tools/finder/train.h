/* The finder's three parts, to be trained in this order. Each prints its progress. */
#ifndef FINDER_TRAIN_H
#define FINDER_TRAIN_H

#include "scene.h"

#include "face/cascade/detect.h"

#include <math.h>

/* Scenes are scanned from their own resolution up. */
#define EVERY_SIDE ((fm_side_range){FM_WINDOW_SIDE, INFINITY})

void train_cascade(const training_corpus *corpus, fm_random *random, fm_cascade *cascade);
void train_steps(const training_corpus *corpus, fm_random *random, fm_regressor *regressor);
void train_judge(const training_corpus *corpus, const fm_cascade *cascade, fm_random *random,
                 fm_regressor *regressor);

/* Rounds descriptor -> weights . (descriptor - mean) + bias to 8 bits a weight. */
fm_linear_unit quantise_unit(const float *weights, const float *mean, float bias);

#endif
