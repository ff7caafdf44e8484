/*
 * A search accepts a stranger if any of its pairs does. Pairs are not independent: a stranger who
 * is near one photo of a person is likely to be near the others, and a bland face is near everyone.
 *
 * Each pair's distance is mapped to a standard normal score, so that a pair is accepted at the rate
 * Phi(z) if its score is below z. Scores with the correlation r share a factor u, given which they
 * are independent. The chance that any of m is accepted is then
 *
 *     G(m, r, z) = integral phi(u) [1 - (1 - Phi((z - sqrt(r) u) / sqrt(1 - r)))^m] du
 *
 * and those m are worth log(1 - G) / log(1 - Phi(z)) independent ones. This is applied twice. Each
 * person's templates are reduced to their worth, by what the within-person correlation adds to that
 * across people; the sum W of those gives the search's rate, G(W, across people, z).
 */
#include "decide/copula.h"

#include "core/status.h"

#include <math.h>

/* The trapezoid rule, over the values of u that matter to the lower tail. */
enum { NODES = 56, BISECTIONS = 18 };
static const double FIRST_NODE = -9, NODE_STEP = 0.25;
static const double LOWEST_SCORE = -9, HIGHEST_SCORE = 5;

/* For one r and z, at each node: phi(u) du, and the log of the chance that a pair is rejected. */
typedef struct {
    double weights[NODES], log_rejects[NODES];
} integrand;

static size_t class_of(size_t templates)
{
    size_t rank = 0;
    for (; templates > 1 && rank + 1 < FM_CENSUS_CLASSES; templates /= 2)
        rank++;
    return rank;
}

void fm_census_change(fm_census *census, size_t before, size_t after)
{
    census->people[class_of(before)] -= before > 0;
    census->templates[class_of(before)] -= before;
    census->people[class_of(after)] += after > 0;
    census->templates[class_of(after)] += after;
}

fm_census fm_census_of_equals(size_t people, size_t templates)
{
    fm_census census = {0};
    fm_census_change(&census, 0, templates / people);
    for (size_t c = 0; c < FM_CENSUS_CLASSES; c++) {
        census.templates[c] = census.people[c] * templates;
        census.people[c] *= people;
    }
    return census;
}

size_t fm_census_people(const fm_census *census)
{
    size_t people = 0;
    for (size_t c = 0; c < FM_CENSUS_CLASSES; c++)
        people += census->people[c];
    return people;
}

static double normal_rate(double score)
{
    return erfc(-score * M_SQRT1_2) / 2;
}

/* Keeps a certainty finite. */
static double log_complement(double rate)
{
    return log1p(-FM_MIN(rate, 1 - 1e-15));
}

typedef double (*rising_function)(const void *context, double x);

/* The x in a range at which a function reaches `target`; or the nearer end. */
static double solve(rising_function function, const void *context, double target, double low,
                    double high)
{
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        if (function(context, middle) < target)
            low = middle;
        else
            high = middle;
    }
    return (low + high) / 2;
}

static double rate_at_score(const void *unused, double score)
{
    (void)unused;
    return normal_rate(score);
}

double fm_normal_quantile(double rate)
{
    return solve(rate_at_score, NULL, rate, LOWEST_SCORE, HIGHEST_SCORE);
}

static integrand tabulate(double correlation, double score)
{
    const double shared = sqrt(correlation), own = sqrt(1 - correlation);
    integrand table;
    for (int node = 0; node < NODES; node++) {
        const double u = FIRST_NODE + NODE_STEP * node;
        table.weights[node] = NODE_STEP * exp(-u * u / 2) / sqrt(2 * M_PI);
        table.log_rejects[node] = log_complement(normal_rate((score - shared * u) / own));
    }
    return table;
}

/* G above. */
static double any_accepted(const integrand *table, double count)
{
    double rate = 0;
    for (int node = 0; node < NODES; node++)
        rate -= table->weights[node] * expm1(count * table->log_rejects[node]);
    return rate;
}

static double worth(const integrand *table, double count, double score)
{
    const double independent =
        log_complement(any_accepted(table, count)) / log_complement(normal_rate(score));
    return FM_CLAMP(independent, 1, count);
}

double fm_copula_worth(double correlation, double count, double rate)
{
    const double score = fm_normal_quantile(rate);
    const integrand table = tabulate(correlation, score);
    return worth(&table, count, score);
}

static double both_accepted(const void *score, double correlation)
{
    const integrand table = tabulate(correlation, *(const double *)score);
    return 2 * any_accepted(&table, 1) - any_accepted(&table, 2);
}

float fm_copula_correlation(double rate, double joint_rate)
{
    const double score = fm_normal_quantile(rate);
    return (float)solve(both_accepted, &score, joint_rate, 0, FM_MAX_CORRELATION);
}

typedef struct {
    fm_copula copula;
    const fm_census *census;
} search;

static double search_rate_at_score(const void *context, double score)
{
    const fm_census *census = ((const search *)context)->census;
    const fm_copula copula = ((const search *)context)->copula;
    const integrand person =
        tabulate((copula.within_person - copula.across_people) / (1 - copula.across_people), score);
    double total = 0;
    for (size_t c = 0; c < FM_CENSUS_CLASSES; c++) {
        const double people = (double)census->people[c];
        if (people > 0)
            total += people * worth(&person, (double)census->templates[c] / people, score);
    }
    const integrand gallery = tabulate(copula.across_people, score);
    return any_accepted(&gallery, total);
}

double fm_copula_search_rate(fm_copula copula, const fm_census *census, double pair_rate)
{
    return search_rate_at_score(&(search){copula, census}, fm_normal_quantile(pair_rate));
}

double fm_copula_pair_rate(fm_copula copula, const fm_census *census, double search_rate)
{
    return normal_rate(solve(search_rate_at_score, &(search){copula, census}, search_rate,
                             LOWEST_SCORE, HIGHEST_SCORE));
}
