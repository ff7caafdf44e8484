/* Networks that tell a live face from a picture of one. Threads share a check. */
#ifndef FM_FACE_LIVENESS_H
#define FM_FACE_LIVENESS_H

#include "core/options.h"
#include "face/faces.h"
#include "network/network.h"

enum { FM_MOST_LIVENESS_NETWORKS = 8 };

typedef struct {
    size_t count;
    fm_network *networks[FM_MOST_LIVENESS_NETWORKS];
    double contexts[FM_MOST_LIVENESS_NETWORKS]; /* what each sees, in sides of the face's box */
    bool reversed;                              /* blue comes first */
    float means[3], scales[3];
    size_t live_class;
    double threshold;

    fm_blob record; /* all of the above, as parameters */
} fm_liveness_check;

/* From ONNX files and `liveness.*`, where `liveness.context` has a number for each file. */
fm_status_t fm_liveness_make(const fm_blob *files, const fm_options_t *options, fm_arena *arena,
                             const fm_liveness_check **check);

/* From another check's record. It needs no runtime. */
fm_status_t fm_liveness_read(fm_blob record, fm_arena *arena, const fm_liveness_check **check);

/* Runs a network on a blank picture, to see that it is one for this job. */
fm_status_t fm_liveness_try(const fm_liveness_check *check, size_t network);

/* The face is in the coordinates of the picture's plane. */
fm_status_t fm_liveness_judge(const fm_liveness_check *check, const fm_image_t *image,
                              const fm_detection *face, fm_liveness *found);

/* For a face that had to be live: says why it could not be judged, if that is so. */
void fm_liveness_warn(fm_liveness found);

#endif
