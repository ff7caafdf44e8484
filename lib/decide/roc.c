/*
 * The ROC has a point for each distinct finite distance. For its area and its equal error rate,
 * straight lines join (0, 0), those points and (1, 1); so a tie counts half, at infinity too.
 */
#include "core/memory.h"

#include <facemetric/scores.h>

#include <math.h>
#include <stdlib.h>

typedef struct {
    double threshold, false_accepts, true_accepts;
} roc_point;

struct fm_roc {
    size_t count;
    roc_point points[]; /* (0, 0), then the `count` real ones, then (1, 1) */
};

static int by_threshold(const void *first, const void *second)
{
    const double a = ((const roc_point *)first)->threshold;
    const double b = ((const roc_point *)second)->threshold;
    return (a > b) - (a < b);
}

static fm_status_t check_distances(const double *distances, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(distances[i] > -INFINITY))
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "distance %zu is %g; give infinity for a pair that is never accepted", i,
                           distances[i]);
    return FM_OK;
}

/* Turns sorted pairs, each with a 1 for its kind, into rates. Returns the number of points. */
static size_t accumulate(roc_point *points, size_t pairs, size_t same_pairs)
{
    double false_accepts = 0, true_accepts = 0;
    size_t count = 0;
    for (size_t i = 0; i < pairs && points[i].threshold < INFINITY; i++) {
        false_accepts += points[i].false_accepts;
        true_accepts += points[i].true_accepts;
        if (i + 1 == pairs || points[i + 1].threshold != points[i].threshold)
            points[count++] =
                (roc_point){points[i].threshold, false_accepts / (double)(pairs - same_pairs),
                            true_accepts / (double)same_pairs};
    }
    return count;
}

fm_status_t fm_roc_create(const double *distances, const uint8_t *same, size_t count,
                          fm_roc_t **roc)
{
    FM_ENTER_MAKING(roc);
    FM_REQUIRE(distances);
    FM_REQUIRE(same);
    FM_TRY(check_distances(distances, count));
    size_t same_pairs = 0;
    for (size_t i = 0; i < count; i++) {
        if (same[i] > 1)
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "the flag of pair %zu is %d; give 1 for one person, and 0 for two", i,
                           (int8_t)same[i]);
        same_pairs += same[i];
    }
    if (same_pairs == 0 || same_pairs == count)
        return FM_FAIL(FM_ERROR_DATA,
                       "a ROC needs both kinds of pair, and there are %zu of one person and %zu of "
                       "different people",
                       same_pairs, count - same_pairs);

    fm_roc_t *made = fm_alloc(1, sizeof *made + (count + 2) * sizeof(roc_point));
    if (!made)
        return FM_ERROR_MEMORY;
    roc_point *points = made->points + 1;
    for (size_t i = 0; i < count; i++)
        points[i] = (roc_point){distances[i], same[i] == 0, same[i] != 0};
    qsort(points, count, sizeof *points, by_threshold);
    made->count = accumulate(points, count, same_pairs);
    points[made->count] = (roc_point){INFINITY, 1, 1};
    *roc = made;
    return FM_OK;
}

void fm_roc_destroy(fm_roc_t *roc)
{
    free(roc);
}

size_t fm_roc_count(const fm_roc_t *roc)
{
    return roc ? roc->count : 0;
}

fm_status_t fm_roc_point(const fm_roc_t *roc, size_t index, double *threshold,
                         double *false_accept_rate, double *true_accept_rate)
{
    fm_enter();
    FM_REQUIRE(roc);
    if (index >= roc->count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no point %zu on a curve of %zu", index,
                       roc->count);
    const roc_point point = roc->points[index + 1];
    if (threshold)
        *threshold = point.threshold;
    if (false_accept_rate)
        *false_accept_rate = point.false_accepts;
    if (true_accept_rate)
        *true_accept_rate = point.true_accepts;
    return FM_OK;
}

double fm_roc_auc(const fm_roc_t *roc)
{
    if (!roc)
        return NAN;
    double area = 0;
    for (size_t i = 0; i <= roc->count; i++) {
        const roc_point from = roc->points[i], to = roc->points[i + 1];
        area += (to.false_accepts - from.false_accepts) * (from.true_accepts + to.true_accepts) / 2;
    }
    return area;
}

/* The false-accept rate less the false-reject rate: it rises from -1 to 1. */
static double imbalance(roc_point point)
{
    return point.false_accepts + point.true_accepts - 1;
}

double fm_roc_eer(const fm_roc_t *roc)
{
    if (!roc)
        return NAN;
    const roc_point *from = roc->points;
    while (imbalance(from[1]) < 0)
        from++;
    const double share = imbalance(from[0]) / (imbalance(from[0]) - imbalance(from[1]));
    return from[0].false_accepts + share * (from[1].false_accepts - from[0].false_accepts);
}

/* The last point within both bounds, or (0, 0). */
static roc_point last_within(const fm_roc_t *roc, double threshold, double rate)
{
    size_t low = 0, high = roc->count;
    while (low < high) {
        const size_t middle = high - (high - low) / 2;
        if (roc->points[middle].threshold <= threshold && roc->points[middle].false_accepts <= rate)
            low = middle;
        else
            high = middle - 1;
    }
    return roc->points[low];
}

double fm_roc_true_accept_rate(const fm_roc_t *roc, double rate)
{
    return roc && rate >= 0 && rate <= 1 ? last_within(roc, INFINITY, rate).true_accepts : NAN;
}

double fm_roc_balanced_accuracy(const fm_roc_t *roc, double threshold)
{
    if (!roc || isnan(threshold))
        return NAN;
    const roc_point point = last_within(roc, threshold, 1);
    return (point.true_accepts + 1 - point.false_accepts) / 2;
}

static fm_status_t check_probes(const double *distances, const size_t *truth, size_t probes,
                                size_t people)
{
    const size_t count = fm_product(probes, people);
    if (count == 0 || count == SIZE_MAX)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there can be no CMC of %zu probes and %zu people",
                       probes, people);
    for (size_t probe = 0; probe < probes; probe++)
        if (truth[probe] >= people)
            return FM_FAIL(FM_ERROR_ARGUMENT, "probe %zu is of person %zu, and there are only %zu",
                           probe, truth[probe], people);
    return check_distances(distances, count);
}

fm_status_t fm_cmc(const double *distances, const size_t *truth, size_t probes, size_t people,
                   double *curve, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(distances);
    FM_REQUIRE(truth);
    FM_REQUIRE(curve);
    FM_TRY(check_probes(distances, truth, probes, people));
    FM_TRY(fm_check_capacity(capacity, people));
    for (size_t rank = 0; rank < people; rank++)
        curve[rank] = 0;
    for (size_t probe = 0; probe < probes; probe++) {
        const double *row = distances + probe * people, own = row[truth[probe]];
        size_t as_near = 0; /* its own person is one of them */
        for (size_t person = 0; person < people; person++)
            as_near += row[person] <= own;
        curve[as_near - 1] += own < INFINITY;
    }
    double found = 0;
    for (size_t rank = 0; rank < people; rank++) {
        found += curve[rank];
        curve[rank] = found / (double)probes;
    }
    return FM_OK;
}
