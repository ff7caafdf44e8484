/* For a build without training. Since the start fails, the products are never reached. */
#include "core/blas.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

fm_status_t fm_blas_start(void)
{
    return FM_FAIL(FM_ERROR_UNSUPPORTED,
                   "this build cannot train: it was made with "
                   "-Dtraining=false. Use a full one, and copy the file here");
}

void fm_multiply(float scale, fm_matrix a, fm_transpose a_form, fm_matrix b, fm_transpose b_form,
                 float keep, fm_matrix c)
{
}

void fm_multiply_self(float scale, fm_matrix a, fm_transpose form, float keep, fm_matrix c)
{
}

fm_status_t fm_eigen(fm_matrix symmetric, float *values, fm_matrix vectors)
{
    return fm_blas_start();
}

fm_status_t fm_eigen_relative(fm_matrix symmetric, fm_matrix positive, float *values,
                              fm_matrix vectors)
{
    return fm_blas_start();
}

fm_status_t fm_orthonormalize(fm_matrix rows)
{
    return fm_blas_start();
}

fm_status_t fm_solve(fm_matrix positive, fm_matrix sides)
{
    return fm_blas_start();
}
/* NOLINTEND(misc-unused-parameters) */
