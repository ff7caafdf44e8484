/*
 * Rates. F(t) is the share of stranger pairs within the threshold t: among the unseen people, or
 * between them and the seen ones, whichever is greater. Strangers yet to come can be nearer than
 * any that was measured, by one part in N + 1 if N independent pairs were, so
 *
 *     rate(t) = F(t) + (1 - F(t)) / (N + 1)
 *
 * N counts the unseen pairs, with each person's photos reduced to their worth under the copula.
 * The curve starts at the nearest stranger pair, and is not extrapolated below it.
 *
 * Probability. Each kind of pair gets half of the weight. The midpoint is the threshold with the
 * least error, smoothed by a logistic kernel so that single pairs do not move it. On either side,
 * the log odds are linear in the distance, with the slope of greatest likelihood. Targets are
 * Platt's, (n + 1) / (n + 2) and 1 / (n + 2), which keep it finite where the kinds do not overlap.
 */
#include "decide/calibration_pairs.h"

#include <float.h>
#include <math.h>

enum {
    MAX_KNOTS = 512,
    MIDPOINT_CANDIDATES = 200,
    SLOPE_BISECTIONS = 20,
    AMPLE_PEOPLE = 30,
    AMPLE_SAME_PAIRS = 30
};

static const double KNOT_RATIO = 1.08;   /* between the rates of neighbouring knots, at least */
static const double KERNEL_WIDTH = 0.15; /* in standard deviations of the strangers' distances */
static const double SLOPE_RANGE = 1000;  /* either way from one over that deviation */

static const double FEW_ACCEPTED = 0.25; /* of the same pairs, at a rate of 1% */

/* The distances of one kind of pair, with weights that sum to 1. */
typedef struct {
    float *distances, *weights;
    size_t count;
    double mean, deviation, target;
} pair_kind;

static double independent_pairs(const fm_pair_summary *summary)
{
    const double pairs = fm_histogram_count(&summary->strangers);
    if (summary->people == 0)
        return pairs;
    const double each = (double)summary->samples / (double)summary->people;
    const double kept =
        fm_copula_worth(summary->copula.within_person, each, 1 / (pairs + 1)) / each;
    return pairs * kept * kept;
}

static void fit_rates(const fm_pair_summary *summary, float *thresholds, float *rates,
                      size_t *knot_count)
{
    const fm_histogram *strangers = &summary->strangers, *known = &summary->known;
    const double unmeasured = 1 / (independent_pairs(summary) + 1);
    const size_t end = FM_MAX(strangers->end, known->end);
    double stranger_share = 0, known_share = 0;
    size_t count = 0;
    for (size_t bin = FM_MIN(strangers->first, known->first); bin + 1 < end; bin++) {
        stranger_share += strangers->weights[bin] / strangers->total;
        known_share += known->total > 0 ? known->weights[bin] / known->total : 0;
        const double share = FM_MAX(stranger_share, known_share);
        const float rate = (float)(share + (1 - share) * unmeasured);
        if (rate < 1 && count + 1 < MAX_KNOTS &&
            (count == 0 || rate >= KNOT_RATIO * rates[count - 1])) {
            thresholds[count] = fm_histogram_edge(bin);
            rates[count++] = rate;
        }
    }
    thresholds[count] = fm_histogram_edge(end - 1);
    rates[count] = 1;
    *knot_count = count + 1;
}

static pair_kind gather_kind(const fm_histogram *histogram, bool same, fm_arena *arena)
{
    const size_t bins = histogram->total > 0 ? histogram->end - histogram->first : 0;
    pair_kind kind = {FM_NEW(arena, float, bins), FM_NEW(arena, float, bins)};
    double squares = 0;
    for (size_t bin = histogram->first; !arena->failed && bin < histogram->end; bin++) {
        const double weight = histogram->weights[bin] / histogram->total;
        if (weight == 0)
            continue;
        const double distance = fm_histogram_edge(bin);
        kind.distances[kind.count] = (float)distance;
        kind.weights[kind.count++] = (float)weight;
        kind.mean += weight * distance;
        squares += weight * distance * distance;
    }
    kind.deviation = sqrt(FM_MAX(squares - kind.mean * kind.mean, 0));
    const double doubt = 1 / (fm_histogram_count(histogram) + 2);
    kind.target = same ? 1 - doubt : doubt;
    return kind;
}

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

