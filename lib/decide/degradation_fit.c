/*
 * The directions are the leading eigenvectors of
 *
 *     D'D / rows of D  -  C'C / rows of C
 *
 * for degraded templates D and ordinary ones C, both about the mean of C. Subtracting C cancels the
 * directions in which people differ. Templates may be long, so the matrix is formed within the
 * leading principal directions of D, which subspace iteration finds.
 *
 * For a network, the one direction is Fisher's: (C'C / rows of C + a ridge)^-1 mean(D).
 */
#include "decide/degradation.h"

#include "core/sort.h"
#include "kernels/dense.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PRINCIPAL = 320,
    ITERATIONS = 2,
    VALUES_PER_DIRECTION = 4 /* Most of a short template must be left for identity. */
};

enum { LONGEST_DISCRIMINATED = 2048 };

/* Along Fisher's direction: what is usual, in deviations; and the scale, per threshold. */
static const float USUAL_DEVIATIONS = 3.5F, ENERGY_PER_THRESHOLD = 0.01F, RIDGE = 0.02F;

static void add_mean(const fm_table *table, float *mean)
{
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < table->columns; i++)
            mean[i] += ((const float *)table->rows[row])[i] / (float)table->row_count;
}

static void subtract_from_rows(const float *mean, fm_matrix matrix)
{
    for (size_t row = 0; row < matrix.rows; row++)
        for (size_t i = 0; i < matrix.columns; i++)
            fm_row(matrix, row)[i] -= mean[i];
}

/* The model's distance for each unit of squared Euclidean distance. */
static float distance_scale(const fm_table *ordinary, fm_measure measure)
{
    double own = 0, euclidean = 0;
    for (size_t row = 0; row < ordinary->row_count; row++) {
        const float *first = ordinary->rows[row];
        const float *second = ordinary->rows[ordinary->row_count - 1 - row];
        own += measure.between(measure.context, first, second);
        euclidean += fm_dense()->squared_distance(first, second, ordinary->columns);
    }
    return euclidean > 0 ? (float)(own / euclidean) : 1;
}

/* `scores` receives the rows' coordinates in `principal`. */
static fm_status_t find_principal(fm_matrix rows, fm_matrix principal, fm_matrix scores)
{
    memcpy(principal.values, rows.values, principal.rows * principal.columns * sizeof(float));
    for (int step = 0; step <= ITERATIONS; step++) {
        if (step > 0)
            fm_multiply(1, scores, FM_TRANSPOSED, rows, FM_PLAIN, 0, principal);
        FM_TRY(fm_orthonormalize(principal));
        fm_multiply(1, rows, FM_PLAIN, principal, FM_TRANSPOSED, 0, scores);
    }
    return FM_OK;
}

/* Both are centred. It drops the directions in which the degraded have no more energy. */
static fm_status_t find_directions(fm_matrix degraded, fm_matrix ordinary, float scale,
                                   fm_arena *scratch, fm_matrix *directions)
{
    const size_t size = FM_MIN(FM_MIN(degraded.rows, degraded.columns), MOST_PRINCIPAL);
    const fm_matrix principal = fm_matrix_new(scratch, size, degraded.columns);
    const fm_matrix degraded_scores = fm_matrix_new(scratch, degraded.rows, size);
    const fm_matrix ordinary_scores = fm_matrix_new(scratch, ordinary.rows, size);
    const fm_matrix difference = fm_matrix_new(scratch, size, size);
    const fm_matrix vectors = fm_matrix_new(scratch, directions->rows, size);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(find_principal(degraded, principal, degraded_scores));
    fm_multiply(1, ordinary, FM_PLAIN, principal, FM_TRANSPOSED, 0, ordinary_scores);
    fm_multiply_self(1 / (float)degraded.rows, degraded_scores, FM_TRANSPOSED, 0, difference);
    fm_multiply_self(-1 / (float)ordinary.rows, ordinary_scores, FM_TRANSPOSED, 1, difference);
    float values[MOST_PRINCIPAL];
    FM_TRY(fm_eigen(difference, values, vectors));
    fm_multiply(sqrtf(scale), vectors, FM_PLAIN, principal, FM_PLAIN, 0, *directions);
    while (directions->rows > 0 && !(values[directions->rows - 1] > 0))
        directions->rows--;
    return FM_OK;
}

fm_status_t fm_degradation_usual(const fm_degradation *model, const fm_table *ordinary,
                                 double share, float *usual)
{
    float *energies = fm_alloc(ordinary->row_count, sizeof *energies);
    if (!energies)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < ordinary->row_count; row++) {
        const fm_coordinates h = fm_degradation_of(model, ordinary->rows[row]);
        energies[row] = fm_coordinates_energy(&h);
    }
    *usual = fm_quantile(energies, ordinary->row_count, share);
    free(energies);
    return FM_OK;
}

static fm_status_t centre_on(fm_degradation *model, const fm_table *ordinary)
{
    model->centre = (fm_coordinates){{0}};
    model->centre =
        fm_degradation_of_mean(model, (const float *const *)ordinary->rows, ordinary->row_count);
    return fm_degradation_usual(model, ordinary, FM_ORDINARY_SHARE, &model->usual);
}

