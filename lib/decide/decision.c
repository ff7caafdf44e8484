/*
 * A threshold t is lowered by the distance that two strangers would lose through what the probe and
 * the candidate share. q(r) is the calibration's distance for the pair rate r, and s its standard
 * deviation. The cohort has m templates of n people. A search subtracts three terms; a pair alone
 * has only the first.
 *
 * Degradation. shared() of degradation.h. What the whole gallery shares is counted by the shift
 * already, so a search takes the coordinates about the cohort's mean. But it forgives no more than
 * a part of q(1/2), or a gallery of walls would make walls ordinary.
 *
 * Shift. The distances to the cohort, from the probe and from the candidate, are sorted and
 * averaged rank by rank. The calibration expects q((i + 5/8) / (m + 1/4)) at rank i (Blom's order
 * statistics). x is the mean shortfall over the nearest half, which shows one camera, or over the
 * nearest eighth, which shows a cluster; whichever is greater. In a tiny gallery that rests on few
 * distances, so the shortfall among the cohort itself is mixed in, with the weight 0.8 / (n + 2).
 * A small x is chance, and a real one is uncertain by about s / n, so the term is
 *
 *     sqrt(max(0, 1 - CHANCE s^2 (n / m) / x^2)) (x + s / n)
 *
 * Far out in the tail, distances shrink in proportion, so it is scaled by t / q(TAIL) there.
 *
 * Crowding. That of crowding.h, averaged over the two faces, times 9 / (n + 4). It stands in for
 * the shift while the gallery is too small to show it.
 *
 * A network's clusters of degraded faces lower a pair's threshold by clustered() of degradation.h.
 * That, the shift and the crowding all see one thing, many strangers nearby, so a search takes the
 * greater of it and of their sum. It too is scaled in the tail.
 *
 * The probability is the calibration's, at the distance plus the lowering.
 */
#include "decide/decision.h"

#include "core/sort.h"

#include <math.h>

/* docs/decisions.md says what these were chosen on. */
static const double FORGIVEN = 0.45;
static const double CHANCE = 0.15;
static const double TAIL = 0.01;
static const double CROWDING_GAIN = 9;
static const double MUTUAL_WEIGHT = 0.8;

static const double ONE_DEVIATION = 0.1587; /* the normal distribution's share below -1 */
static const double DOUBTFUL = 0.49;        /* the most probability for a pair that is withheld */

static double shared_degradation(const fm_degradation *model, fm_trial trial, fm_coordinates *probe,
                                 fm_coordinates *candidate)
{
    if (!model)
        return 0;
    *probe = fm_degradation_of(model, trial.probe);
    if (fm_coordinates_energy(probe) <= model->usual)
        return 0;
    *candidate = fm_degradation_of(model, trial.candidate);
    return fm_degradation_shared(probe, candidate, model->usual);
}

static double cluster_term(const fm_decider *decider, fm_trial trial)
{
    const fm_crowding *clusters = decider->degradation ? decider->degradation->clusters : NULL;
    if (!clusters || !fm_calibration_is_measured(decider->calibration))
        return 0;
    return fmin(1, trial.threshold /
                       fm_calibration_quantile(decider->calibration, FM_DEFAULT_PAIR_RATE)) *
           fm_degradation_clustered(fm_crowding_of(clusters, decider->measure, trial.probe),
                                    fm_crowding_of(clusters, decider->measure, trial.candidate));
}

static double degradation_term(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    const fm_degradation *model = decider->degradation;
    fm_coordinates probe = {{0}}, candidate = {{0}};
    const double whole = shared_degradation(model, trial, &probe, &candidate);
    if (whole == 0 || cohort->count == 0)
        return whole;
    const fm_coordinates mean = fm_degradation_of_mean(model, cohort->templates, cohort->count);
    for (size_t i = 0; i < FM_MOST_DIRECTIONS; i++) {
        probe.values[i] -= mean.values[i];
        candidate.values[i] -= mean.values[i];
    }
    const double own = fm_degradation_shared(&probe, &candidate,
                                             model->usual * (1 + 0.5 / (double)cohort->people));
    return FM_CLAMP(own, whole - FORGIVEN * fm_calibration_quantile(decider->calibration, 0.5),
                    whole);
}

static void sorted_distances(fm_measure measure, const float *from, const fm_cohort *cohort,
                             float *distances)
{
    for (size_t i = 0; i < cohort->count; i++)
        distances[i] = measure.between(measure.context, from, cohort->templates[i]);
    fm_sort_floats(distances, cohort->count);
}

/* The nearest part of the cohort; two ranks at least, where it has them. */
static size_t ranks_in(const fm_cohort *cohort, size_t parts)
{
    return FM_MIN(FM_MAX((cohort->count + parts - 1) / parts, 2), cohort->count);
}

