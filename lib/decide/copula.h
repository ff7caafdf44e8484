/* How the false accepts of pairs add up to those of a search. */
#ifndef FM_DECIDE_COPULA_H
#define FM_DECIDE_COPULA_H

#include <stddef.h>

#define FM_MAX_CORRELATION 0.95F

/* Correlations, from 0 to FM_MAX_CORRELATION, of one stranger's distances to two templates. */
typedef struct {
    float across_people; /* the templates are of two people */
    float within_person; /* they are of one; at least `across_people` */
} fm_copula;

enum { FM_CENSUS_CLASSES = 12 };

/* A gallery's size. Class c has the people with 2^c up to 2^(c + 1) templates; the last, with more.
 */
typedef struct {
    size_t people[FM_CENSUS_CLASSES], templates[FM_CENSUS_CLASSES];
} fm_census;

/* Notes that a person who had `before` templates now has `after`. Either may be 0. */
void fm_census_change(fm_census *census, size_t before, size_t after);

/* One or more people who share the templates evenly. */
fm_census fm_census_of_equals(size_t people, size_t templates);

size_t fm_census_people(const fm_census *census);

/* The value that this share of the standard normal distribution lies below. */
double fm_normal_quantile(double rate);

/* The correlation at which two pairs, each accepted at `rate`, are both accepted at `joint_rate`.
 */
float fm_copula_correlation(double rate, double joint_rate);

/* How many independent templates `count` correlated ones are worth, at a rate for each. */
double fm_copula_worth(double correlation, double count, double rate);

/* The rate of a search in which each pair is accepted at `pair_rate`, and the inverse of that. */
double fm_copula_search_rate(fm_copula copula, const fm_census *census, double pair_rate);
double fm_copula_pair_rate(fm_copula copula, const fm_census *census, double search_rate);

#endif
