/*
 * Blur, darkness, glare and covers push every template the same few ways, so that strangers who are
 * degraded alike come near each other. A model knows those ways as a subspace. With h for a
 * template's coordinates in it, about the mean of ordinary faces:
 *
 *     energy             |h|^2. At least seven ordinary faces in ten have less than `usual`.
 *     excess(h)          sqrt(max(0, 1 - usual / |h|^2)), which leaves h its energy beyond that
 *     shared(h1, h2)     2 GAIN excess(h1) excess(h2) max(0, h1 . h2)
 *
 * 2 h1 . h2 is what a squared distance loses in the subspace. The gain stands for the part of a
 * degradation that lies outside it.
 *
 * A pretrained network has learned to ignore such harm. A face that it cannot read drifts along the
 * very directions that tell people apart, which is left to the reference set (reference.h). So its
 * subspace is one direction, with a `usual` that only walls and noise exceed.
 */
#ifndef FM_DECIDE_DEGRADATION_H
#define FM_DECIDE_DEGRADATION_H

#include "core/container.h"
#include "decide/calibration.h"

enum { FM_MOST_DIRECTIONS = 48 };

/* Those beyond the subspace's directions are 0. */
typedef struct {
    float values[FM_MOST_DIRECTIONS];
} fm_coordinates;

/* Never changes once made. */
typedef struct {
    fm_matrix directions; /* orthogonal rows, scaled so that |h|^2 is in units of the distance */
    fm_coordinates centre;
    float usual;
} fm_degradation;

fm_coordinates fm_degradation_of(const fm_degradation *model, const float *face_template);

/* Those of the mean of one or more templates. */
fm_coordinates fm_degradation_of_mean(const fm_degradation *model, const float *const *templates,
                                      size_t count);

float fm_coordinates_energy(const fm_coordinates *h);

/* shared() above. */
double fm_degradation_shared(const fm_coordinates *first, const fm_coordinates *second,
                             double usual);

/* From 1 down: 0.8 at the usual energy, and 0.5 at twice that. */
double fm_degradation_quality(const fm_degradation *model, const float *face_template);

/* Below this quality, a template says little of its person. */
#define FM_POOR_TEMPLATE 0.55

/*
 * Finds the subspace, and takes `usual` from `ordinary`. It destroys `degraded`. Where the two do
 * not differ, `*made` is NULL.
 */
fm_status_t fm_degradation_fit(fm_matrix degraded, const fm_table *ordinary, fm_measure measure,
                               fm_arena *arena, fm_degradation **made);

/* The same for a network's templates. `threshold` is the calibration's for the default rate. */
fm_status_t fm_degradation_fit_network(fm_matrix degraded, const fm_table *ordinary,
                                       double threshold, fm_arena *arena, fm_degradation **made);

#define FM_ORDINARY_SHARE 0.7

/* The energy that this share of the ordinary templates stay within. */
fm_status_t fm_degradation_usual(const fm_degradation *model, const fm_table *ordinary,
                                 double share, float *usual);

/* A copy for which these templates are the ordinary ones. It borrows the model's directions. */
fm_status_t fm_degradation_recentre(const fm_degradation *model, const fm_table *ordinary,
                                    fm_arena *arena, const fm_degradation **made);

/* For templates of `length` values. NULL where the reader fails. */
void fm_degradation_write(const fm_degradation *model, fm_writer *writer);
const fm_degradation *fm_degradation_read(fm_reader *reader, size_t length, fm_arena *arena);

#endif
