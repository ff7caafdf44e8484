/*
 * BLAS and LAPACK on row-major floats, for training. Their results vary in the last bits with the
 * number of threads and the shape of the call, so templates are made by kernels/dense.h instead.
 */
#ifndef FM_CORE_BLAS_H
#define FM_CORE_BLAS_H

#include "core/memory.h"

/* A view, passed by value: element (r, c) is values[r * stride + c]. */
typedef struct {
    float *values;
    size_t rows, columns, stride;
} fm_matrix;

typedef enum { FM_PLAIN, FM_TRANSPOSED } fm_transpose;

static inline fm_matrix fm_matrix_view(float *values, size_t rows, size_t columns)
{
    return (fm_matrix){values, rows, columns, columns};
}

static inline fm_matrix fm_matrix_new(fm_arena *arena, size_t rows, size_t columns)
{
    return fm_matrix_view(FM_NEW_MATRIX(arena, float, rows, columns), rows, columns);
}

static inline float *fm_row(fm_matrix matrix, size_t row)
{
    return matrix.values + row * matrix.stride;
}

static inline fm_matrix fm_matrix_rows(fm_matrix matrix, size_t first, size_t count)
{
    return (fm_matrix){fm_row(matrix, first), count, matrix.columns, matrix.stride};
}

static inline fm_matrix fm_matrix_columns(fm_matrix matrix, size_t first, size_t count)
{
    return (fm_matrix){matrix.values + first, matrix.rows, count, matrix.stride};
}

/* A public call that leads to the others starts with this. Without training it is refused. */
fm_status_t fm_blas_start(void);

/* c = scale op(a) op(b) + keep c. */
void fm_multiply(float scale, fm_matrix a, fm_transpose a_form, fm_matrix b, fm_transpose b_form,
                 float keep, fm_matrix c);

/* c = scale op(a) op(a)' + keep c, at half the cost. Both triangles of c are written. */
void fm_multiply_self(float scale, fm_matrix a, fm_transpose form, float keep, fm_matrix c);

/*
 * The `vectors.rows` largest eigenvalues of a symmetric matrix, falling, and their unit
 * eigenvectors as rows, each signed so that its largest entry is positive. Destroys `symmetric`.
 */
fm_status_t fm_eigen(fm_matrix symmetric, float *values, fm_matrix vectors);

/* As fm_eigen(), for `symmetric` v = e `positive` v with v' `positive` v = 1. Destroys both. */
fm_status_t fm_eigen_relative(fm_matrix symmetric, fm_matrix positive, float *values,
                              fm_matrix vectors);

/* Replaces the rows, no more than the columns, by an orthonormal basis of their span. */
fm_status_t fm_orthonormalize(fm_matrix rows);

/*
 * Replaces each row b of `sides` by the x of `positive` x = b. Destroys `positive`, which is
 * symmetric; FM_ERROR_DATA unless it is positive definite too.
 */
fm_status_t fm_solve(fm_matrix positive, fm_matrix sides);

#endif
