/*
 * The entries are the input, its whitening, the learned metric, and mixtures of that with either.
 * In a mixture each distance is divided by its deviation among strangers.
 *
 * An entry scores a same pair by the share of RATES at which it accepts it. Pairs of one person are
 * not independent, so the standard error of a gain sums its residuals person by person. An entry
 * beats another only by its gain less CAUTION of those errors, and less LEAST_GAIN. The winner is
 * the one that beats the input by most; but the learned metric alone is what the options asked for,
 * and stays if it beats the input and is not beaten itself.
 */
#include "train/contest.h"

#include "core/sort.h"
#include "learn/pairs.h"

#include <math.h>
#include <string.h>

enum { MOST_PAIRS = 200000, FEWEST_FALSE_ACCEPTS = 5, LEARNED = FM_BASELINE_COUNT, COLUMNS };

static const double RATES[] = {1e-2, 1e-3, 1e-4};
static const double CAUTION = 2, LEAST_GAIN = 0.01;
static const float LEARNED_SHARES[] = {0.25F, 0.5F, 0.75F};

typedef struct {
    float distances[COLUMNS];
    size_t person; /* or, without a label, the first sample; unique across the folds */
} measured_pair;

typedef struct {
    measured_pair *pairs[2]; /* of different people, and of one */
    size_t counts[2], person_count;
    float *sorted;     /* room for the strangers' distances */
    double *residuals; /* room for each person */
    fm_arena arena;
} trials;

typedef struct {
    fm_baseline baseline;
    float learned_weight, baseline_weight;
    float thresholds[FM_COUNT_OF(RATES)];
    size_t rate_count;
    double accepts;
} entry;

static measured_pair measure(const fm_contest *contest, size_t fold, fm_pair pair)
{
    const fm_pipeline *pipeline = contest->pipelines[fold];
    const void *const *rows = contest->folds[fold].unseen.table.rows;
    measured_pair measured = {0};
    for (size_t b = 0; b < pipeline->branch_count; b++) {
        const float distance =
            fm_branch_distance(&pipeline->branches[b], rows[pair.first], rows[pair.second]);
        if (b < contest->learned_count)
            measured.distances[LEARNED] += contest->weights[b] * distance;
        else
            measured.distances[b - contest->learned_count] = distance;
    }
    return measured;
}

