/*
 * A pair is accepted if its score (reference.h) is within a threshold. That is a threshold on the
 * distance for that pair, which is what a verdict tells. Two things are set beside the score.
 * docs/results-rates.md says which sets the constants here were chosen on, and what each part adds.
 *
 * Degradation. The distance counts as greater by shared() of degradation.h.
 *
 * The gallery's own people. A pair alone is held to the cautious threshold. In a search, the cohort
 * shows how alike the local strangers really are. The scores against the cohort, of the probe and
 * of the candidate, are sorted and averaged rank by rank. The calibration expects the quantile
 * (i + 5/8) / (m + 1/4) at rank i of m (Blom's order statistics). The likeness r is the ratio of
 * the two over the nearest third, and at most 1. With n other people, the threshold is
 *
 *     (1 - w) cautious + w r^TAIL_POWER calibrated,     w = n^4 / (n^4 + n0^4)
 *
 * So the gallery counts for almost nothing with one other person, and for almost all with nine.
 */
#include "decide/decision.h"

#include "core/sort.h"

#include <math.h>

enum { NEAREST_PART = 3, MUTUAL_PEOPLE = 11 };

/*
 * Where strangers look alike, the scores of the very nearest fall by more than those of the nearest
 * third.
 */
static const double TAIL_POWER = 1.28;

/* n0 above. A model without a reference set has nothing else to go by, and trusts a gallery sooner.
 */
static const double EVEN_PEOPLE = 3, EVEN_PEOPLE_WITHOUT_REFERENCE = 1;

/* In a small cohort, the scores among its own people count this much towards the likeness. */
static const double MUTUAL_WEIGHT = 0.35;

/* The degraded copies among the references account for the rest of a pair's shared degradation. */
static const double DEGRADATION_BESIDE_REFERENCE = 0.37;

/*
 * Degradation that a whole gallery shares is partly counted in its likeness already, so this share
 * of the gallery's mean degradation is not counted again.
 */
static const float FORGIVEN = 0.5F, FORGIVEN_IF_POOR = 0.45F;

/*
 * A pair is called different below this probability. A model without probabilities calls it
 * different if it is farther apart than this share of stranger pairs.
 */
static const double DIFFERENT_PROBABILITY = 0.25, DIFFERENT_RATE = 0.1;

static const double DOUBTFUL = 0.49; /* the most probability for a degraded pair that is refused */

typedef struct {
    const float *values;
    fm_normalizer normalizer;
    double scatter;
} face;

/* The evidence against a pair, other than its distance. */
typedef struct {
    double threshold, degraded, likeness;
} evidence;

static face face_of(const fm_decider *decider, const float *values, double scatter)
{
    fm_normalizer normalizer = fm_normalizer_of(decider->reference, values);
    if (decider->reference)
        normalizer.offset -= normalizer.slope * (float)scatter;
    return (face){values, normalizer, scatter};
}

static float score_of(const fm_decider *decider, const face *first, const face *second)
{
    const fm_measure measure = decider->measure;
    return (float)fm_score(first->normalizer, second->normalizer,
                           measure.between(measure.context, first->values, second->values) +
                               first->scatter + second->scatter);
}

static bool is_poor(const fm_decider *decider, const float *values)
{
    return decider->degradation &&
           fm_degradation_quality(decider->degradation, values) < FM_POOR_TEMPLATE;
}

static double shared_degradation(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    const fm_degradation *model = decider->degradation;
    if (!model)
        return 0;
    fm_coordinates probe = fm_degradation_of(model, trial.probe);
    if (fm_coordinates_energy(&probe) <= model->usual)
        return 0;
    fm_coordinates candidate = fm_degradation_of(model, trial.candidate);
    const double whole = fm_degradation_shared(&probe, &candidate, model->usual);
    if (!cohort || whole == 0)
        return whole;
    const fm_coordinates mean = fm_degradation_of_mean(model, cohort->templates, cohort->count);
    const float forgiven = is_poor(decider, trial.probe) && is_poor(decider, trial.candidate)
                               ? FORGIVEN_IF_POOR
                               : FORGIVEN;
    for (size_t i = 0; i < FM_MOST_DIRECTIONS; i++) {
        probe.values[i] -= forgiven * mean.values[i];
        candidate.values[i] -= forgiven * mean.values[i];
    }
    return fmin(fm_degradation_shared(&probe, &candidate, model->usual), whole);
}

static evidence evidence_of_pair(const fm_decider *decider, fm_trial trial)
{
    const double share = decider->reference ? DEGRADATION_BESIDE_REFERENCE : 1;
    return (evidence){trial.thresholds.cautious, share * shared_degradation(decider, trial, NULL),
                      1};
}

/*
 * Compares the nearest third of these scores with what the calibration expects of them, as a ratio.
 * It sorts the scores.
 */
static double ratio_to_expected(const fm_calibration *calibration, float *scores, size_t count)
{
    fm_sort_floats(scores, count);
    const size_t ranks = FM_MIN(FM_MAX((count + NEAREST_PART - 1) / NEAREST_PART, 2), count);
    double found = 0, expected = 0;
    for (size_t rank = 0; rank < ranks; rank++) {
        found += scores[rank];
        expected +=
            fm_calibration_quantile(calibration, ((double)rank + 0.625) / ((double)count + 0.25));
    }
    return expected > 0 ? found / expected : 1;
}

static double likeness_to(const fm_decider *decider, const face *own, const face *others,
                          size_t count)
{
    float scores[FM_COHORT_SIZE];
    for (size_t i = 0; i < count; i++)
        scores[i] = score_of(decider, own, &others[i]);
    return ratio_to_expected(decider->calibration, scores, count);
}