static double own_shortfall(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    float from_probe[FM_COHORT_SIZE], from_candidate[FM_COHORT_SIZE];
    sorted_distances(decider->measure, trial.probe, cohort, from_probe);
    sorted_distances(decider->measure, trial.candidate, cohort, from_candidate);
    const size_t half = ranks_in(cohort, 2), eighth = ranks_in(cohort, 8);
    double sum = 0, greatest = -INFINITY;
    for (size_t rank = 0; rank < half; rank++) {
        const double share = ((double)rank + 0.625) / ((double)cohort->count + 0.25);
        sum += fm_calibration_quantile(decider->calibration, share) -
               (from_probe[rank] + from_candidate[rank] + trial.scatter) / 2;
        if (rank + 1 == eighth || rank + 1 == half)
            greatest = fmax(greatest, sum / (double)(rank + 1));
    }
    return greatest;
}

/* n above. One person is too few to divide by. */
static double people_in(const fm_cohort *cohort)
{
    return (double)FM_MAX(cohort->people, 2);
}

/* x above. The cohort's own pairs are those across its two halves. */
static double shortfall(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    const fm_measure measure = decider->measure;
    double sum = 0, pairs = 0;
    for (size_t i = 0, other = cohort->count / 2; i < cohort->count / 2; i++, other++) {
        if (cohort->persons[i] == cohort->persons[other])
            continue;
        sum += measure.between(measure.context, cohort->templates[i], cohort->templates[other]);
        pairs++;
    }
    const double own = own_shortfall(decider, trial, cohort);
    if (pairs == 0)
        return own;
    const double mutual = fm_calibration_quantile(decider->calibration, 0.5) - sum / pairs;
    return own + MUTUAL_WEIGHT / (people_in(cohort) + 2) * (mutual - own);
}

static double shift_term(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    if (cohort->count == 0)
        return 0;
    const fm_calibration *calibration = decider->calibration;
    const double spread = fm_calibration_quantile(calibration, 0.5) -
                          fm_calibration_quantile(calibration, ONE_DEVIATION);
    const double chance = CHANCE * spread * spread * (double)cohort->people / (double)cohort->count;
    const double x = shortfall(decider, trial, cohort);
    if (!(x > sqrt(chance)))
        return 0;
    return fmin(1, trial.threshold / fm_calibration_quantile(calibration, TAIL)) *
           sqrt(1 - chance / (x * x)) * (x + spread / people_in(cohort));
}

static double crowding_term(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    if (!decider->crowding)
        return 0;
    const double sum = fm_crowding_of(decider->crowding, decider->measure, trial.probe) +
                       fm_crowding_of(decider->crowding, decider->measure, trial.candidate);
    return CROWDING_GAIN * sum / 2 / (people_in(cohort) + 4);
}

static fm_verdict_t conclude(const fm_decider *decider, fm_trial trial, double degradation,
                             double lowering)
{
    fm_verdict_t verdict = {trial.distance, fmax(trial.threshold - lowering, 0),
                            .lowering = lowering};
    const bool accepted = verdict.distance <= verdict.threshold;
    /* One picture given twice is accepted however poor it is. */
    const double counted = accepted ? fmin(lowering, trial.threshold) : lowering;
    verdict.probability =
        fm_calibration_probability(decider->calibration, trial.distance + counted);
    if (degradation > 0 && !accepted && verdict.probability > DOUBTFUL)
        verdict.probability = DOUBTFUL;
    if (isfinite(trial.threshold))
        verdict.basis = (fm_calibration_is_measured(decider->calibration) ? FM_BASIS_CALIBRATION
                                                                          : FM_BASIS_GUESS) |
                        (degradation > 0 ? FM_BASIS_QUALITY : 0);
    return verdict;
}

fm_verdict_t fm_decide_runner_up(const fm_decider *decider, fm_trial trial,
                                 const fm_verdict_t *nearest)
{
    fm_coordinates probe, candidate;
    const double shared = shared_degradation(decider->degradation, trial, &probe, &candidate) +
                          cluster_term(decider, trial);
    fm_verdict_t verdict = conclude(decider, trial, shared, fmax(shared, nearest->lowering));
    verdict.basis |= nearest->basis;
    return verdict;
}

fm_verdict_t fm_decide_pair(const fm_decider *decider, fm_trial trial)
{
    return fm_decide_runner_up(decider, trial, &(fm_verdict_t){0});
}

fm_verdict_t fm_decide_search(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort)
{
    if (isinf(trial.threshold) || !fm_calibration_is_measured(decider->calibration))
        return fm_decide_pair(decider, trial);
    const double degradation = degradation_term(decider, trial, cohort);
    const double local = shift_term(decider, trial, cohort) + crowding_term(decider, trial, cohort);
    const double clustered = fmax(cluster_term(decider, trial) - local, 0);
    fm_verdict_t verdict =
        conclude(decider, trial, degradation + clustered, degradation + local + clustered);
    verdict.basis |= cohort->count > 0 ? FM_BASIS_GALLERY : 0;
    return verdict;
}
