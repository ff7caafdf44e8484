/*
 * Tan and Triggs' illumination normalisation (2010), with their settings:
 *
 *     I = grey^gamma
 *     I = blur(I, 1 pixel) - blur(I, 2 pixels)
 *     I = I / mean(|I|^alpha)^(1 / alpha)
 *     I = I / mean(min(tau, |I|)^alpha)^(1 / alpha)
 *     I = tanh(I / tau)
 *
 * The result, from -1 to 1, becomes the grey levels 0 to 254. The blurs repeat the picture's edge.
 */
#include "features/illumination.h"

#include "features/descriptor.h"
#include "kernels/dense.h"

static const float GAMMA = 0.2F, ALPHA = 0.1F, TAU = 10;
static const float INNER_DEVIATION = 1, OUTER_DEVIATION = 2;

/* Keeps the rounding errors of a flat picture from being stretched to full contrast. */
static const float LEAST_CONTRAST = 1e-4F;

enum { RADIUS = 6, TAPS = 2 * RADIUS + 1 };

typedef struct {
    int width, height;
    float *grey;   /* after the gamma curve */
    float *detail; /* the difference of the blurs */
    float *padded; /* one row, with RADIUS more on each side */
} workspace;

static void make_taps(float deviation, float *taps)
{
    float total = 0;
    for (int i = 0; i < TAPS; i++) {
        taps[i] = expf(-(i - RADIUS) * (i - RADIUS) / (2 * deviation * deviation));
        total += taps[i];
    }
    for (int i = 0; i < TAPS; i++)
        taps[i] /= total;
}

static void add_scaled(float *restrict sums, const float *values, float factor, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] += factor * values[i];
}

static void add_blur(const workspace *work, float deviation, float sign)
{
    const int width = work->width;
    float taps[TAPS], *row = work->padded + RADIUS;
    make_taps(deviation, taps);
    for (int y = 0; y < work->height; y++) {
        for (int x = 0; x < width; x++)
            row[x] = 0;
        for (int i = 0; i < TAPS; i++)
            add_scaled(row, work->grey + FM_CLAMP(y + i - RADIUS, 0, work->height - 1) * width,
                       taps[i], width);
        for (int i = 1; i <= RADIUS; i++) {
            row[-i] = row[0];
            row[width - 1 + i] = row[width - 1];
        }
        for (int i = 0; i < TAPS; i++)
            add_scaled(work->detail + y * width, work->padded + i, sign * taps[i], width);
    }
}

/* The product of both divisors. The second is the first with its terms capped. */
static float contrast_of(const float *detail, float *powers, size_t count)
{
    double sum = 0, capped_sum = 0;
    for (size_t i = 0; i < count; i++) {
        powers[i] = powf(fabsf(detail[i]), ALPHA);
        sum += powers[i];
    }
    const float cap = powf(TAU, ALPHA) * (float)(sum / count);
    for (size_t i = 0; i < count; i++)
        capped_sum += FM_MIN(powers[i], cap);
    return fmaxf(powf((float)(capped_sum / count), 1 / ALPHA), LEAST_CONTRAST);
}

static void even_out(fm_plane source, const workspace *work, fm_plane target)
{
    const int width = work->width;
    float curve[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++)
        curve[level] = powf((float)level, GAMMA);
    for (int y = 0; y < work->height; y++)
        for (int x = 0; x < width; x++)
            work->grey[y * width + x] = curve[fm_plane_row(source, y)[x]];
    add_blur(work, INNER_DEVIATION, 1);
    add_blur(work, OUTER_DEVIATION, -1);

    /* (1 + tanh(v)) / 2 is the logistic function of 2 v. */
    const size_t count = (size_t)width * work->height;
    const float gain = 2 / (TAU * contrast_of(work->detail, work->grey, count));
    for (size_t i = 0; i < count; i++)
        work->detail[i] *= gain;
    fm_dense()->sigmoid(work->detail, work->detail, count);
    for (int y = 0; y < work->height; y++) {
        uint8_t *row = fm_plane_row(target, y);
        for (int x = 0; x < width; x++)
            row[x] = fm_round_positive(work->detail[y * width + x] * (UINT8_MAX - 1));
    }
}

fm_status_t fm_even_lighting(fm_plane source, fm_plane target)
{
    fm_arena scratch = {0};
    const workspace work = {source.width, source.height,
                            FM_NEW_MATRIX(&scratch, float, source.height, source.width),
                            FM_NEW_MATRIX(&scratch, float, source.height, source.width),
                            FM_NEW(&scratch, float, source.width + 2 * RADIUS)};
    const fm_status_t status = scratch.failed ? FM_ERROR_MEMORY : FM_OK;
    if (status == FM_OK)
        even_out(source, &work, target);
    fm_arena_free(&scratch);
    return status;
}
