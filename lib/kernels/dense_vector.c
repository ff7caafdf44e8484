#include "kernels/dense.h"
#include "kernels/vector.h"

#include <float.h>
#include <stdbool.h>

/* A tile's sums, 4 x 2, fit the registers with space for the operands. */
enum { TILE_ROWS = 4, TILE_VECTORS = 2, PREFETCH_BYTES = 2048 };

/* Float or int8 weights. `coded` is a constant wherever the functions below are inlined. */
typedef struct {
    const void *values;
    bool coded;
} weight_array;

FM_INLINE f32x8 load_weights(weight_array weights, size_t at, size_t count)
{
    if (!weights.coded)
        return f32x8_load_part((const float *)weights.values + at, count);
    int8_t codes[FM_LANES] = {0};
    const int8_t *first = (const int8_t *)weights.values + at;
    return f32x8_load_i8(count == FM_LANES ? first : memcpy(codes, first, count));
}

typedef struct {
    size_t row, rows, vector, vectors;
} tile;

FM_INLINE void accumulate(weight_array weights, const fm_projection *job, tile at, size_t column,
                          size_t count, f32x8 sums[TILE_ROWS][TILE_VECTORS])
{
    f32x8 inputs[TILE_VECTORS];
    FM_UNROLL
    for (size_t v = 0; v < at.vectors; v++)
        inputs[v] = f32x8_load_part(job->inputs + (at.vector + v) * job->columns + column, count);
    FM_UNROLL
    for (size_t r = 0; r < at.rows; r++) {
        const f32x8 row = load_weights(weights, (at.row + r) * job->columns + column, count);
        FM_UNROLL
        for (size_t v = 0; v < at.vectors; v++)
            sums[r][v] += row * inputs[v];
    }
}

/* Lane 4 v + r is f32x8_sum(sums[r][v]), with the same additions. */
FM_INLINE f32x8 sum_tile(f32x8 sums[TILE_ROWS][TILE_VECTORS])
{
    f32x8 halves[TILE_ROWS], quarters[TILE_ROWS / 2];
    FM_UNROLL
    for (size_t r = 0; r < TILE_ROWS; r++)
        halves[r] = FM_SHUFFLE(sums[r][0], sums[r][1], 0, 1, 2, 3, 8, 9, 10, 11) +
                    FM_SHUFFLE(sums[r][0], sums[r][1], 4, 5, 6, 7, 12, 13, 14, 15);
    FM_UNROLL
    for (size_t r = 0; r < TILE_ROWS; r += 2)
        quarters[r / 2] = FM_SHUFFLE(halves[r], halves[r + 1], 0, 1, 8, 9, 4, 5, 12, 13) +
                          FM_SHUFFLE(halves[r], halves[r + 1], 2, 3, 10, 11, 6, 7, 14, 15);
    return f32x8_add_pairs(quarters[0], quarters[1]);
}

/*
 * Each sum runs along its own row in the same order, whatever the shape of its tile. Short rows
 * side by side defeat the CPU's own prefetching, so the weights after the tile are asked for.
 */
FM_INLINE void project_tile(weight_array weights, const fm_projection *job, tile at)
{
    const size_t size = weights.coded ? sizeof(int8_t) : sizeof(float);
    const size_t ahead = (at.row + at.rows) * job->columns * size + PREFETCH_BYTES;
    f32x8 sums[TILE_ROWS][TILE_VECTORS] = {0};
    size_t column = 0;
    for (; column + FM_LANES <= job->columns; column += FM_LANES) {
        fm_prefetch(weights.values, ahead + column * at.rows * size);
        accumulate(weights, job, at, column, FM_LANES, sums);
    }
    if (column < job->columns)
        accumulate(weights, job, at, column, job->columns - column, sums);
    float totals[TILE_VECTORS][TILE_ROWS];
    f32x8_store(totals[0], sum_tile(sums));
    FM_UNROLL
    for (size_t v = 0; v < at.vectors; v++)
        memcpy(job->outputs + (at.vector + v) * job->output_stride + at.row, totals[v],
               at.rows * sizeof(float));
}

FM_INLINE void project_rows(weight_array weights, const fm_projection *job, size_t row, size_t rows)
{
    size_t vector = 0;
    for (; vector + TILE_VECTORS <= job->count; vector += TILE_VECTORS)
        project_tile(weights, job, (tile){row, rows, vector, TILE_VECTORS});
    if (vector < job->count)
        project_tile(weights, job, (tile){row, rows, vector, 1});
}

