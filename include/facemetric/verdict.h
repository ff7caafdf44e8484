/**
 * @file
 * The decision on a pair of templates, from a verification or from fm_matches_verdict().
 *
 * It has one of three results: the *same* person, *different* people, or else *inconclusive*. An
 * inconclusive pair is too far apart to be accepted at the requested rate, yet too near, or by the
 * model's knowledge of degradation too poorly pictured, to be called two people. Try a better
 * picture. In a search, act on fm_matches_identity() alone.
 *
 * Each pair has its own threshold, which allows for whatever, other than being one person, brings
 * the two faces together. The *basis* says what went into it, in these words, to which later
 * releases may add:
 *
 * | Word          | The threshold                                                            |
 * |---------------|--------------------------------------------------------------------------|
 * | `calibration` | starts from measured false-accept rates                                  |
 * | `gallery`     | allows for how alike the gallery's own people look (searches only)       |
 * | `quality`     | was lowered, since both faces are degraded alike: blurred, dark, covered |
 * | `rival`       | was lowered, since another face of the photo fits that person better     |
 * | `reference`   | allows for how near the model's reference strangers are to each face     |
 * | `liveness`    | was lowered below the distance, since the face was not shown to be live  |
 *
 * A rate of 1 accepts everybody, and has no basis. The option `threshold.rule=fixed` leaves out
 * `gallery`, `quality` and `reference`: the threshold is then the same for all faces, and holds the
 * rate only for pictures like those of the calibration.
 *
 * Threads: share it freely.
 */
#ifndef FACEMETRIC_VERDICT_H
#define FACEMETRIC_VERDICT_H

#include <facemetric/status.h>

FM_BEGIN_DECLS

/** The decision on a pair. */
typedef struct fm_verdict fm_verdict_t;

/** Frees a verdict of fm_model_verify_images() or fm_model_verify_templates(). */
FM_API void fm_verdict_destroy(fm_verdict_t *verdict);

/** 1 if the distance is within the threshold, and otherwise 0; for NULL too. */
FM_API int fm_verdict_same(const fm_verdict_t *verdict);

/**
 * 1 if the evidence shows two people, and otherwise 0; for NULL too. Never accept a pair because
 * this is 0: use fm_verdict_same(). The false-accept rate says nothing of how often one person is
 * called different, and a later release may draw that line elsewhere.
 */
FM_API int fm_verdict_different(const fm_verdict_t *verdict);

/** The pair's distance, as fm_model_compare() gives it. */
FM_API double fm_verdict_distance(const fm_verdict_t *verdict);

/** The greatest distance at which this pair would be accepted. */
FM_API double fm_verdict_threshold(const fm_verdict_t *verdict);

/**
 * As fm_model_probability(), with the same evidence as the threshold. It is below 0.5 where faces
 * that are degraded alike were not accepted. It is NaN wherever fm_model_probability() is.
 */
FM_API double fm_verdict_probability(const fm_verdict_t *verdict);

/** A word of the threshold's basis, counted from 0; NULL after the last one. It is static. */
FM_API const char *fm_verdict_basis(const fm_verdict_t *verdict, size_t index);

FM_END_DECLS

#endif