/* The smoothed share of a kind below a threshold; or, for a negative width, above it. */
static double share_below(const pair_kind *kind, double threshold, double width)
{
    double share = 0;
    for (size_t i = 0; i < kind->count; i++)
        share += kind->weights[i] * logistic((threshold - kind->distances[i]) / width);
    return share;
}

static double fit_midpoint(const pair_kind *same, const pair_kind *different, double width)
{
    double best = same->mean, least = INFINITY;
    for (int i = 1; i < MIDPOINT_CANDIDATES; i++) {
        const double threshold =
            same->mean + (different->mean - same->mean) * i / MIDPOINT_CANDIDATES;
        const double error =
            share_below(same, threshold, -width) + share_below(different, threshold, width);
        if (error < least) {
            least = error;
            best = threshold;
        }
    }
    return best;
}

/* The derivative of a kind's log likelihood by the slope on one side. */
static double slope_gradient(const pair_kind *kind, double midpoint, bool near, double slope)
{
    double gradient = 0;
    for (size_t i = 0; i < kind->count; i++) {
        const double margin = midpoint - kind->distances[i];
        if ((margin > 0) == near)
            gradient += kind->weights[i] * (kind->target - logistic(slope * margin)) * margin;
    }
    return gradient;
}

static float fit_slope(const pair_kind *same, const pair_kind *different, double midpoint,
                       bool near, double scale)
{
    double low = 1 / (SLOPE_RANGE * scale), high = SLOPE_RANGE / scale;
    for (int step = 0; step < SLOPE_BISECTIONS; step++) {
        const double slope = sqrt(low * high);
        const double gradient = slope_gradient(same, midpoint, near, slope) +
                                slope_gradient(different, midpoint, near, slope);
        if (gradient > 0)
            low = slope;
        else
            high = slope;
    }
    return (float)FM_CLAMP(low, FLT_MIN, FLT_MAX);
}

static void fit_probability(const pair_kind *same, const pair_kind *different,
                            fm_calibration *calibration)
{
    /* The other two stand in where a few strangers are all at one distance. */
    const double gap = fabs(different->mean - same->mean);
    const double scale = FM_MAX(FM_MAX(different->deviation, gap / 20), FLT_MIN);
    const double midpoint = fit_midpoint(same, different, KERNEL_WIDTH * scale);
    calibration->midpoint = (float)midpoint;
    calibration->near_slope = fit_slope(same, different, midpoint, true, scale);
    calibration->far_slope = fit_slope(same, different, midpoint, false, scale);
}

/* The midpoint keeps the rate that it had, and the slopes stay. */
static void carry_over_probability(const fm_calibration *earlier, fm_calibration *calibration)
{
    if (isnan(fm_calibration_probability(earlier, 0)))
        return;
    calibration->midpoint = (float)fm_calibration_quantile(
        calibration, fm_calibration_rate(earlier, earlier->midpoint));
    calibration->near_slope = earlier->near_slope;
    calibration->far_slope = earlier->far_slope;
    calibration->copula.within_person =
        FM_MAX(calibration->copula.within_person, earlier->copula.within_person);
}

