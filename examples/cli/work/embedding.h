/* From samples to templates. */
#ifndef CLI_EMBEDDING_H
#define CLI_EMBEDDING_H

#include "work/pictures.h"

typedef struct {
    size_t count;            /* of templates; 0 after a failure */
    float *templates;        /* one after another */
    float *boxes;            /* one for each; NULL where no detector ran */
    const fm_faces_t *faces; /* NULL for a vector */
    outcome origin;          /* likewise empty */
} embedded;

/* Receives each sample's templates, in order. A failure has been reported. False ends the run. */
typedef bool (*embedded_fn)(void *context, const sample *item, const embedded *faces);

/* False if it was ended early. */
bool embed_each(session *run, const sample_list *samples, fm_face_choice_t choice,
                embedded_fn receive, void *context);

/* As embed_each(), but `preview` first sees the templates of the next few hundred samples. */
typedef bool (*preview_fn)(void *context, const embedded *faces, size_t count);
bool embed_in_batches(session *run, const sample_list *samples, fm_face_choice_t choice,
                      preview_fn preview, embedded_fn receive, void *context);

/* Copies out a picture's templates: none if it failed, which is not reported. */
embedded copy_faces(const session *run, outcome result, arena *memory);

/* Reports a failure. */
embedded embed_vector(session *run, const sample *item, arena *memory);

/* One template for each sample, in `memory`; NULL for one that failed. NULL if it ended early. */
const float **embed_all(session *run, const sample_list *samples, arena *memory);

#endif
