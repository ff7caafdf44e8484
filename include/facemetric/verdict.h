/**
 * @file
 * The decision on a pair of templates, from fm_model_verify_templates() or fm_matches_verdict().
 *
 * A threshold starts at the calibration's for the requested rate. It is then lowered for whatever,
 * other than being one person, brings the two faces together; it is never raised. The *basis* says
 * what went into it, in these words, to which later releases may add:
 *
 * | Word          | The threshold                                                            |
 * |---------------|--------------------------------------------------------------------------|
 * | `calibration` | starts from measured false-accept rates                                  |
 * | `guess`       | starts from a guess: the default rate, where nobody was held back        |
 * | `quality`     | was lowered, since both faces are degraded alike: blurred, dark, covered |
 * | `gallery`     | allows for how alike the gallery's own people look (searches only)       |
 * | `rival`       | was lowered, since another face of the photo fits that person better     |
 *
 * A rate of 1 accepts everybody, and has no basis. The option `threshold.rule=fixed` leaves out
 * `quality` and `gallery`: the threshold and the probability are then the calibration's alone.
 *
 * Threads: share it freely.
 */
#ifndef FACEMETRIC_VERDICT_H
#define FACEMETRIC_VERDICT_H

#include <facemetric/status.h>

FM_BEGIN_DECLS

/** The decision on a pair. */
typedef struct fm_verdict fm_verdict_t;

/** Frees a verdict of fm_model_verify_templates(). */
FM_API void fm_verdict_destroy(fm_verdict_t *verdict);

/** 1 if the distance is within the threshold, and otherwise 0; for NULL too. */
FM_API int fm_verdict_same(const fm_verdict_t *verdict);

/** The pair's distance, as fm_model_compare() gives it. */
FM_API double fm_verdict_distance(const fm_verdict_t *verdict);

/** The greatest distance at which this pair would be accepted. */
FM_API double fm_verdict_threshold(const fm_verdict_t *verdict);

/**
 * As fm_model_probability(), with the same evidence as the threshold. It is below 0.5 where faces
 * that are degraded alike were not accepted. NaN without calibration.
 */
FM_API double fm_verdict_probability(const fm_verdict_t *verdict);

/** A word of the threshold's basis, counted from 0; NULL after the last one. It is static. */
FM_API const char *fm_verdict_basis(const fm_verdict_t *verdict, size_t index);

FM_END_DECLS

#endif
