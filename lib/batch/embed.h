/* Embedding many pictures, from inside the library. */
#ifndef FM_BATCH_EMBED_H
#define FM_BATCH_EMBED_H

#include "batch/results.h"
#include "model/model.h"

/* fm_model_embed_pictures() for a model that suits the choice. It clears the thread's messages. */
fm_status_t fm_embed_pictures(const fm_model_t *model, const fm_pictures_t *pictures,
                              fm_face_choice_t choice, const fm_options_t *options,
                              fm_progress progress, fm_results_t **results);

#endif
