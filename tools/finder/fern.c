/*
 * Real AdaBoost (Schapire and Singer 1999) wants the partition with the least
 *
 *     Z = sum over leaves of sqrt(weight of faces x weight of others).
 *
 * Examples are drawn in proportion to their weights, so that weights become counts. A comparison's
 * outcomes and a leaf's members are then sets of bits, and a count is a population count.
 * Each level takes the best of many random comparisons, and then tries to better it by moving one
 * of its ends a little.
 */
#include "fern.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DRAWS = 4096, /* Of each class. */
    WORDS = DRAWS / 64,
    RANDOM_TRIALS = 1200,
    NUDGED_TRIALS = 200,
    NEARBY = 4, /* Most comparisons are between values at most this many pixels apart. */
    FIRST_GRADIENT_CHANNEL = 2,
    TRANSPOSED_AT_ONCE = 64
};

typedef struct {
    uint64_t words[CLASS_COUNT][WORDS];
} draw_bits;

typedef struct {
    uint8_t values[FM_WINDOW_VALUES][CLASS_COUNT][DRAWS];
    draw_bits leaves[FM_FERN_LEAVES];
    int sizes[FM_FERN_LEAVES][CLASS_COUNT];
    int leaf_count;
} probe_search;

typedef struct {
    int probes[2];
} probe_pair;

/* Systematic resampling: evenly spaced marks along the cumulative weights. */
static void draw_examples(const window_set *examples, int class, fm_random *random,
                          probe_search *search)
{
    const uint8_t *drawn[DRAWS];
    const double offset = fm_random_uniform(random);
    double cumulative = examples->weights[0];
    size_t index = 0;
    for (int i = 0; i < DRAWS; i++) {
        while (cumulative * DRAWS < i + offset && index + 1 < examples->count)
            cumulative += examples->weights[++index];
        drawn[i] = examples->windows[index].values;
    }
    for (int first = 0; first < DRAWS; first += TRANSPOSED_AT_ONCE)
        for (int value = 0; value < FM_WINDOW_VALUES; value++)
            for (int i = first; i < first + TRANSPOSED_AT_ONCE; i++)
                search->values[value][class][i] = drawn[i][value];
}

static void compare(const probe_search *search, probe_pair comparison, draw_bits *outcomes)
{
    enum { BYTES = DRAWS / 8 };
    for (int class = 0; class < CLASS_COUNT; class ++) {
        const uint8_t *first = search->values[comparison.probes[0]][class];
        const uint8_t *second = search->values[comparison.probes[1]][class];
        uint8_t packed[BYTES] = {0};
        for (int bit = 0; bit < 8; bit++, first += BYTES, second += BYTES)
            for (int i = 0; i < BYTES; i++)
                packed[i] = (uint8_t)(2 * packed[i] + (first[i] > second[i]));
        memcpy(outcomes->words[class], packed, sizeof packed);
    }
}

/* Adds up the bits in fields of 2, 4, 8 and 16, which vectorises on any CPU. */
static int count_common(const uint64_t *first, const uint64_t *second)
{
    uint64_t quarters = 0;
    for (int i = 0; i < WORDS; i++) {
        uint64_t bits = first[i] & second[i];
        bits -= (bits >> 1) & 0x5555555555555555U;
        bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
        bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FU;
        quarters += (bits + (bits >> 8)) & 0x00FF00FF00FF00FFU;
    }
    return (int)((quarters * 0x0001000100010001U) >> 48);
}

static float impurity(const probe_search *search, probe_pair comparison)
{
    draw_bits outcomes;
    compare(search, comparison, &outcomes);
    float sum = 0;
    for (int leaf = 0; leaf < search->leaf_count; leaf++) {
        const int *sizes = search->sizes[leaf];
        int faces = count_common(search->leaves[leaf].words[FACE], outcomes.words[FACE]);
        int others = count_common(search->leaves[leaf].words[NOT_FACE], outcomes.words[NOT_FACE]);
        sum += sqrtf((float)((faces + 1) * (others + 1))) +
               sqrtf((float)((sizes[FACE] - faces + 1) * (sizes[NOT_FACE] - others + 1)));
    }
    return sum;
}

static void split_leaves(probe_search *search, probe_pair comparison)
{
    draw_bits outcomes;
    compare(search, comparison, &outcomes);
    for (int leaf = 0; leaf < search->leaf_count; leaf++) {
        const int twin = leaf + search->leaf_count;
        for (int class = 0; class < CLASS_COUNT; class ++) {
            uint64_t *members = search->leaves[leaf].words[class];
            search->sizes[twin][class] = count_common(members, outcomes.words[class]);
            search->sizes[leaf][class] -= search->sizes[twin][class];
            for (int i = 0; i < WORDS; i++) {
                search->leaves[twin].words[class][i] = members[i] & outcomes.words[class][i];
                members[i] &= ~outcomes.words[class][i];
            }
        }
    }
    search->leaf_count *= 2;
}

static int move_along(int position, int reach, fm_random *random)
{
    const int low = FM_MAX(position - reach, 0);
    const int high = FM_MIN(position + reach, FM_WINDOW_SIDE - 1);
    return low + (int)fm_random_below(random, (size_t)high - (size_t)low + 1);
}

/* A value within `reach` pixels. The two gradients share a unit, so either may stand for the other.
 */
static int probe_near(int probe, int reach, fm_random *random)
{
    const int line = probe / FM_WINDOW_SIDE;
    const int x = move_along(probe % FM_WINDOW_SIDE, reach, random);
    const int y = move_along(line / FM_WINDOW_CHANNELS, reach, random);
    const int first_channel =
        line % FM_WINDOW_CHANNELS < FIRST_GRADIENT_CHANNEL ? 0 : FIRST_GRADIENT_CHANNEL;
    const int channel = first_channel + (int)fm_random_below(random, 2);
    return (y * FM_WINDOW_CHANNELS + channel) * FM_WINDOW_SIDE + x;
}

static probe_pair choose_comparison(const probe_search *search, fm_random *random)
{
    probe_pair best = {{0, 0}};
    float least = INFINITY;
    for (int trial = 0; trial < RANDOM_TRIALS + NUDGED_TRIALS; trial++) {
        probe_pair tried = best;
        if (trial < RANDOM_TRIALS) {
            tried.probes[0] = (int)fm_random_below(random, FM_WINDOW_VALUES);
            tried.probes[1] =
                probe_near(tried.probes[0], trial % 3 ? NEARBY : FM_WINDOW_SIDE, random);
        } else {
            tried.probes[trial % 2] = probe_near(best.probes[trial % 2], 2, random);
        }
        const float value = impurity(search, tried);
        if (value < least) {
            least = value;
            best = tried;
        }
    }
    return best;
}

void choose_probes(const window_set classes[CLASS_COUNT], fm_random *random,
                   uint16_t probes[FM_FERN_PROBES])
{
    probe_search *search = allocate(1, sizeof *search);
    for (int class = 0; class < CLASS_COUNT; class ++) {
        draw_examples(&classes[class], class, random, search);
        search->sizes[0][class] = DRAWS;
    }
    memset(&search->leaves[0], UINT8_MAX, sizeof search->leaves[0]);
    search->leaf_count = 1;
    for (int depth = 0; depth < FM_FERN_DEPTH; depth++) {
        const probe_pair comparison = choose_comparison(search, random);
        split_leaves(search, comparison);
        *probes++ = (uint16_t)comparison.probes[0];
        *probes++ = (uint16_t)comparison.probes[1];
    }
    free(search);
}
