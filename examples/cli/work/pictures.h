/* Giving samples to the library's calls on many pictures, a few hundred at a time. */
#ifndef CLI_PICTURES_H
#define CLI_PICTURES_H

#include "session.h"

enum { BOX_VALUES = 4, POINT_VALUES = 2 * FM_LANDMARK_COUNT };

/* A sample's place among the library's results. A vector, or an unreadable sample, has none. */
typedef struct {
    const fm_results_t *results;
    size_t index;
} outcome;

typedef struct {
    /* Makes the library's call, with this progress callback and its pointer. */
    fm_status_t (*call)(void *context, const fm_pictures_t *pictures, fm_progress_fn progress,
                        void *user, fm_results_t **results);

    /* Receives each sample, in order. False ends the run. */
    bool (*take)(void *context, const sample *item, outcome result);

    /* The results are then the receiver's to destroy, by each outcome whose index is 0. */
    bool keeps_results;
    bool in_one_call;

    /* Optional. Follows the last sample of each call, while its results still exist. */
    bool (*finish)(void *context);
} picture_work;

/* False if it was ended early, or a call failed as a whole. */
bool work_on_pictures(const session *run, const sample_list *samples, picture_work work,
                      void *context);

/* Shows a sample's warnings, and reports its failure. */
bool succeeded(session *run, const sample *item, outcome result);

/* A detected face's box, in the pixels of the picture as `image.max_side` leaves it; or false. */
bool box_of(outcome result, size_t face, float box[BOX_VALUES]);

/* Writes x,y,width,height as a table's cell. */
void print_box(const float *box);

#endif
