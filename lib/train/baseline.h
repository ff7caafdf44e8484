/* The branches that stand beside the learned ones where the features are an embedding already. */
#ifndef FM_TRAIN_BASELINE_H
#define FM_TRAIN_BASELINE_H

#include "model/pipeline.h"

typedef enum { FM_AS_GIVEN, FM_UNIT_LENGTH, FM_WHITENED, FM_BASELINE_COUNT } fm_baseline;

/* Whitening a longer vector costs too much, and it is hardly a face's embedding. */
enum { FM_LONGEST_WHITENED = 1024 };

/* Sets all of a branch but its output. `input` is a span of the data's columns. */
fm_status_t fm_fit_baseline(fm_baseline kind, const fm_dataset *data, fm_span input,
                            fm_arena *arena, fm_branch *branch);

#endif
