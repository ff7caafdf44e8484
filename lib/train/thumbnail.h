/* A small picture of a training face, and the templates of degraded copies of such pictures. */
#ifndef FM_TRAIN_THUMBNAIL_H
#define FM_TRAIN_THUMBNAIL_H

#include "model/pipeline.h"

/* One block for free(). */
typedef struct {
    fm_detection face;
    bool fills_frame;
    int width, height;
    uint8_t pixels[];
} fm_thumbnail;

/* Of the first face of a list. */
fm_status_t fm_thumbnail_take(const fm_image_t *image, const fm_faces_t *faces,
                              fm_thumbnail **thumbnail);

typedef struct {
    const fm_thumbnail *const *thumbnails; /* Copy i is of thumbnail i, modulo their number. */
    size_t thumbnail_count, copy_count;
    uint64_t seed;
    size_t threads;
    size_t first_kind, kind_count; /* These kinds of degradation take turns. */

    /* These share one extractor. Each has a matrix, with a row for every copy. */
    const fm_pipeline *const *pipelines;
    const fm_matrix *templates;
    size_t pipeline_count;
    bool *made; /* for each copy: false where it came out too blank to embed */
} fm_degraded_copies;

/* The result does not depend on the threads. */
fm_status_t fm_degraded_copies_embed(const fm_degraded_copies *job, fm_progress progress);

#endif
