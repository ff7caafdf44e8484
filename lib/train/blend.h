/* New people for a student to learn from, each made of two of its training faces. */
#ifndef FM_TRAIN_BLEND_H
#define FM_TRAIN_BLEND_H

#include "core/random.h"
#include "model/pipeline.h"

typedef enum {
    FM_BLEND_MORPH, /* halfway between the two, in shape and in texture */
    FM_BLEND_SPLICE /* the upper face of the first over the lower face of the second */
} fm_blend_kind;

/* Of grey working pictures of one size. `blend` has a plane of that size to be filled. */
void fm_face_blend(const fm_face *first, const fm_face *second, fm_blend_kind kind,
                   fm_random *random, fm_face *blend);

/*
 * Appends `count` blends to a student's training samples, each with the teacher's template of it.
 * They are nobody's, and live in `arena`.
 */
fm_status_t fm_add_blends(const fm_pipeline *teacher, size_t count, size_t threads,
                          fm_random *random, fm_progress progress, fm_arena *arena,
                          fm_dataset *data);

#endif
