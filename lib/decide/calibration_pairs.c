/*
 * Every pair among a bounded draw of each fold's samples is measured. A sample of a person with n
 * of them weighs min(1, FULL_WEIGHT_SAMPLES / n), and a pair the product, so that nobody who was
 * photographed often speaks for everyone.
 *
 * A second pass counts how often one stranger is within the threshold of two templates at once,
 * at a threshold in the tail of the first pass. That gives the copula's correlations where searches
 * are decided, which those of the bulk of the distances need not do.
 */
#include "decide/calibration_pairs.h"

#include "core/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    BIN_SHIFT = 11, /* a bin is a float's bits without the lowest ones */
    BIN_COUNT = 1 << (31 - BIN_SHIFT),
    MOST_SAMPLES = 8000,
    FEWEST_SAMPLES = 1000,
    MOST_SAMPLES_EACH = 50,
    FULL_WEIGHT_SAMPLES = 4,
    UNSEEN_PER_SEEN = 4,
    TAIL_PAIRS = 300 /* that the second pass wants within its threshold */
};

/* Long templates get fewer samples, so that samples^2 x length stays below this. */
static const double MOST_WORK = 2e10;
static const double FINEST_TAIL = 1e-3, COARSEST_TAIL = 0.2;

/* The samples drawn from a dataset: person p has rows[starts[p]] up to rows[starts[p + 1]]. */
typedef struct {
    const float **rows;
    size_t *starts;
    size_t people;
} panel;

/* Sums over strangers, each against two templates: of weights, and of the share accepted. */
typedef struct {
    double weight, first_accepted, both_accepted;
} coincidence;

static size_t bin_of(float distance)
{
    const float bounded = distance > 0 ? FM_MIN(distance, FLT_MAX) : 0;
    uint32_t bits = 0;
    memcpy(&bits, &bounded, sizeof bits);
    return bits >> BIN_SHIFT;
}

float fm_histogram_edge(size_t bin)
{
    const uint32_t bits = (uint32_t)((bin + 1) << BIN_SHIFT) - 1;
    float edge = 0;
    memcpy(&edge, &bits, sizeof edge);
    return edge;
}

double fm_histogram_count(const fm_histogram *histogram)
{
    const double total = histogram->total;
    return total > 0 ? total * total / histogram->total_of_squares : 0;
}

static fm_histogram new_histogram(fm_arena *arena)
{
    return (fm_histogram){.weights = FM_NEW(arena, double, BIN_COUNT), .first = BIN_COUNT};
}

static void record(fm_histogram *histogram, float distance, double weight)
{
    const size_t bin = bin_of(distance);
    histogram->weights[bin] += weight;
    histogram->first = FM_MIN(histogram->first, bin);
    histogram->end = FM_MAX(histogram->end, bin + 1);
    histogram->total += weight;
    histogram->total_of_squares += weight * weight;
}

static float quantile(const fm_histogram *histogram, double share)
{
    size_t bin = histogram->first;
    for (double below = histogram->weights[bin]; below < share * histogram->total;)
        below += histogram->weights[++bin];
    return fm_histogram_edge(bin);
}

/* The most samples that each person can give within `budget`; at least a pair. */
static size_t samples_each(fm_members groups, size_t people, size_t budget)
{
    size_t each = MOST_SAMPLES_EACH;
    for (; each > 2; each--) {
        size_t total = 0;
        for (size_t p = 0; p < people; p++)
            total += FM_MIN(groups.starts[p + 1] - groups.starts[p], each);
        if (total <= budget)
            break;
    }
    return each;
}

/* People are taken in a random order, those who can give a same-person pair first. */
static panel draw_panel(const fm_dataset *dataset, size_t budget, fm_arena *arena)
{
    const size_t people = dataset->people ? dataset->person_count : 0;
    const size_t samples = people > 0 ? dataset->samples : 0;
    const fm_members groups = fm_group_by_person(dataset->people, samples, people, arena);
    size_t *order = FM_NEW(arena, size_t, people);
    panel drawn = {FM_NEW(arena, const float *, FM_MIN(samples, budget)),
                   FM_NEW(arena, size_t, people + 1), 0};
    if (arena->failed)
        return drawn;
    fm_random_permutation(&(fm_random){people}, order, people);
    const size_t each = samples_each(groups, people, budget);
    size_t count = 0;
    for (size_t turn = 0; turn < 2 * people; turn++) {
        const size_t *range = groups.starts + order[turn % people];
        const size_t has = range[1] - range[0], gives = FM_MIN(has, each);
        if (has == 0 || (has > 1) != (turn < people) || count + gives > budget)
            continue;
        for (size_t i = 0; i < gives; i++)
            drawn.rows[count++] = dataset->table.rows[groups.samples[range[0] + i * has / gives]];
        drawn.starts[++drawn.people] = count;
    }
    return drawn;
}

static size_t size_of(const panel *drawn, size_t person)
{
    return drawn->starts[person + 1] - drawn->starts[person];
}

static double weight_of(const panel *drawn, size_t person)
{
    return FM_MIN(1, FULL_WEIGHT_SAMPLES / (double)size_of(drawn, person));
}

/* Records a probe against a panel's rows from `first_row` up to the end of `person`. */
static void record_person(fm_measure measure, const float *probe, double probe_weight,
                          const panel *drawn, size_t person, size_t first_row,
                          fm_histogram *histogram)
{
    const double weight = probe_weight * weight_of(drawn, person);
    for (size_t row = first_row; row < drawn->starts[person + 1]; row++)
        record(histogram, measure.between(measure.context, probe, drawn->rows[row]), weight);
}