/* Among the candidate and one template each of the first few others. */
static double mutual_likeness(const fm_decider *decider, const face *candidate, const face *others,
                              const fm_cohort *cohort)
{
    const face *people[1 + MUTUAL_PEOPLE] = {candidate};
    float scores[MUTUAL_PEOPLE * (1 + MUTUAL_PEOPLE) / 2];
    size_t count = 0;
    for (size_t i = 0, taken = 1; i < cohort->count && taken <= MUTUAL_PEOPLE; i++) {
        if (i > 0 && cohort->persons[i] == cohort->persons[i - 1])
            continue;
        for (size_t earlier = 0; earlier < taken; earlier++)
            scores[count++] = score_of(decider, people[earlier], &others[i]);
        people[taken++] = &others[i];
    }
    return ratio_to_expected(decider->calibration, scores, count);
}

/* r above. */
static double likeness(const fm_decider *decider, const face *probe, const face *candidate,
                       const fm_cohort *cohort)
{
    face others[FM_COHORT_SIZE];
    for (size_t i = 0; i < cohort->count; i++)
        others[i] = face_of(decider, cohort->templates[i], 0);
    const double own = (likeness_to(decider, probe, others, cohort->count) +
                        likeness_to(decider, candidate, others, cohort->count)) /
                       2;
    const double weight = MUTUAL_WEIGHT * fmin(MUTUAL_PEOPLE / (double)cohort->people, 1);
    const double mixed = own + weight * (mutual_likeness(decider, candidate, others, cohort) - own);
    return FM_CLAMP(mixed, 0, 1);
}

static bool shows_two_people(const fm_decider *decider, fm_trial trial, double score,
                             double probability)
{
    if (!decider->calibration || is_poor(decider, trial.probe) || is_poor(decider, trial.candidate))
        return false;
    return isnan(probability)
               ? score > fm_calibration_quantile(decider->calibration, DIFFERENT_RATE)
               : probability < DIFFERENT_PROBABILITY;
}

static fm_verdict_t conclude(const fm_decider *decider, fm_trial trial, fm_normalizer probe,
                             fm_normalizer candidate, evidence against)
{
    const double limit =
        fm_distance_at_score(probe, candidate, against.threshold) - against.degraded;
    /* It is never below 0, so one picture given twice is accepted however poor it is. */
    fm_verdict_t verdict = {trial.distance, fmax(fmin(limit, trial.thresholds.distance), 0),
                            .degraded = against.degraded, .likeness = against.likeness};
    const bool accepted = fm_verdict_same(&verdict);

    /* Only the pair's own score can show two people. The other evidence just casts doubt. */
    const double score = fm_score(probe, candidate, trial.distance);
    verdict.different = shows_two_people(decider, trial, score,
                                         fm_calibration_probability(decider->calibration, score));
    const double counted = accepted ? fmin(against.degraded, verdict.threshold) : against.degraded;
    verdict.probability = fm_calibration_probability(
        decider->calibration,
        fm_score(probe, candidate, trial.distance + counted) / against.likeness);
    if (against.degraded > 0 && !accepted && verdict.probability > DOUBTFUL)
        verdict.probability = DOUBTFUL;
    if (isfinite(against.threshold))
        verdict.basis = FM_BASIS_CALIBRATION | (against.degraded > 0 ? FM_BASIS_QUALITY : 0) |
                        (decider->reference ? FM_BASIS_REFERENCE : 0);
    return verdict;
}

fm_verdict_t fm_decide_pair(const fm_decider *decider, fm_trial trial)
{
    return conclude(decider, trial, face_of(decider, trial.probe, trial.scatter).normalizer,
                    face_of(decider, trial.candidate, 0).normalizer,
                    evidence_of_pair(decider, trial));
}

fm_verdict_t fm_decide_search(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    if (isinf(trial.thresholds.score) || !decider->calibration || cohort->count == 0)
        return fm_decide_pair(decider, trial);
    const face probe = face_of(decider, trial.probe, trial.scatter);
    const face candidate = face_of(decider, trial.candidate, 0);
    const double even = decider->reference ? EVEN_PEOPLE : EVEN_PEOPLE_WITHOUT_REFERENCE;
    const double weight = 1 / (1 + pow(even / (double)cohort->people, 4));
    const double ratio = likeness(decider, &probe, &candidate, cohort);

    evidence against = evidence_of_pair(decider, trial);
    against.threshold +=
        weight * (pow(ratio, TAIL_POWER) * trial.thresholds.score - against.threshold);
    against.degraded += weight * (shared_degradation(decider, trial, cohort) - against.degraded);
    against.likeness += weight * (ratio - 1);
    fm_verdict_t verdict =
        conclude(decider, trial, probe.normalizer, candidate.normalizer, against);
    verdict.basis |= FM_BASIS_GALLERY;
    return verdict;
}

/* The probe's normaliser serves for both faces, which saves a scan of the references. */
fm_verdict_t fm_decide_runner_up(const fm_decider *decider, fm_trial trial,
                                 const fm_verdict_t *nearest)
{
    const fm_normalizer probe = face_of(decider, trial.probe, trial.scatter).normalizer;
    evidence against = evidence_of_pair(decider, trial);
    against.degraded = fmax(against.degraded, nearest->degraded);
    against.likeness = nearest->likeness;
    fm_verdict_t verdict = conclude(decider, trial, probe, probe, against);
    verdict.threshold = fmin(verdict.threshold, nearest->threshold);
    verdict.probability = fmin(verdict.probability, nearest->probability);
    verdict.basis = nearest->basis;
    return verdict;
}
