/* What a teacher does for a trainer: it embeds each face, and says who the unnamed ones are. */
#ifndef FM_TRAIN_TEACHER_H
#define FM_TRAIN_TEACHER_H

#include "model/model.h"

/*
 * Completes a student's options: `distill`, and the teacher's `input` where that is empty. It
 * refuses a teacher or a metric that cannot serve.
 */
fm_status_t fm_teacher_settle_options(const fm_model_t *teacher, fm_options_t *options);

/* Refuses features of which no varied copies can be made. */
fm_status_t fm_teacher_check_features(const fm_extractor_t *extractor);

/* The teacher's template of the first of the student's faces, for free(), after a failure too. */
fm_status_t fm_teacher_embed(const fm_model_t *teacher, const fm_image_t *image,
                             const fm_faces_t *faces, float **face_template);

/* Gives a person to each sample that no name or pair speaks of, by the dataset's `taught`. */
fm_status_t fm_teacher_find_people(const fm_model_t *teacher, size_t threads, fm_progress progress,
                                   fm_arena *arena, fm_dataset *data);

#endif
