/* From a false-accept rate to the thresholds that a decision starts from. */
#include "decide/decision.h"

#include <math.h>

/*
 * All the strangers of a small gallery meet the same few faces, so its rate varies widely with who
 * is enrolled. Under a margin, each threshold is therefore that of a gallery of at least so many.
 */
static const double FEWEST_PEOPLE = 10, FEWEST_PEOPLE_IF_CAUTIOUS = 20;

fm_decider fm_decider_fixed(const fm_decider *decider)
{
    if (decider->plain)
        return (fm_decider){.calibration = decider->plain, .measure = decider->measure};
    return (fm_decider){NULL, decider->calibration, decider->margin, .measure = decider->measure};
}

static double threshold_at(const fm_calibration *calibration, double pair_rate)
{
    if (pair_rate >= 1)
        return INFINITY;
    return calibration && pair_rate > 0 ? fm_calibration_quantile(calibration, pair_rate) : 0;
}

fm_thresholds fm_thresholds_at(const fm_decider *decider, double pair_rate)
{
    const double score = threshold_at(decider->calibration, pair_rate);
    return (fm_thresholds){score, (1 - decider->margin) * score,
                           decider->plain ? threshold_at(decider->plain, pair_rate) : INFINITY};
}

fm_status_t fm_pair_thresholds(const fm_decider *decider, double rate, fm_thresholds *thresholds)
{
    FM_TRY(fm_calibration_check_pair(decider->calibration, &rate));
    *thresholds = fm_thresholds_at(decider, rate);
    return FM_OK;
}

fm_thresholds fm_search_thresholds_at(const fm_decider *decider, double rate, double factor,
                                      fm_search_size size)
{
    const double people = (double)fm_census_people(size.census);
    if (rate == 1 || people == 0 || !decider->calibration)
        return fm_thresholds_at(decider, rate == 1);
    const double pair_rate =
        factor * fm_calibration_pair_rate(decider->calibration, rate, size.census, size.memos);
    fm_thresholds made = fm_thresholds_at(decider, pair_rate);
    if (decider->margin > 0) {
        made.score = fm_thresholds_at(decider, pair_rate * fmin(people / FEWEST_PEOPLE, 1)).score;
        made.cautious =
            fm_thresholds_at(decider, pair_rate * fmin(people / FEWEST_PEOPLE_IF_CAUTIOUS, 1))
                .cautious;
    }
    if (decider->plain && decider->plain != decider->calibration)
        made.distance = threshold_at(
            decider->plain,
            factor * fm_calibration_pair_rate(decider->plain, rate, size.census, size.memos + 1));
    return made;
}

fm_status_t fm_search_thresholds(const fm_decider *decider, double rate, double factor,
                                 fm_search_size size, fm_thresholds *thresholds)
{
    FM_TRY(fm_calibration_check_search(decider->calibration, &rate, size.census, size.memos));
    *thresholds = fm_search_thresholds_at(decider, rate, factor, size);
    return FM_OK;
}
