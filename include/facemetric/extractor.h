/**
 * @file
 * A picture's features, before anything learned is applied to them.
 *
 * The vector holds each branch's feature sets in order. A set is made of blocks: one for a facial
 * part, one for each cell of a block layout, or one for each landmark.
 *
 * Threads: share it freely.
 */
#ifndef FACEMETRIC_EXTRACTOR_H
#define FACEMETRIC_EXTRACTOR_H

#include <facemetric/image.h>

FM_BEGIN_DECLS

/** Turns pictures into feature vectors. */
typedef struct fm_extractor fm_extractor_t;

/**
 * Builds the extractor that these options describe; NULL: the defaults. Training may add a base
 * model to it, or settle an empty `input`, so take a trained model's from fm_model_extractor().
 */
FM_API fm_status_t fm_extractor_create(const fm_options_t *options, fm_extractor_t **extractor);

/** Frees the extractor. */
FM_API void fm_extractor_destroy(fm_extractor_t *extractor);

/** The number of values in a feature vector. */
FM_API size_t fm_extractor_length(const fm_extractor_t *extractor);

/** The number of blocks. They follow each other without gaps. */
FM_API size_t fm_extractor_block_count(const fm_extractor_t *extractor);

/** The number of values in one block. */
FM_API size_t fm_extractor_block_length(const fm_extractor_t *extractor, size_t block);

/** The width of a block that is a patch of grey pixels, row by row; 0 for any other block. */
FM_API size_t fm_extractor_block_width(const fm_extractor_t *extractor, size_t block);

/** Writes fm_extractor_length() values. FM_ERROR_NO_FACE for a blank or faceless picture. */
FM_API fm_status_t fm_extractor_extract(const fm_extractor_t *extractor, const fm_image_t *image,
                                        float *features, size_t capacity);

FM_END_DECLS

#endif
