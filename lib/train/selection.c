/*
 * The entries are the input, its whitening, the learned metric, and mixtures of that with either.
 * In a mixture each distance is divided by its deviation among strangers.
 *
 * An entry's score is its mean share of true accepts at the false-accept RATES. Pairs that share a
 * person are not independent, and a few look-alikes set the thresholds. So the standard error of a
 * gain comes from the jackknife, which leaves out each of some groups of people in turn. An entry
 * beats another only by its gain less CAUTION of those errors, and less LEAST_GAIN. The winner is
 * the one that beats the input by most; but the learned metric alone is what the options asked for,
 * and stays if it beats the input and is not beaten itself.
 */
#include "train/selection.h"

#include "core/sort.h"
#include "learn/pairs.h"

#include <math.h>

enum {
    MOST_PAIRS = 200000,
    FEWEST_FALSE_ACCEPTS = 5,
    GROUPS = 20,
    LEARNED = FM_BASELINE_COUNT,
    COLUMNS
};

static const double RATES[] = {3e-3, 1e-3, 1e-4};
static const double CAUTION = 2, LEAST_GAIN = 0.02;
static const float LEARNED_SHARES[] = {0.25F, 0.5F, 0.75F};
static const float GREATEST_SHARE = 0.9F; /* in place of the learned metric alone, beside a base */

typedef struct {
    float distances[COLUMNS];
    uint32_t groups; /* a bit for that of each of its people */
} measured_pair;

typedef struct {
    float distance;
    uint32_t groups;
} ranked_pair;

typedef struct {
    measured_pair *pairs[2]; /* of different people, and of one */
    size_t counts[2];
    uint32_t groups;     /* those that have a pair */
    ranked_pair *ranked; /* space for the strangers */
    fm_arena arena;
} trials;

typedef struct {
    fm_baseline baseline;
    float learned_weight, baseline_weight;
    double accepts, accepts_without[GROUPS];
} entry;

static measured_pair measure(const fm_selection *selection, size_t fold, fm_pair pair)
{
    const fm_pipeline *pipeline = selection->pipelines[fold];
    const void *const *rows = selection->folds[fold].unseen.table.rows;
    measured_pair measured = {0};
    for (size_t b = 0; b < pipeline->branch_count; b++) {
        const float distance =
            fm_branch_distance(&pipeline->branches[b], rows[pair.first], rows[pair.second]);
        if (b < selection->learned_count)
            measured.distances[LEARNED] += selection->weights[b] * distance;
        else
            measured.distances[b - selection->learned_count] = distance;
    }
    return measured;
}

/* A sample without a label stands for a person. `earlier` counts the people of earlier folds. */
static uint32_t group_of(const fm_dataset *unseen, size_t sample, size_t earlier)
{
    const int32_t person = unseen->people[sample];
    return 1U << (earlier + (person == FM_NOBODY ? sample : (size_t)person)) % GROUPS;
}

