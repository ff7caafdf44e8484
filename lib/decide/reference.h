/*
 * Adaptive symmetric score normalisation (AS-norm), against a reference set of strangers.
 *
 * For a face x, m(x) and s(x) are the mean and the deviation of its distances to the nearest
 * references. A face in a crowded region has a small m, and so needs a nearer match. With m0 and s0
 * for their medians among the references themselves, two faces at the distance d have the score
 *
 *     m0 + (w(a) (d - m(a)) + w(b) (d - m(b))) / 2,     w(x) = sqrt(s0 / s(x))
 *
 * That departs from the usual z-score in two ways. It is in units of the distance, and equals the
 * distance for two typical faces. And s counts only by its root, since it is a noisy estimate.
 */
#ifndef FM_DECIDE_REFERENCE_H
#define FM_DECIDE_REFERENCE_H

#include "core/container.h"
#include "decide/calibration.h"

enum { FM_LONGEST_REFERENCE = 4096, FM_MOST_REFERENCES = 8192 };

/* Never changes once made, so threads share it. */
typedef struct fm_reference fm_reference;

/* One face's side of the score above: slope x d + offset. */
typedef struct {
    float slope, offset;
} fm_normalizer;

static inline double fm_score(fm_normalizer first, fm_normalizer second, double distance)
{
    return ((first.slope + second.slope) * distance + (first.offset + second.offset)) / 2;
}

/* The inverse of that. */
static inline double fm_distance_at_score(fm_normalizer first, fm_normalizer second, double score)
{
    return (2 * score - (first.offset + second.offset)) / (first.slope + second.slope);
}

/* Without a reference set, the score is the distance. Recent answers are cached. */
fm_normalizer fm_normalizer_of(const fm_reference *reference, const float *face_template);

/*
 * Makes a set of templates that are compared by squared Euclidean distance, within the limits
 * above. The first `people` rows are of different people, and the others are degraded copies of
 * them. `normalizers` receives those of the first rows, each without the row itself.
 */
fm_status_t fm_reference_make(fm_matrix templates, size_t people, bool is_public, fm_arena *arena,
                              fm_normalizer *normalizers, const fm_reference **reference);

/* Its templates, as far as their bytes tell them. Check the arena afterwards. */
fm_matrix fm_reference_rows(const fm_reference *reference, fm_arena *arena);

/*
 * A set of the same faces, with these new values. Beyond an `offset` of 0 they stand for the end of
 * a longer template only, and then w is 1, since s tells nothing of the rest of the distance.
 */
fm_status_t fm_reference_remake(const fm_reference *earlier, fm_matrix values, size_t offset,
                                fm_arena *arena, const fm_reference **reference);

size_t fm_reference_offset(const fm_reference *reference);

/* The number of people in it; 0 for NULL. */
size_t fm_reference_people(const fm_reference *reference);

/* Whether it holds only templates of a published face set; true for NULL. */
bool fm_reference_is_public(const fm_reference *reference);

/* Fits a calibration to the scores of labelled templates, as fm_calibration_fit_quietly() does. */
fm_status_t fm_calibrate_scores(const fm_dataset *people, const fm_normalizer *normalizers,
                                const fm_calibration *earlier, fm_progress progress,
                                fm_arena *arena, const fm_calibration **calibration);

/* For that span of the templates. NULL where the reader fails. */
void fm_reference_write(const fm_reference *reference, fm_writer *writer);
const fm_reference *fm_reference_read(fm_reader *reader, fm_span span, fm_arena *arena);

#endif