/* Subtracts the mean of the ordinary from the degraded, and from a copy of the ordinary. */
static fm_status_t centre_both(fm_matrix degraded, const fm_table *ordinary, fm_arena *scratch,
                               fm_matrix *centred)
{
    *centred = fm_matrix_new(scratch, ordinary->row_count, ordinary->columns);
    float *mean = FM_NEW(scratch, float, ordinary->columns);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_table_gather(ordinary, NULL, 0, *centred);
    add_mean(ordinary, mean);
    subtract_from_rows(mean, *centred);
    subtract_from_rows(mean, degraded);
    return FM_OK;
}

static fm_status_t fit(fm_matrix degraded, const fm_table *ordinary, fm_measure measure,
                       fm_arena *scratch, fm_degradation *model)
{
    fm_matrix centred;
    FM_TRY(centre_both(degraded, ordinary, scratch, &centred));
    FM_TRY(find_directions(degraded, centred, distance_scale(ordinary, measure), scratch,
                           &model->directions));
    return centre_on(model, ordinary);
}

fm_status_t fm_degradation_fit(fm_matrix degraded, const fm_table *ordinary, fm_measure measure,
                               fm_arena *arena, fm_degradation **made)
{
    *made = NULL;
    const size_t most = FM_MIN(degraded.columns / VALUES_PER_DIRECTION, degraded.rows);
    if (most == 0 || ordinary->row_count == 0)
        return FM_OK;
    fm_degradation *model = FM_NEW(arena, fm_degradation, 1);
    const fm_matrix directions =
        fm_matrix_new(arena, FM_MIN(most, FM_MOST_DIRECTIONS), degraded.columns);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    model->directions = directions;
    fm_arena scratch = {0};
    const fm_status_t status = fit(degraded, ordinary, measure, &scratch, model);
    fm_arena_free(&scratch);
    if (status == FM_OK && model->usual > 0)
        *made = model;
    return status;
}

/* Both are centred. The result has a deviation of 1 among the ordinary, or is 0. */
static fm_status_t discriminate(fm_matrix degraded, fm_matrix ordinary, fm_arena *scratch,
                                fm_matrix direction)
{
    const size_t length = ordinary.columns;
    const fm_matrix covariance = fm_matrix_new(scratch, length, length);
    const fm_matrix values = fm_matrix_new(scratch, 1, ordinary.rows);
    const fm_table rows = fm_table_of(degraded, scratch);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    add_mean(&rows, direction.values);
    fm_multiply_self(1 / (float)ordinary.rows, ordinary, FM_TRANSPOSED, 0, covariance);
    /* The fewer samples there are for each dimension, the larger the ridge must be. */
    const float energy = fm_dense()->dot(ordinary.values, ordinary.values, ordinary.rows * length) /
                         (float)ordinary.rows;
    const float ridge = energy * (RIDGE / (float)length + 1 / (float)ordinary.rows);
    for (size_t i = 0; i < length; i++)
        fm_row(covariance, i)[i] += isnormal(ridge) ? ridge : 1;
    FM_TRY(fm_solve(covariance, direction));
    fm_multiply(1, direction, FM_PLAIN, ordinary, FM_TRANSPOSED, 0, values);
    const float variance =
        fm_dense()->dot(values.values, values.values, ordinary.rows) / (float)ordinary.rows;
    for (size_t i = 0; i < length; i++)
        direction.values[i] *= isnormal(variance) ? 1 / sqrtf(variance) : 0;
    return FM_OK;
}

static fm_status_t fit_direction(fm_matrix degraded, const fm_table *ordinary, float unit,
                                 fm_arena *scratch, fm_degradation *model)
{
    fm_matrix centred;
    FM_TRY(centre_both(degraded, ordinary, scratch, &centred));
    if (degraded.columns <= LONGEST_DISCRIMINATED)
        FM_TRY(discriminate(degraded, centred, scratch, model->directions));
    for (size_t i = 0; i < degraded.columns; i++)
        model->directions.values[i] *= sqrtf(unit);
    FM_TRY(centre_on(model, ordinary));
    model->usual = USUAL_DEVIATIONS * USUAL_DEVIATIONS * unit;
    return FM_OK;
}

fm_status_t fm_degradation_fit_network(fm_matrix degraded, const fm_table *ordinary,
                                       double threshold, fm_arena *arena, fm_degradation **made)
{
    *made = NULL;
    if (degraded.rows == 0 || ordinary->row_count == 0 || !(threshold > 0))
        return FM_OK;
    fm_degradation *model = FM_NEW(arena, fm_degradation, 1);
    const fm_matrix direction = fm_matrix_new(arena, 1, degraded.columns);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    model->directions = direction;
    fm_arena scratch = {0};
    const fm_status_t status =
        fit_direction(degraded, ordinary, ENERGY_PER_THRESHOLD * (float)threshold, &scratch, model);
    fm_arena_free(&scratch);
    *made = status == FM_OK ? model : NULL;
    return status;
}

/* The usual energy is never lowered, because a few photos from one sitting understate it. */
fm_status_t fm_degradation_recentre(const fm_degradation *model, const fm_table *ordinary,
                                    fm_arena *arena, const fm_degradation **made)
{
    fm_degradation *copy = fm_arena_copy(arena, model, 1, sizeof *model);
    if (!copy)
        return FM_ERROR_MEMORY;
    FM_TRY(centre_on(copy, ordinary));
    copy->usual = fmaxf(copy->usual, model->usual);
    *made = copy;
    return FM_OK;
}