static fm_status_t draw_trials(const fm_selection *selection, fm_random *random, trials *all)
{
    size_t possible = 0;
    for (size_t fold = 0; fold < selection->fold_count; fold++)
        possible += fm_product(selection->folds[fold].unseen.samples,
                               selection->folds[fold].unseen.samples);
    const size_t each = FM_MIN(possible, MOST_PAIRS) / FM_MAX(selection->fold_count, 1);
    const size_t capacity = 2 * each * selection->fold_count;
    for (int same = 0; same < 2; same++)
        all->pairs[same] = FM_NEW(&all->arena, measured_pair, capacity);
    for (size_t fold = 0, earlier = 0; fold < selection->fold_count; fold++) {
        const fm_dataset *unseen = &selection->folds[fold].unseen;
        const fm_pair_list list = fm_pairs_draw(unseen, each, random, &all->arena);
        if (all->arena.failed)
            return FM_ERROR_MEMORY;
        for (const fm_pair *pair = list.pairs; pair < list.pairs + list.count; pair++) {
            measured_pair *next = &all->pairs[pair->same][all->counts[pair->same]++];
            *next = measure(selection, fold, *pair);
            next->groups =
                group_of(unseen, pair->first, earlier) | group_of(unseen, pair->second, earlier);
            all->groups |= next->groups;
        }
        earlier += unseen->person_count;
    }
    all->ranked = FM_NEW(&all->arena, ranked_pair, all->counts[false]);
    return all->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

static float distance_under(const entry *rule, const measured_pair *pair)
{
    return rule->learned_weight * pair->distances[LEARNED] +
           rule->baseline_weight * pair->distances[rule->baseline];
}

/* Of the pairs outside these groups; 0 if there are none. The strangers are ranked. */
static double score(const trials *all, const entry *rule, uint32_t left_out)
{
    double strangers = 0, accepted = 0, tried = 0;
    for (size_t i = 0; i < all->counts[false]; i++)
        strangers += !(all->ranked[i].groups & left_out);
    for (size_t r = 0; r < FM_COUNT_OF(RATES) && strangers > 0; r++) {
        if (r > 0 && RATES[r] * (double)all->counts[false] < FEWEST_FALSE_ACCEPTS)
            break;
        const ranked_pair *limit = all->ranked;
        for (size_t before = (size_t)(RATES[r] * strangers);
             (limit->groups & left_out) || before-- > 0;)
            limit++;
        for (const measured_pair *pair = all->pairs[true];
             pair < all->pairs[true] + all->counts[true]; pair++) {
            const bool counts = !(pair->groups & left_out);
            accepted += counts && distance_under(rule, pair) < limit->distance;
            tried += counts;
        }
    }
    return tried > 0 ? accepted / tried : 0;
}

static entry enter(const trials *all, fm_baseline baseline, float learned_weight)
{
    entry made = {baseline, learned_weight, 1 - learned_weight};
    for (size_t i = 0; i < all->counts[false]; i++)
        all->ranked[i] = (ranked_pair){distance_under(&made, &all->pairs[false][i]),
                                       all->pairs[false][i].groups};
    qsort(all->ranked, all->counts[false], sizeof *all->ranked, fm_by_rising_float);
    made.accepts = score(all, &made, 0);
    for (int group = 0; group < GROUPS; group++)
        made.accepts_without[group] =
            all->groups >> group & 1 ? score(all, &made, 1U << group) : made.accepts;
    return made;
}

/* Above 0 where `rule` beats `other`. */
static double lead(const entry *rule, const entry *other)
{
    const double gain = rule->accepts - other->accepts;
    double squares = 0;
    for (int group = 0; group < GROUPS; group++)
        squares += pow(rule->accepts_without[group] - other->accepts_without[group] - gain, 2);
    return gain - CAUTION * sqrt(squares) - LEAST_GAIN;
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

static void challenge(entry next, const entry *input, entry *best)
{
    if (lead(&next, input) > fmax(lead(best, input), 0))
        *best = next;
}

static entry mix(const trials *all, fm_baseline baseline, float share)
{
    const float weight = share * deviation(all, baseline);
    const float rest = (1 - share) * deviation(all, LEARNED);
    return enter(all, baseline, weight > 0 && rest > 0 ? weight / (weight + rest) : 0);
}

static void challenge_with_mixtures(const trials *all, fm_baseline baseline, const entry *input,
                                    entry *best)
{
    for (size_t i = 0; i < FM_COUNT_OF(LEARNED_SHARES); i++)
        challenge(mix(all, baseline, LEARNED_SHARES[i]), input, best);
}

static fm_winner decide(const trials *all, bool has_whitening, bool keeps_input)
{
    const entry as_given = enter(all, FM_AS_GIVEN, 0), unit = enter(all, FM_UNIT_LENGTH, 0);
    const entry input = lead(&unit, &as_given) > 0 ? unit : as_given;
    const entry learned =
        keeps_input ? mix(all, input.baseline, GREATEST_SHARE) : enter(all, FM_AS_GIVEN, 1);
    entry best = input;
    challenge(learned, &input, &best);
    challenge_with_mixtures(all, input.baseline, &input, &best);
    if (has_whitening) {
        challenge(enter(all, FM_WHITENED, 0), &input, &best);
        challenge_with_mixtures(all, FM_WHITENED, &input, &best);
    }
    if (lead(&learned, &input) > 0 && lead(&best, &learned) <= 0)
        best = learned;
    return (fm_winner){best.learned_weight, best.baseline_weight, best.baseline,
                       input.accepts,       learned.accepts,      best.accepts};
}

fm_status_t fm_selection_decide(const fm_selection *selection, fm_random *random, fm_winner *winner)
{
    trials all = {0};
    const fm_status_t status = draw_trials(selection, random, &all);
    *winner = selection->keeps_input ? (fm_winner){.baseline_weight = 1}
                                     : (fm_winner){.learned_weight = 1};
    if (status == FM_OK && all.counts[false] > 0 && all.counts[true] > 0)
        *winner = decide(
            &all, selection->pipelines[0]->branch_count > selection->learned_count + FM_WHITENED,
            selection->keeps_input);
    fm_arena_free(&all.arena);
    return status;
}