FM_INLINE void project_any(weight_array weights, const fm_projection *job)
{
    size_t row = 0;
    for (; row + TILE_ROWS <= job->rows; row += TILE_ROWS)
        project_rows(weights, job, row, TILE_ROWS);
    for (; row < job->rows; row++)
        project_rows(weights, job, row, 1);
}

static void project(const float *weights, const fm_projection *job)
{
    project_any((weight_array){weights, false}, job);
}

static void project_codes(const int8_t *weights, const fm_projection *job)
{
    project_any((weight_array){weights, true}, job);
}

typedef f32x8 (*term_adder)(f32x8 sum, f32x8 a, f32x8 b);

/* Sums a term that is 0 for a = b = 0, in four chains to hide the latency of the addition. */
FM_INLINE float sum_terms(term_adder add, const float *a, const float *b, size_t length)
{
    enum { CHAINS = 4, ROUND = CHAINS * FM_LANES };
    f32x8 sums[CHAINS] = {0};
    size_t i = 0;
    for (; i + ROUND <= length; i += ROUND) {
        FM_UNROLL
        for (size_t chain = 0; chain < CHAINS; chain++) {
            const size_t at = i + chain * FM_LANES;
            sums[chain] = add(sums[chain], f32x8_load(a + at), f32x8_load(b + at));
        }
    }
    for (; i + FM_LANES <= length; i += FM_LANES)
        sums[0] = add(sums[0], f32x8_load(a + i), f32x8_load(b + i));
    if (i < length)
        sums[1] =
            add(sums[1], f32x8_load_part(a + i, length - i), f32x8_load_part(b + i, length - i));
    return f32x8_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static f32x8 add_product(f32x8 sum, f32x8 a, f32x8 b)
{
    return sum + a * b;
}

static f32x8 add_square(f32x8 sum, f32x8 a, f32x8 b)
{
    return sum + (a - b) * (a - b);
}

static f32x8 add_chi_square(f32x8 sum, f32x8 a, f32x8 b)
{
    const f32x8 mass = (f32x8)((i32x8)a & INT32_MAX) + (f32x8)((i32x8)b & INT32_MAX);
    return sum + (a - b) * (a - b) / (mass + FLT_MIN);
}

static float dot(const float *a, const float *b, size_t length)
{
    return sum_terms(add_product, a, b, length);
}

static float squared_distance(const float *a, const float *b, size_t length)
{
    return sum_terms(add_square, a, b, length);
}

static float chi_square(const float *a, const float *b, size_t length)
{
    return sum_terms(add_chi_square, a, b, length);
}

/* exp(x) = 2^n exp(r) for n = round(x / ln 2), with Taylor's series for |r| <= ln(2) / 2. */
FM_INLINE f32x8 logistic(f32x8 input)
{
    const float LOG2_E = 1.44269504F, LN_2 = 0.693147181F;
    const float ROUNDER = 0x1.8p23F; /* adding it leaves round(x) in the low bits */
    const float LIMIT = 60;          /* keeps exp(x) and its reciprocal well within normal floats */
    const f32x8 x = f32x8_min(f32x8_max(-input, f32x8_all(-LIMIT)), f32x8_all(LIMIT));
    const f32x8 rounded = x * LOG2_E + ROUNDER;
    const f32x8 r = x - (rounded - ROUNDER) * LN_2;
    f32x8 series = f32x8_all(1);
    FM_UNROLL
    for (int order = 6; order > 0; order--)
        series = 1 + series * (r * (1 / (float)order));
    return 1 / (1 + (f32x8)((u32x8)series + ((u32x8)rounded << 23)));
}

static void sigmoid(const float *inputs, float *outputs, size_t length)
{
    size_t i = 0;
    for (; i + FM_LANES <= length; i += FM_LANES)
        f32x8_store(outputs + i, logistic(f32x8_load(inputs + i)));
    const f32x8 last = logistic(f32x8_load_part(inputs + i, length - i));
    memcpy(outputs + i, &last, (length - i) * sizeof *outputs);
}

static void expand(const uint8_t *codes, float low, float step, float *values, size_t length)
{
    size_t i = 0;
    for (; i + FM_LANES <= length; i += FM_LANES)
        f32x8_store(values + i, low + step * f32x8_load_u8(codes + i));
    for (; i < length; i++)
        values[i] = low + step * (float)codes[i];
}

const fm_dense_kernels fm_dense_vector = {project,    project_codes, dot,   squared_distance,
                                          chi_square, sigmoid,       expand};