static fm_status_t draw_trials(const fm_contest *contest, fm_random *random, trials *all)
{
    size_t possible = 0;
    for (size_t fold = 0; fold < contest->fold_count; fold++)
        possible +=
            fm_product(contest->folds[fold].unseen.samples, contest->folds[fold].unseen.samples);
    const size_t each = FM_MIN(possible, MOST_PAIRS) / contest->fold_count;
    const size_t room = 2 * each * contest->fold_count;
    for (int same = 0; same < 2; same++)
        all->pairs[same] = FM_NEW(&all->arena, measured_pair, room);
    for (size_t fold = 0; fold < contest->fold_count; fold++) {
        const fm_dataset *unseen = &contest->folds[fold].unseen;
        const fm_pair_list list = fm_pairs_draw(unseen, each, random, &all->arena);
        if (all->arena.failed)
            return FM_ERROR_MEMORY;
        for (const fm_pair *pair = list.pairs; pair < list.pairs + list.count; pair++) {
            measured_pair *next = &all->pairs[pair->same][all->counts[pair->same]++];
            const int32_t person = unseen->people[pair->first];
            *next = measure(contest, fold, *pair);
            next->person =
                all->person_count +
                (person == FM_NOBODY ? unseen->person_count + pair->first : (size_t)person);
        }
        all->person_count += unseen->person_count + unseen->samples;
    }
    all->sorted = FM_NEW(&all->arena, float, all->counts[false]);
    all->residuals = FM_NEW(&all->arena, double, all->person_count);
    return all->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

static float distance_under(const entry *rule, const measured_pair *pair)
{
    return rule->learned_weight * pair->distances[LEARNED] +
           rule->baseline_weight * pair->distances[rule->baseline];
}

static double score(const entry *rule, const measured_pair *pair)
{
    double accepted = 0;
    for (size_t r = 0; r < rule->rate_count; r++)
        accepted += distance_under(rule, pair) < rule->thresholds[r];
    return accepted / (double)rule->rate_count;
}

static entry enter(const trials *all, fm_baseline baseline, float learned_weight)
{
    entry made = {baseline, learned_weight, 1 - learned_weight};
    const size_t strangers = all->counts[false];
    for (size_t i = 0; i < strangers; i++)
        all->sorted[i] = distance_under(&made, &all->pairs[false][i]);
    fm_sort_floats(all->sorted, strangers);
    for (size_t r = 0; r < FM_COUNT_OF(RATES); r++)
        if (r == 0 || RATES[r] * (double)strangers >= FEWEST_FALSE_ACCEPTS)
            made.thresholds[made.rate_count++] =
                all->sorted[(size_t)(RATES[r] * (double)strangers)];
    for (size_t i = 0; i < all->counts[true]; i++)
        made.accepts += score(&made, &all->pairs[true][i]) / (double)all->counts[true];
    return made;
}

/* Above 0 where `rule` beats `other`. */
static double lead(const trials *all, const entry *rule, const entry *other)
{
    const double gain = rule->accepts - other->accepts;
    memset(all->residuals, 0, all->person_count * sizeof *all->residuals);
    for (const measured_pair *pair = all->pairs[true]; pair < all->pairs[true] + all->counts[true];
         pair++)
        all->residuals[pair->person] += score(rule, pair) - score(other, pair) - gain;
    double squares = 0;
    for (size_t person = 0; person < all->person_count; person++)
        squares += all->residuals[person] * all->residuals[person];
    return gain - CAUTION * sqrt(squares) / (double)all->counts[true] - LEAST_GAIN;
}

static float deviation(const trials *all, size_t column)
{
    const double count = (double)all->counts[false];
    double mean = 0, variance = 0;
    for (size_t i = 0; i < all->counts[false]; i++)
        mean += all->pairs[false][i].distances[column] / count;
    for (size_t i = 0; i < all->counts[false]; i++)
        variance += pow(all->pairs[false][i].distances[column] - mean, 2) / count;
    return (float)sqrt(variance);
}

static void challenge(const trials *all, entry next, const entry *input, entry *best)
{
    if (lead(all, &next, input) > fmax(lead(all, best, input), 0))
        *best = next;
}

static void challenge_with_mixtures(const trials *all, fm_baseline baseline, const entry *input,
                                    entry *best)
{
    const float own = deviation(all, baseline), learned = deviation(all, LEARNED);
    for (size_t i = 0; own > 0 && learned > 0 && i < FM_COUNT_OF(LEARNED_SHARES); i++) {
        const float weight = LEARNED_SHARES[i] * own, rest = (1 - LEARNED_SHARES[i]) * learned;
        challenge(all, enter(all, baseline, weight / (weight + rest)), input, best);
    }
}

static fm_winner decide(const trials *all, bool has_whitening)
{
    const entry as_given = enter(all, FM_AS_GIVEN, 0), unit = enter(all, FM_UNIT_LENGTH, 0);
    const entry input = unit.accepts > as_given.accepts + LEAST_GAIN ? unit : as_given;
    const entry learned = enter(all, FM_AS_GIVEN, 1);
    entry best = input;
    challenge(all, learned, &input, &best);
    challenge_with_mixtures(all, input.baseline, &input, &best);
    if (has_whitening) {
        challenge(all, enter(all, FM_WHITENED, 0), &input, &best);
        challenge_with_mixtures(all, FM_WHITENED, &input, &best);
    }
    if (lead(all, &learned, &input) > 0 && lead(all, &best, &learned) <= 0)
        best = learned;
    return (fm_winner){best.learned_weight, best.baseline_weight, best.baseline,
                       input.accepts,       learned.accepts,      best.accepts};
}

fm_status_t fm_contest_decide(const fm_contest *contest, fm_random *random, fm_winner *winner)
{
    trials all = {0};
    const fm_status_t status = draw_trials(contest, random, &all);
    *winner = (fm_winner){.learned_weight = 1};
    if (status == FM_OK && all.counts[false] > 0 && all.counts[true] > 0)
        *winner = decide(&all, contest->pipelines[0]->branch_count >
                                   contest->learned_count + FM_WHITENED);
    fm_arena_free(&all.arena);
    return status;
}
