/*
 * Some kinds of face are common, and a model tells the people of one kind apart less well. A large
 * gallery shows that by itself. For a small one, a model keeps the centres of the common kinds: the
 * k-means of many people's templates, each the mean of too many to stand for a person.
 *
 *     crowding(x) = max(0, level - the mean distance from x to its two nearest centres)
 *
 * where `level` is such that one ordinary face in five is crowded at all.
 */
#ifndef FM_DECIDE_CROWDING_H
#define FM_DECIDE_CROWDING_H

#include "decide/calibration.h"

/* Never changes once made. */
typedef struct {
    fm_matrix centres;
    float level;
} fm_crowding;

enum { FM_MOST_CENTRES = 256 };

/* The mean distance to the two nearest centres, and crowding() above. */
float fm_crowding_distance(const fm_crowding *model, fm_measure measure,
                           const float *face_template);
double fm_crowding_of(const fm_crowding *model, fm_measure measure, const float *face_template);

/*
 * Up to `wanted` centres of rows that come in no order, each of `fewest` rows or more, and a level
 * of 0. With under two centres, `*made` is NULL.
 */
fm_status_t fm_crowding_cluster(const fm_table *rows, size_t wanted, size_t fewest,
                                fm_measure measure, fm_arena *arena, fm_crowding **made);

/* The distance that this share of the templates is within. There is at least one. */
fm_status_t fm_crowding_quantile(const fm_crowding *model, fm_measure measure,
                                 const fm_table *templates, double share, float *distance);

/* From one template of each labelled person. With fewer than some hundreds, `*made` is NULL. */
fm_status_t fm_crowding_fit(const fm_dataset *templates, fm_measure measure, fm_arena *arena,
                            const fm_crowding **made);

/* For templates of `length` values. NULL where the reader fails. */
void fm_crowding_write(const fm_crowding *model, fm_writer *writer);
fm_crowding *fm_crowding_read(fm_reader *reader, size_t length, fm_arena *arena);

#endif
