/* Decoding and embedding samples on all threads, each of which holds one picture at a time. */
#ifndef CLI_EMBEDDING_H
#define CLI_EMBEDDING_H

#include "session.h"

#include <stdbool.h>

enum { BOX_VALUES = 4, POINT_VALUES = 2 * FM_LANDMARK_COUNT };

/* How the work on one sample ended. */
typedef struct {
    fm_status_t status;
    const char *error;
} outcome;

/* Keeps a library call's outcome beyond the next call, and shows its warnings. */
bool note(outcome *result, arena *memory, fm_status_t status);

/* Decodes a picture and marks its points on it. NULL after a failure. */
fm_image_t *open_picture(const session *run, const sample *item, arena *memory, outcome *result);

typedef enum {
    LARGEST_FACE,
    CLEARLY_LARGEST_FACE, /* as for enrolling: a close call is an error */
    EVERY_FACE            /* none is no error */
} face_choice;

typedef struct {
    outcome result;
    size_t count;     /* of templates */
    float *templates; /* one after another */
    float *boxes;     /* one for each; NULL where no detector ran */
} embedded;

/* Receives each sample's templates, in order. A failure has been reported. False ends the run. */
typedef bool (*embedded_fn)(void *context, const sample *item, const embedded *faces);

/* False if it was ended early. */
bool embed_each(session *run, const sample_list *samples, face_choice choice, embedded_fn receive,
                void *context);

/* One template for each sample, in `memory`; NULL for one that failed. */
const float **embed_all(session *run, const sample_list *samples, face_choice choice,
                        arena *memory);

/* Writes x,y,width,height as a table's cell. */
void print_box(const float *box);

#endif