static fm_status_t record_panels(fm_measure measure, const panel *unseen, const panel *seen,
                                 fm_progress progress, fm_pair_summary *summary)
{
    for (size_t own = 0; own < unseen->people; own++) {
        const double weight = weight_of(unseen, own);
        for (size_t row = unseen->starts[own]; row < unseen->starts[own + 1]; row++) {
            const float *probe = unseen->rows[row];
            record_person(measure, probe, weight, unseen, own, row + 1, &summary->same);
            for (size_t p = own + 1; p < unseen->people; p++)
                record_person(measure, probe, weight, unseen, p, unseen->starts[p],
                              &summary->strangers);
            for (size_t p = 0; p < seen->people; p++)
                record_person(measure, probe, weight, seen, p, seen->starts[p], &summary->known);
        }
        FM_TRY(fm_progress_report(progress, (double)(own + 1) / (double)unseen->people));
    }
    summary->people += unseen->people;
    summary->samples += unseen->starts[unseen->people];
    return FM_OK;
}

static void record_listed(const fm_calibration_fold *fold, fm_pair_summary *summary)
{
    const fm_dataset *unseen = &fold->unseen;
    for (size_t i = 0; i < unseen->pair_count; i++) {
        const fm_pair pair = unseen->pairs[i];
        const bool implied = unseen->people && unseen->people[pair.first] != FM_NOBODY &&
                             unseen->people[pair.second] != FM_NOBODY;
        if (implied || pair.first == pair.second)
            continue;
        const float distance = fold->measure.between(
            fold->measure.context, unseen->table.rows[pair.first], unseen->table.rows[pair.second]);
        record(pair.same ? &summary->same : &summary->strangers, distance, 1);
    }
}

/* One stranger against every two templates of other people. Each person counts once. */
static void count_coincidences(fm_measure measure, const panel *drawn, size_t own,
                               const float *probe, float threshold, coincidence *within,
                               coincidence *across)
{
    const double weight = weight_of(drawn, own);
    double shares = 0, squared_shares = 0;
    for (size_t p = 0; p < drawn->people; p++) {
        if (p == own)
            continue;
        double accepted = 0;
        for (size_t row = drawn->starts[p]; row < drawn->starts[p + 1]; row++)
            accepted += measure.between(measure.context, probe, drawn->rows[row]) <= threshold;
        const double size = (double)size_of(drawn, p), share = accepted / size;
        shares += share;
        squared_shares += share * share;
        if (size > 1) {
            within->weight += weight;
            within->first_accepted += weight * share;
            within->both_accepted += weight * share * (accepted - 1) / (size - 1);
        }
    }
    const double others = (double)drawn->people - 1;
    across->weight += weight * others * (others - 1);
    across->first_accepted += weight * shares * (others - 1);
    across->both_accepted += weight * (shares * shares - squared_shares);
}

/* A correlation that cannot be measured is taken as 0, which gives the strictest thresholds. */
static float correlation_of(coincidence sums)
{
    if (sums.both_accepted <= 0)
        return 0;
    return fm_copula_correlation(sums.first_accepted / sums.weight,
                                 sums.both_accepted / sums.weight);
}

static fm_status_t fit_copula(const fm_calibration_fold *folds, const panel *panels,
                              size_t fold_count, fm_progress progress, fm_pair_summary *summary)
{
    const double tail = TAIL_PAIRS / fm_histogram_count(&summary->strangers);
    const float threshold =
        quantile(&summary->strangers, FM_CLAMP(tail, FINEST_TAIL, COARSEST_TAIL));
    coincidence within = {0}, across = {0};
    for (size_t f = 0; f < fold_count; f++) {
        const panel *drawn = &panels[f];
        for (size_t own = 0; own < drawn->people; own++) {
            for (size_t row = drawn->starts[own]; row < drawn->starts[own + 1]; row++)
                count_coincidences(folds[f].measure, drawn, own, drawn->rows[row], threshold,
                                   &within, &across);
            FM_TRY(fm_progress_report(fm_progress_step(progress, f, fold_count),
                                      (double)(own + 1) / (double)drawn->people));
        }
    }
    const float within_person = correlation_of(within), across_people = correlation_of(across);
    summary->copula = (fm_copula){across_people, FM_MAX(within_person, across_people)};
    return FM_OK;
}

fm_status_t fm_summarize_pairs(const fm_calibration_fold *folds, size_t fold_count,
                               fm_progress progress, fm_arena *arena, fm_pair_summary *summary)
{
    *summary = (fm_pair_summary){new_histogram(arena), new_histogram(arena), new_histogram(arena)};
    panel *panels = FM_NEW(arena, panel, fold_count);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    const fm_progress first_pass = fm_progress_part(progress, 0, 0.5, NULL);
    for (size_t f = 0; f < fold_count; f++) {
        const double affordable =
            sqrt(MOST_WORK / (double)(fold_count * FM_MAX(folds[f].unseen.table.columns, 1)));
        const size_t budget = (size_t)FM_CLAMP(affordable, FEWEST_SAMPLES, MOST_SAMPLES);
        panels[f] = draw_panel(&folds[f].unseen, budget, arena);
        const panel seen = draw_panel(&folds[f].seen, budget / UNSEEN_PER_SEEN, arena);
        if (arena->failed)
            return FM_ERROR_MEMORY;
        FM_TRY(record_panels(folds[f].measure, &panels[f], &seen,
                             fm_progress_step(first_pass, f, fold_count), summary));
        record_listed(&folds[f], summary);
    }
    if (summary->strangers.total == 0)
        return FM_OK;
    return fit_copula(folds, panels, fold_count, fm_progress_part(progress, 0.5, 1, NULL), summary);
}
