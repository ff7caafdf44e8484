/**
 * @file
 * The result of a search: the nearest people, nearest first and ties by label, and the decision.
 * It owns its strings, so it outlives any change to the gallery.
 *
 * Threads: share it freely.
 */
#ifndef FACEMETRIC_MATCHES_H
#define FACEMETRIC_MATCHES_H

#include <facemetric/faces.h>
#include <facemetric/verdict.h>

FM_BEGIN_DECLS

/** A search's result. */
typedef struct fm_matches fm_matches_t;

/** Frees the result. */
FM_API void fm_matches_destroy(fm_matches_t *matches);

/** Who it is: the nearest person if within the threshold, or NULL for "unknown". */
FM_API const char *fm_matches_identity(const fm_matches_t *matches);

/**
 * The greatest distance at which this search would accept the nearest person; infinite for
 * FM_CLOSED_SET, and otherwise 0 for an empty gallery. No other rank has a higher one.
 */
FM_API double fm_matches_threshold(const fm_matches_t *matches);

/**
 * The verdict on the person at a rank. Only the one at rank 0 names somebody, and the others are
 * approximate, with no higher a threshold. It belongs to the result.
 */
FM_API const fm_verdict_t *fm_matches_verdict(const fm_matches_t *matches, size_t rank);

/** The number of people listed, accepted or not. */
FM_API size_t fm_matches_count(const fm_matches_t *matches);

/** The person at a rank, counted from 0. */
FM_API const char *fm_matches_label(const fm_matches_t *matches, size_t rank);

/** The source of that person's nearest template. */
FM_API const char *fm_matches_source(const fm_matches_t *matches, size_t rank);

/** The metadata of the person who was recognised; NULL if they have none, or for "unknown". */
FM_API const char *fm_matches_metadata(const fm_matches_t *matches);

/** The distance to that template. */
FM_API double fm_matches_distance(const fm_matches_t *matches, size_t rank);

/** As fm_verdict_probability(), for the probe and that template. */
FM_API double fm_matches_probability(const fm_matches_t *matches, size_t rank);

/** A warning that the search gave, counted from 0; NULL after the last one. */
FM_API const char *fm_matches_warning(const fm_matches_t *matches, size_t index);

/**
 * The faces that the detector found, of which the first was matched; NULL where no detector ran.
 * They belong to the result.
 */
FM_API const fm_faces_t *fm_matches_faces(const fm_matches_t *matches);

FM_END_DECLS

#endif