static void warn_if_scant(const fm_pair_summary *summary, const fm_calibration *calibration)
{
    if (calibration->near_slope == 0)
        fm_warn("calibrated on one picture a person, so the model gives no probabilities; for "
                "those, add a second picture of some people");
    if (summary->people > 0 && summary->people < AMPLE_PEOPLE)
        fm_warn("calibrated on only %zu people, so false-accept rates are rough; calibrate on %d "
                "or more",
                summary->people, AMPLE_PEOPLE);
    if (!fm_rate_is_supported(FM_DEFAULT_PAIR_RATE, calibration->rates[0]))
        fm_warn("calibrated on too few pairs of different people for the default false-accept "
                "rate of %g; the finest for a pair is %g",
                FM_DEFAULT_PAIR_RATE, fm_calibration_finest_rate(calibration));
    const double same_pairs = fm_histogram_count(&summary->same);
    if (same_pairs > 0 && same_pairs < AMPLE_SAME_PAIRS)
        fm_warn("calibrated on only %.0f pairs of one person, so probabilities are rough",
                same_pairs);
}

/*
 * The rates hold even where people are told apart poorly. But the cause is more often wrong labels
 * than a difficult camera, so it gets a warning.
 */
static void warn_if_blind(const pair_kind *same, const fm_calibration *calibration)
{
    const double rate = FM_MAX(FM_DEFAULT_SEARCH_RATE, calibration->rates[0]);
    const double threshold = fm_calibration_quantile(calibration, rate);
    double accepted = 0;
    for (size_t i = 0; i < same->count; i++)
        accepted += same->distances[i] <= threshold ? same->weights[i] : 0;
    if (same->count > 0 && accepted < FEW_ACCEPTED)
        fm_warn("with this calibration only %.0f%% of the pairs of one person are accepted, at a "
                "false-accept rate of %.2g; check that each name is one person, and that the "
                "model's settings suit the data (a model of crops needs faces that are cropped "
                "alike, or else input=photo)",
                100 * accepted, rate);
}

static fm_status_t fit(const fm_pair_summary *summary, const fm_calibration *earlier, bool warns,
                       fm_arena *scratch, fm_arena *arena, const fm_calibration **calibration)
{
    if (summary->strangers.total == 0)
        return FM_FAIL(FM_ERROR_DATA, "calibration needs pairs of different people that the metric "
                                      "never saw, and there are none; add more people");
    const pair_kind same = gather_kind(&summary->same, true, scratch);
    const pair_kind different = gather_kind(&summary->strangers, false, scratch);
    float *thresholds = FM_NEW(arena, float, MAX_KNOTS), *rates = FM_NEW(arena, float, MAX_KNOTS);
    fm_calibration *made = FM_NEW(arena, fm_calibration, 1);
    if (scratch->failed || !thresholds || !rates || !made)
        return FM_ERROR_MEMORY;
    *made = (fm_calibration){.copula = summary->copula, .thresholds = thresholds, .rates = rates};
    fit_rates(summary, thresholds, rates, &made->knot_count);
    if (same.count > 0)
        fit_probability(&same, &different, made);
    else
        carry_over_probability(earlier, made);
    if (warns) {
        warn_if_blind(&same, made);
        warn_if_scant(summary, made);
    }
    *calibration = made;
    return FM_OK;
}

static fm_status_t fit_folds(const fm_calibration_fold *folds, size_t fold_count,
                             const fm_calibration *earlier, bool warns, fm_progress progress,
                             fm_arena *arena, const fm_calibration **calibration)
{
    fm_arena scratch = {0};
    fm_pair_summary summary;
    fm_status_t status = fm_summarize_pairs(folds, fold_count, progress, &scratch, &summary);
    if (status == FM_OK)
        status = fit(&summary, earlier, warns, &scratch, arena, calibration);
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_calibration_fit(const fm_calibration_fold *folds, size_t fold_count,
                               const fm_calibration *earlier, fm_progress progress, fm_arena *arena,
                               const fm_calibration **calibration)
{
    return fit_folds(folds, fold_count, earlier, true, progress, arena, calibration);
}

fm_status_t fm_calibration_fit_quietly(const fm_calibration_fold *folds, size_t fold_count,
                                       const fm_calibration *earlier, fm_progress progress,
                                       fm_arena *arena, const fm_calibration **calibration)
{
    return fit_folds(folds, fold_count, earlier, false, progress, arena, calibration);
}
