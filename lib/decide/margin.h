/*
 * The strangers of a reference set were photographed by many cameras, and real impostors by one.
 * So a calibration on the reference set alone is made stricter. With q for a threshold and q50 for
 * the strangers' median score, the threshold becomes
 *
 *     q50 (q / q50)^stretch
 *
 * and is lowered by `share` wherever no gallery shows how alike the local strangers are.
 */
#ifndef FM_DECIDE_MARGIN_H
#define FM_DECIDE_MARGIN_H

#include "decide/calibration.h"

typedef struct {
    float stretch, share;
} fm_margin;

/*
 * Makes a copy with that stretch of a calibration on the reference set's own people. FM_ERROR_DATA
 * if so many of their pairs are near that they cannot be different people.
 */
fm_status_t fm_margin_apply(fm_margin margin, const fm_calibration *measured, fm_arena *arena,
                            const fm_calibration **calibration);

#endif
