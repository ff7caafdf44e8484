/* Work on each picture of a list, on several threads, where each may fail alone. */
#ifndef FM_BATCH_RESULTS_H
#define FM_BATCH_RESULTS_H

#include "batch/pictures.h"
#include "core/progress.h"
#include "face/faces.h"

#include <facemetric/results.h>

/* Its pointers are for free(). */
typedef struct {
    fm_status_t status;
    char *messages; /* the error and then each warning, each with its NUL; or NULL for none */
    size_t warning_count;
    double scale;

    fm_faces_t *faces;
    float *templates; /* one for each face */
    bool has_sample;
    size_t sample;
} fm_result;

struct fm_results {
    size_t count, template_length;
    uint64_t fingerprint; /* of the model that made the templates */
    fm_result items[];
};

typedef struct {
    /* Runs on any thread. Its failure and its warnings are those of the picture alone. */
    fm_status_t (*work)(void *context, size_t index, size_t worker, const fm_image_t *image,
                        fm_result *result);

    /*
     * Optional: for work that a thread has put off. It follows each picture, and comes once more
     * for each worker at the end, with `last`. Its failure ends the whole call.
     */
    fm_status_t (*catch_up)(void *context, size_t worker, bool last);

    void *context;
    size_t threads;              /* 1 or more; the workers are numbered below this */
    const fm_options_t *options; /* for decoding */
} fm_picture_job;

/* It clears the thread's messages, so give the call's own warnings afterwards. */
fm_status_t fm_results_gather(const fm_pictures_t *pictures, const fm_picture_job *job,
                              fm_progress progress, fm_results_t **results);

/*
 * For the calls on an array of images: writes the optional `statuses`, gives every warning, and
 * returns the first failure. If gathering failed, every picture has its status.
 */
fm_status_t fm_results_summarize(fm_status_t gathering_status, const fm_results_t *results,
                                 size_t count, fm_status_t *statuses);

/* fm_results_template() without the copy, for use inside another public call. */
fm_status_t fm_results_lend(const fm_results_t *results, size_t index, size_t face,
                            const float **face_template);

#endif
