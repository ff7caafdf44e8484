/*
 * What a trainer keeps of a picture: the packed features of each view or, where these are far
 * longer than the working picture that they come from, that picture. Its features are then made
 * anew, to the same bits, whenever a step of training asks for them.
 */
#ifndef FM_TRAIN_FEATURE_CACHE_H
#define FM_TRAIN_FEATURE_CACHE_H

#include "core/random.h"
#include "model/extractor.h"

typedef struct {
    fm_row_source source;
    const fm_extractor_t *extractor;
    size_t views, row_size, threads;
    bool defers;
    size_t ready_samples; /* This many samples keep their features, even if it defers. */
} fm_feature_cache;

fm_feature_cache fm_feature_cache_new(const fm_extractor_t *extractor, const fm_options_t *options);

typedef struct {
    void *block;         /* for free() */
    const void *rows[2]; /* for each view, within the block */
    uint32_t hash;       /* of the face, whichever way it is cached */
} fm_cached_sample;

/* Keeps the first face of a list, as the sample of that number. Free the block after a failure too.
 */
fm_status_t fm_feature_cache_add(const fm_feature_cache *cache, const fm_image_t *image,
                                 const fm_faces_t *faces, size_t sample, fm_cached_sample *cached);

/* A table of cached rows. It lasts as long as the cache does. */
fm_table fm_feature_cache_table(const fm_feature_cache *cache, const void *const *rows,
                                size_t row_count);

/* The rest is for the rows of a cache under the option `distill`, which keeps every face. */

const fm_face *fm_feature_cache_face(const fm_dataset *data, size_t sample);

/* Appends the rows of these faces, which must outlive them, as further samples. */
fm_status_t fm_feature_cache_add_faces(const fm_face *faces, size_t count, fm_arena *arena,
                                       fm_dataset *data);

/* Gives each sample this many more views, which are varied copies of its own views in turn. */
fm_status_t fm_feature_cache_add_copies(size_t copies, fm_random *random, fm_arena *arena,
                                        fm_dataset *data);

#endif
