/*
 * Only frames that would name a visitor count towards being live. Otherwise an impostor could show
 * their own face for the check, and then a photo for the name. The mean keeps a photo from being
 * waved about until three frames pass.
 */
#include "visit/vitals.h"

enum { MOST_DOUBTFUL_FRAMES = 10 };

fm_status_t fm_vitals_take(fm_vitals *vitals, const fm_liveness_check *check,
                           const fm_image_t *image, fm_detection *face, bool names)
{
    if (!names)
        vitals->run = 0;
    if (!names && vitals->judged >= FM_LIVE_FRAMES)
        return FM_OK;
    FM_TRY(fm_liveness_judge(check, image, face, &face->liveness));
    vitals->latest = face->liveness;
    vitals->checked++;
    if (!face->liveness.judged)
        return FM_OK;
    vitals->judged++;
    vitals->lead += face->liveness.score - check->threshold;
    vitals->run = face->liveness.live ? vitals->run + names : 0;
    return FM_OK;
}

bool fm_vitals_prove_life(const fm_vitals *vitals)
{
    return vitals->latest.live && vitals->run >= FM_LIVE_FRAMES && vitals->lead >= 0;
}

bool fm_vitals_are_promising(const fm_vitals *vitals)
{
    return vitals->latest.live && vitals->run > 0 && vitals->run < FM_LIVE_FRAMES;
}

bool fm_vitals_are_doubtful(const fm_vitals *vitals)
{
    return vitals->checked > 0 && (vitals->judged == 0 || vitals->lead < 0);
}

bool fm_vitals_are_hopeless(const fm_vitals *vitals)
{
    return vitals->judged >= MOST_DOUBTFUL_FRAMES && vitals->lead < 0;
}
