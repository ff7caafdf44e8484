/* The pictures that the finder is trained on, and the tool's way with failures: it exits. */
#ifndef FINDER_CORPUS_H
#define FINDER_CORPUS_H

#include "face/cascade/pyramid.h"

/* An aligned picture of a face, in the reference frame. */
typedef struct {
    fm_plane picture;
    fm_shape shape;
} labelled_thumbnail;

/* Pictures to draw from. Portraits show no upright face once they are turned upside down. */
typedef struct {
    const labelled_thumbnail *thumbnails;
    size_t thumbnail_count;
    const fm_pyramid *backgrounds; /* Without faces. */
    size_t background_count;
} picture_set;

/* Lives until the tool exits. */
typedef struct {
    picture_set training;
    picture_set validation; /* The last thumbnails of the list, and backgrounds of their own. */
} training_corpus;

/* `landmarks` is a CSV of a title line and then path,x,y,...; the others have a path a line. */
training_corpus corpus_load(const char *landmarks, const char *training_backgrounds,
                            const char *validation_backgrounds);

/* Exits with the library's message unless `status` is FM_OK. */
void require(fm_status_t status);

/* The same unless an allocation succeeded. Returns `memory`. */
void *require_memory(void *memory);

/* Zeroed memory, or else it exits. */
void *allocate(size_t count, size_t size);

#endif
