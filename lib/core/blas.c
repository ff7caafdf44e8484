#include "core/blas.h"

#include <cblas.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* OpenBLAS has no LAPACKE everywhere. Fortran passes each string's length after the arguments. */
void ssyevd_(const char *job, const char *triangle, const blasint *order, float *matrix,
             const blasint *stride, float *values, float *work, const blasint *work_size,
             blasint *integer_work, const blasint *integer_work_size, blasint *info,
             size_t job_length, size_t triangle_length);
void ssygvd_(const blasint *problem, const char *job, const char *triangle, const blasint *order,
             float *matrix, const blasint *stride, float *positive, const blasint *positive_stride,
             float *values, float *work, const blasint *work_size, blasint *integer_work,
             const blasint *integer_work_size, blasint *info, size_t job_length,
             size_t triangle_length);
void sgeqrf_(const blasint *length, const blasint *count, float *matrix, const blasint *stride,
             float *factors, float *work, const blasint *work_size, blasint *info);
void sorgqr_(const blasint *length, const blasint *count, const blasint *reflections, float *matrix,
             const blasint *stride, const float *factors, float *work, const blasint *work_size,
             blasint *info);
void sposv_(const char *triangle, const blasint *order, const blasint *side_count, float *matrix,
            const blasint *stride, float *sides, const blasint *side_stride, blasint *info,
            size_t triangle_length);

/* The workspace of ssyevd, 2 n^2 + 6 n + 1, must fit a 32-bit integer. */
enum { LARGEST_EIGENPROBLEM = 32000 };

/*
 * OpenBLAS maps a buffer of this size for each call under way, and keeps it. If the mapping fails,
 * it retries for ever.
 */
static const size_t BUFFER_BYTES = 129 << 20;

static pid_t first_process;
static atomic_bool has_buffer, takes_turns;
static _Atomic pid_t turn; /* held by this process; in a forked child, a parent's counts as free */

__attribute__((constructor)) static void note_process(void)
{
    first_process = getpid();
}

static bool take_turn(void)
{
    if (!takes_turns)
        return false;
    while (atomic_exchange(&turn, getpid()) == getpid())
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    return true;
}

#define IN_TURN(call)                                                                              \
    do {                                                                                           \
        const bool taken = take_turn();                                                            \
        call;                                                                                      \
        if (taken)                                                                                 \
            turn = 0;                                                                              \
    } while (0)

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/*
 * The serial build shares its buffers without a lock, and the OpenMP build waits in a forked child
 * for its parent's threads. Where memory is limited, calls take turns so that one buffer serves.
 */
fm_status_t fm_blas_start(void)
{
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL || is_limited(RLIMIT_AS) ||
        is_limited(RLIMIT_DATA))
        takes_turns = true;
    if (openblas_get_parallel() == OPENBLAS_OPENMP && getpid() != first_process)
        openblas_set_num_threads(1);
    if (has_buffer)
        return FM_OK;
    void *probe =
        mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (probe == MAP_FAILED)
        return FM_FAIL(FM_ERROR_MEMORY, "out of memory: OpenBLAS needs %zu MB of address space",
                       BUFFER_BYTES >> 20);
    munmap(probe, BUFFER_BYTES);
    float one = 1, square = 0;
    fm_multiply_self(1, fm_matrix_view(&one, 1, 1), FM_PLAIN, 0, fm_matrix_view(&square, 1, 1));
    has_buffer = true;
    return FM_OK;
}

static enum CBLAS_TRANSPOSE cblas_form(fm_transpose form)
{
    return form == FM_TRANSPOSED ? CblasTrans : CblasNoTrans;
}

/* BLAS prints a complaint about a stride of 0, even for an empty matrix. */
static blasint stride_of(fm_matrix matrix)
{
    return (blasint)FM_MAX(matrix.stride, 1);
}

void fm_multiply(float scale, fm_matrix a, fm_transpose a_form, fm_matrix b, fm_transpose b_form,
                 float keep, fm_matrix c)
{
    const size_t depth = a_form == FM_TRANSPOSED ? a.rows : a.columns;
    IN_TURN(cblas_sgemm(CblasRowMajor, cblas_form(a_form), cblas_form(b_form), (blasint)c.rows,
                        (blasint)c.columns, (blasint)depth, scale, a.values, stride_of(a), b.values,
                        stride_of(b), keep, c.values, stride_of(c)));
}

