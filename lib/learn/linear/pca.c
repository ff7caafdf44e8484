/*
 * For centred data X of n rows and d columns, the principal directions are the leading eigenvectors
 * of X'X. Where n < d they come from those of XX' instead: an eigenvector u with the eigenvalue e
 * gives the direction X'u / sqrt(e).
 *
 * A small problem is solved exactly. A large one is solved by subspace iteration (Halko, Martinsson
 * and Tropp, 2011): a random basis, a little wider than asked for, is multiplied by the scatter
 * matrix and orthonormalised a few times, and the eigenproblem is then solved within its span.
 */
#include "learn/linear/pca.h"

#include <math.h>
#include <string.h>

enum {
    EXTRA_DIRECTIONS = 16,
    ALWAYS_EXACT = 256,  /* dimensions up to which LAPACK is as quick as iterating */
    EXACT_RATIO = 3,     /* or up to this many times the basis */
    EXPLICIT_RATIO = 20, /* up to this many, forming the scatter costs less than passes over X */
    EXPLICIT_PASSES = 6,
    IMPLICIT_PASSES = 4
};

/* Eigenvalues below this share of the first are rounding errors. */
static const float RANK_TOLERANCE = 1e-6F;

/* The scatter matrix op(X) op(X)', either formed or applied through X. */
typedef struct {
    fm_matrix data;
    fm_transpose form;
    size_t order;
    fm_matrix formed;
} scatter;

void fm_centre_columns(fm_matrix data, float *mean)
{
    /* A running mean: a float sum of many rows would lose the later ones. */
    memset(mean, 0, data.columns * sizeof *mean);
    for (size_t row = 0; row < data.rows; row++) {
        const float *values = fm_row(data, row);
        const float share = 1 / (float)(row + 1);
        for (size_t column = 0; column < data.columns; column++)
            mean[column] += (values[column] - mean[column]) * share;
    }
    for (size_t row = 0; row < data.rows; row++) {
        float *values = fm_row(data, row);
        for (size_t column = 0; column < data.columns; column++)
            values[column] -= mean[column];
    }
}

/* image = basis x scatter. `between` holds the product with one factor. */
static void apply(const scatter *matrix, fm_matrix basis, fm_matrix between, fm_matrix image)
{
    if (matrix->formed.values) {
        fm_multiply(1, basis, FM_PLAIN, matrix->formed, FM_PLAIN, 0, image);
        return;
    }
    const fm_transpose other = matrix->form == FM_PLAIN ? FM_TRANSPOSED : FM_PLAIN;
    fm_multiply(1, basis, FM_PLAIN, matrix->data, matrix->form, 0, between);
    fm_multiply(1, between, FM_PLAIN, matrix->data, other, 0, image);
}

static fm_status_t iterate(const scatter *matrix, fm_random *random, fm_progress progress,
                           fm_arena *scratch, float *values, fm_matrix vectors)
{
    const size_t width = vectors.rows + EXTRA_DIRECTIONS;
    const size_t longer_side = FM_MAX(matrix->data.rows, matrix->data.columns);
    fm_matrix basis = fm_matrix_new(scratch, width, matrix->order);
    fm_matrix image = fm_matrix_new(scratch, width, matrix->order);
    const fm_matrix between =
        fm_matrix_new(scratch, matrix->formed.values ? 0 : width, longer_side);
    const fm_matrix small = fm_matrix_new(scratch, width, width);
    const fm_matrix rotation = fm_matrix_new(scratch, vectors.rows, width);
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    fm_random_normal(random, 1, image.values, width * matrix->order);
    const int passes = matrix->formed.values ? EXPLICIT_PASSES : IMPLICIT_PASSES;
    for (int pass = 0; pass < passes; pass++) {
        const fm_matrix spare = basis;
        basis = image;
        image = spare;
        FM_TRY(fm_orthonormalize(basis));
        FM_TRY(fm_progress_report(progress, (double)pass / passes));
        apply(matrix, basis, between, image);
    }
    fm_multiply(1, basis, FM_PLAIN, image, FM_TRANSPOSED, 0, small);
    FM_TRY(fm_eigen(small, values, rotation));
    fm_multiply(1, rotation, FM_PLAIN, basis, FM_PLAIN, 0, vectors);
    return FM_OK;
}

static fm_status_t leading_eigenvectors(scatter *matrix, fm_random *random, fm_progress progress,
                                        fm_arena *scratch, float *values, fm_matrix vectors)
{
    const size_t width = vectors.rows + EXTRA_DIRECTIONS;
    const bool exact = matrix->order <= FM_MAX(ALWAYS_EXACT, EXACT_RATIO * width);
    if (exact || matrix->order <= EXPLICIT_RATIO * width) {
        matrix->formed = fm_matrix_new(scratch, matrix->order, matrix->order);
        if (scratch->failed)
            return FM_ERROR_MEMORY;
        fm_multiply_self(1, matrix->data, matrix->form, 0, matrix->formed);
    }
    FM_TRY(fm_progress_report(progress, 0));
    return exact ? fm_eigen(matrix->formed, values, vectors)
                 : iterate(matrix, random, progress, scratch, values, vectors);
}

static fm_status_t find_directions(fm_matrix data, fm_random *random, fm_progress progress,
                                   fm_arena *scratch, fm_pca *pca)
{
    const bool wide = data.rows < data.columns;
    scatter matrix = {data, wide ? FM_PLAIN : FM_TRANSPOSED, FM_MIN(data.rows, data.columns)};
    const fm_matrix vectors =
        wide ? fm_matrix_new(scratch, pca->directions.rows, data.rows) : pca->directions;
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    float *values = pca->variances;
    FM_TRY(leading_eigenvectors(&matrix, random, progress, scratch, values, vectors));
    if (wide)
        fm_multiply(1, vectors, FM_PLAIN, data, FM_PLAIN, 0, pca->directions);

    size_t rank = 0;
    while (rank < vectors.rows && values[rank] > FM_MAX(RANK_TOLERANCE * values[0], 1e-30F))
        rank++;
    for (size_t k = 0; k < rank; k++) {
        float *direction = fm_row(pca->directions, k);
        for (size_t column = 0; wide && column < data.columns; column++)
            direction[column] /= sqrtf(values[k]);
        values[k] /= (float)data.rows;
    }
    pca->directions.rows = FM_MAX(rank, 1);
    if (rank == 0) {
        memset(pca->directions.values, 0, data.columns * sizeof(float));
        pca->directions.values[0] = 1;
        values[0] = 1;
    }
    return FM_OK;
}

fm_status_t fm_pca_fit(fm_matrix data, size_t dimensions, fm_random *random, fm_progress progress,
                       fm_arena *arena, fm_pca *pca)
{
    dimensions = FM_MIN(dimensions, FM_MIN(data.rows, data.columns));
    pca->mean = FM_NEW(arena, float, data.columns);
    pca->directions = fm_matrix_new(arena, dimensions, data.columns);
    pca->variances = FM_NEW(arena, float, dimensions);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    fm_centre_columns(data, pca->mean);

    fm_arena scratch = {0};
    const fm_status_t status = find_directions(data, random, progress, &scratch, pca);
    fm_arena_free(&scratch);
    return status;
}
