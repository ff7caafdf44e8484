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
 * A pretrained network has learned to ignore such harm. A face that it cannot read drifts towards
 * a few common ones instead, along the very directions that tell people apart. So its subspace is
 * one direction, with a `usual` that only walls and noise exceed, and it keeps the centres of
 * clusters of degraded faces. With crowding() of crowding.h, about those centres:
 *
 *     clustered(x1, x2)  CLUSTER_GAIN (crowding(x1) + crowding(x2)) / 2
 */
#ifndef FM_DECIDE_DEGRADATION_H
#define FM_DECIDE_DEGRADATION_H

#include "core/container.h"
#include "decide/crowding.h"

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
    fm_crowding *clusters; /* or NULL */
} fm_degradation;

fm_coordinates fm_degradation_of(const fm_degradation *model, const float *face_template);

/* Those of the mean of one or more templates. */
fm_coordinates fm_degradation_of_mean(const fm_degradation *model, const float *const *templates,
                                      size_t count);

float fm_coordinates_energy(const fm_coordinates *h);

/* shared() above. */
double fm_degradation_shared(const fm_coordinates *first, const fm_coordinates *second,
                             double usual);

/* clustered() above, from the two crowdings. */
double fm_degradation_clustered(double first, double second);

/* From 1 down: 0.8 at the usual energy, and 0.5 at twice that; and less near a cluster. */
double fm_degradation_quality(const fm_degradation *model, fm_measure measure,
                              const float *face_template);

/*
 * Finds the subspace, and takes `usual` from `ordinary`. It destroys `degraded`. Where the two do
 * not differ, `*made` is NULL.
 */
fm_status_t fm_degradation_fit(fm_matrix degraded, const fm_table *ordinary, fm_measure measure,
                               fm_arena *arena, fm_degradation **made);

/*
 * The same for a network's templates, from copies of about this many `people`. `threshold` is the
 * calibration's usual one. The clusters' level is left to the caller.
 */
fm_status_t fm_degradation_fit_network(fm_matrix degraded, size_t people, const fm_table *ordinary,
                                       fm_measure measure, double threshold, fm_arena *arena,
                                       fm_degradation **made);

/* The level of the clusters: half of these templates come that near to them. */
fm_status_t fm_degradation_level(const fm_degradation *model, fm_measure measure,
                                 const fm_table *ordinary, float *level);

/* The energy that seven in ten of these templates stay below. */
fm_status_t fm_degradation_usual(const fm_degradation *model, const fm_table *ordinary,
                                 float *usual);

/* A copy for which these templates are the ordinary ones. */
fm_status_t fm_degradation_recentre(const fm_degradation *model, const fm_table *ordinary,
                                    fm_measure measure, fm_arena *arena,
                                    const fm_degradation **made);

/* For templates of `length` values. NULL where the reader fails. */
void fm_degradation_write(const fm_degradation *model, fm_writer *writer);
const fm_degradation *fm_degradation_read(fm_reader *reader, size_t length, fm_arena *arena);

#endif
