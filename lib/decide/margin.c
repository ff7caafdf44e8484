/*
 * Thousands of unnamed photos show a few people twice, and those pairs would set the thresholds of
 * the finest rates. The scores of true strangers have a nearly normal tail. So no threshold is
 * taken to be lower than that of the normal distribution through the quantiles at 0.1% and 0.01%.
 */
#include "decide/margin.h"

#include <math.h>

static const double UPPER_RATE = 1e-3, LOWER_RATE = 1e-4;

/*
 * The cube root of strangers' scores is about normal, as that of a chi-squared variable is. Two
 * photos of one person lie more than this many of its deviations below the median.
 */
static const double SAME_PERSON_DEVIATIONS = 6;

/*
 * Unnamed photos cannot show how alike one person's templates are to a stranger, so that comes from
 * the plain calibration. Normalisation removes a part of it, and only this share is counted on.
 */
static const float WITHIN_PERSON_SHARE = 0.6F;

static bool repeats_people(const fm_calibration *measured)
{
    const double median = cbrt(fm_calibration_quantile(measured, 0.5));
    const double deviation =
        (cbrt(fm_calibration_quantile(measured, 0.1)) - median) / fm_normal_quantile(0.1);
    const double nearest = cbrt(fm_calibration_quantile(measured, UPPER_RATE));
    return !(nearest > fmax(median - SAME_PERSON_DEVIATIONS * deviation, 0));
}

fm_status_t fm_margin_apply(fm_margin margin, const fm_calibration *measured, fm_arena *arena,
                            const fm_calibration **calibration)
{
    const double median = fm_calibration_quantile(measured, 0.5);
    const double upper = fm_calibration_quantile(measured, UPPER_RATE);
    const double lower = fm_calibration_quantile(measured, LOWER_RATE);
    if (repeats_people(measured))
        return FM_FAIL(FM_ERROR_DATA, "many of the reference photos seem to show the same people; "
                                      "give one photo of each person");
    float *thresholds = FM_NEW(arena, float, measured->knot_count);
    fm_calibration *made = fm_arena_copy(arena, measured, 1, sizeof *measured);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    const double deviation =
        (upper - lower) / (fm_normal_quantile(UPPER_RATE) - fm_normal_quantile(LOWER_RATE));
    for (size_t knot = 0; knot < measured->knot_count; knot++) {
        const double normal = lower + deviation * (fm_normal_quantile(measured->rates[knot]) -
                                                   fm_normal_quantile(LOWER_RATE));
        const double own = measured->thresholds[knot];
        const double mended = measured->rates[knot] < LOWER_RATE ? fmax(own, normal) : own;
        thresholds[knot] = (float)(median * pow(mended / median, margin.stretch));
        if (knot > 0)
            thresholds[knot] = fmaxf(thresholds[knot], nextafterf(thresholds[knot - 1], INFINITY));
    }
    made->thresholds = thresholds;
    made->copula.within_person =
        fmaxf(WITHIN_PERSON_SHARE * made->copula.within_person, made->copula.across_people);
    *calibration = made;
    return FM_OK;
}
