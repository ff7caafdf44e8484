/* What a visitor's frames have shown of being live. */
#ifndef FM_VISIT_VITALS_H
#define FM_VISIT_VITALS_H

#include "face/liveness.h"

/* The live frames that a name takes. */
enum { FM_LIVE_FRAMES = 3 };

typedef struct {
    size_t checked, judged; /* frames */
    double lead;            /* the sum of each judged frame's score less the threshold */
    size_t run;             /* of the latest frames, which were live and would name the visitor */
    fm_liveness latest;
} fm_vitals;

/*
 * Checks the face, if this frame can still change anything. `names` is whether the search that
 * includes this frame gives a name.
 */
fm_status_t fm_vitals_take(fm_vitals *vitals, const fm_liveness_check *check,
                           const fm_image_t *image, fm_detection *face, bool names);

bool fm_vitals_prove_life(const fm_vitals *vitals);

/* Whether a run of live frames has begun, and is not long enough yet. */
bool fm_vitals_are_promising(const fm_vitals *vitals);

/* Whether the frames so far speak against it, or could not be judged. */
bool fm_vitals_are_doubtful(const fm_vitals *vitals);

/* Whether they have done so for long enough to refuse the visitor. */
bool fm_vitals_are_hopeless(const fm_vitals *vitals);

#endif
