/**
 * @file
 * Measures of accuracy, from the distances of any metric.
 *
 * A pair is accepted when its distance is at or below the threshold.
 *
 * Threads: share it freely.
 */
#ifndef FACEMETRIC_SCORES_H
#define FACEMETRIC_SCORES_H

#include <facemetric/status.h>

FM_BEGIN_DECLS

/** A receiver operating characteristic: true accepts against false accepts. */
typedef struct fm_roc fm_roc_t;

/**
 * Builds the curve.
 *
 * @param distances One for each pair; infinity for a pair that is never accepted; no NaN.
 * @param same      For each pair, 1 if it shows one person and 0 if two; else FM_ERROR_ARGUMENT.
 * @param count     The number of pairs. Without both kinds it is FM_ERROR_DATA.
 * @param roc       Receives the handle.
 */
FM_API fm_status_t fm_roc_create(const double *distances, const uint8_t *same, size_t count,
                                 fm_roc_t **roc);

/** Frees the curve. */
FM_API void fm_roc_destroy(fm_roc_t *roc);

/** The number of points on the curve: one for each distinct finite distance. */
FM_API size_t fm_roc_count(const fm_roc_t *roc);

/** Gives a point of the curve, by rising threshold. Each output is optional. */
FM_API fm_status_t fm_roc_point(const fm_roc_t *roc, size_t index, double *threshold,
                                double *false_accept_rate, double *true_accept_rate);

/** The area under the curve, with ties counting half. */
FM_API double fm_roc_auc(const fm_roc_t *roc);

/** The equal error rate, interpolated between the two nearest thresholds. */
FM_API double fm_roc_eer(const fm_roc_t *roc);

/** The share of same-person pairs accepted where at most `rate` of the others are. */
FM_API double fm_roc_true_accept_rate(const fm_roc_t *roc, double rate);

/** The mean of the true-accept and the true-reject rate at a threshold: accuracy at even odds. */
FM_API double fm_roc_balanced_accuracy(const fm_roc_t *roc, double threshold);

/**
 * Writes the cumulative match characteristic: `curve[k]` is the share of probes whose own person
 * is among the k + 1 nearest. Ties count against the probe.
 *
 * @param distances `probes` rows of `people` distances; no NaN. Infinity never matches.
 * @param truth     For each probe, its own person's column.
 * @param probes    1 or more.
 * @param people    1 or more.
 * @param curve     Receives `people` values.
 * @param capacity  The room in `curve`.
 */
FM_API fm_status_t fm_cmc(const double *distances, const size_t *truth, size_t probes,
                          size_t people, double *curve, size_t capacity);

FM_END_DECLS

#endif