void fm_multiply_self(float scale, fm_matrix a, fm_transpose form, float keep, fm_matrix c)
{
    const size_t depth = form == FM_TRANSPOSED ? a.rows : a.columns;
    IN_TURN(cblas_ssyrk(CblasRowMajor, CblasLower, cblas_form(form), (blasint)c.rows,
                        (blasint)depth, scale, a.values, stride_of(a), keep, c.values,
                        stride_of(c)));
    for (size_t row = 0; row < c.rows; row++)
        for (size_t column = 0; column < row; column++)
            fm_row(c, column)[row] = fm_row(c, row)[column];
}

static void copy_with_fixed_sign(const float *vector, size_t length, float *copy)
{
    const float largest = vector[cblas_isamax((blasint)length, vector, 1)];
    for (size_t i = 0; i < length; i++)
        copy[i] = largest < 0 ? -vector[i] : vector[i];
}

static bool is_finite(fm_matrix matrix)
{
    for (size_t row = 0; row < matrix.rows; row++)
        for (size_t column = 0; column < matrix.columns; column++)
            if (!isfinite(fm_row(matrix, row)[column]))
                return false;
    return true;
}

/* `positive` without values stands for the identity. */
fm_status_t fm_eigen_relative(fm_matrix symmetric, fm_matrix positive, float *values,
                              fm_matrix vectors)
{
    const size_t n = symmetric.rows;
    if (n > LARGEST_EIGENPROBLEM)
        return FM_FAIL(FM_ERROR_LIMIT, "%zu dimensions are too many; reduce them first", n);
    if (!is_finite(symmetric) || !is_finite(positive))
        return FM_FAIL(FM_ERROR_DATA, "the values overflow; scale the vectors down");

    const blasint order = (blasint)n, stride = stride_of(symmetric);
    const blasint work_size = 2 * order * order + 70 * order + 1, integer_work_size = 5 * order + 3;
    fm_arena scratch = {0};
    float *rising = FM_NEW(&scratch, float, n);
    float *work = FM_NEW(&scratch, float, (size_t)work_size);
    blasint *integer_work = FM_NEW(&scratch, blasint, (size_t)integer_work_size);
    fm_status_t status = FM_ERROR_MEMORY;
    if (!scratch.failed) {
        const blasint problem = 1, positive_stride = stride_of(positive);
        blasint info = 0;
        if (positive.values)
            IN_TURN(ssygvd_(&problem, "V", "L", &order, symmetric.values, &stride, positive.values,
                            &positive_stride, rising, work, &work_size, integer_work,
                            &integer_work_size, &info, 1, 1));
        else
            IN_TURN(ssyevd_("V", "L", &order, symmetric.values, &stride, rising, work, &work_size,
                            integer_work, &integer_work_size, &info, 1, 1));
        status = info == 0 ? FM_OK : FM_FAIL(FM_ERROR_DATA, "the eigenvalues did not converge");
    }
    for (size_t i = 0; status == FM_OK && i < vectors.rows; i++) {
        values[i] = rising[n - 1 - i];
        copy_with_fixed_sign(fm_row(symmetric, n - 1 - i), n, fm_row(vectors, i));
    }
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_eigen(fm_matrix symmetric, float *values, fm_matrix vectors)
{
    return fm_eigen_relative(symmetric, (fm_matrix){0}, values, vectors);
}

fm_status_t fm_orthonormalize(fm_matrix rows)
{
    enum { PANEL_WIDTH = 64 };
    const blasint length = (blasint)rows.columns, count = (blasint)rows.rows;
    const blasint stride = stride_of(rows), work_size = PANEL_WIDTH * count + 1;
    float *factors = fm_alloc(rows.rows + (size_t)work_size, sizeof *factors);
    if (!factors)
        return FM_ERROR_MEMORY;
    float *work = factors + count;
    blasint info = 0;
    IN_TURN(sgeqrf_(&length, &count, rows.values, &stride, factors, work, &work_size, &info));
    IN_TURN(
        sorgqr_(&length, &count, &count, rows.values, &stride, factors, work, &work_size, &info));
    free(factors);
    return FM_OK;
}

fm_status_t fm_solve(fm_matrix positive, fm_matrix sides)
{
    const blasint order = (blasint)positive.rows, side_count = (blasint)sides.rows;
    const blasint stride = stride_of(positive), side_stride = stride_of(sides);
    blasint info = 0;
    IN_TURN(sposv_("L", &order, &side_count, positive.values, &stride, sides.values, &side_stride,
                   &info, 1));
    return info == 0 ? FM_OK : FM_FAIL(FM_ERROR_DATA, "a system of equations is singular");
}
