/*
 * Each kind draws its own strength and shape, from mild to ruinous. They need not imitate any real
 * fault: they only have to span the ways in which a template loses its person. Lengths are in
 * widths of the face, and places are measured from its centre.
 */
#include "image/degrade.h"

#include <math.h>
#include <string.h>

enum { SMOOTHING_PASSES = 3 };

typedef struct {
    float *values, *spare; /* each of width x height */
    int width, height;
    fm_box face;
    fm_random *random;
} canvas;

static size_t area_of(const canvas *c)
{
    return (size_t)c->width * (size_t)c->height;
}

static float uniform(const canvas *c, float low, float high)
{
    return low + (high - low) * fm_random_uniform(c->random);
}

static float log_uniform(const canvas *c, float low, float high)
{
    return expf(uniform(c, logf(low), logf(high)));
}

static bool one_in(const canvas *c, size_t count)
{
    return fm_random_below(c->random, count) == 0;
}

static fm_point place_of(const canvas *c, size_t pixel)
{
    const size_t x = pixel % (size_t)c->width, y = pixel / (size_t)c->width;
    return (fm_point){((float)x - c->face.x) / c->face.width - 0.5F,
                      ((float)y - c->face.y) / c->face.height - 0.5F};
}

/* From the spare copy, whose edge repeats. */
static float spare_at(const canvas *c, int x, int y)
{
    return c->spare[FM_CLAMP(y, 0, c->height - 1) * c->width + FM_CLAMP(x, 0, c->width - 1)];
}

static void keep_copy(const canvas *c)
{
    memcpy(c->spare, c->values, area_of(c) * sizeof *c->values);
}

/* Each of `lines` lines, `across` apart, has `length` values, `along` apart. */
static void follow(float *values, int length, ptrdiff_t along, int lines, ptrdiff_t across,
                   float memory)
{
    for (float *next = values + along; --length > 0; next += along)
        for (ptrdiff_t i = 0; i < lines * across; i += across)
            next[i] += memory * (next[i - along] - next[i]);
}

/* A first-order filter of the memory a has the variance a / (1 - a)^2 in each direction. */
static float memory_for(float deviation)
{
    const float variance = deviation * deviation / (2 * SMOOTHING_PASSES);
    return 2 * variance / (2 * variance + 1 + sqrtf(4 * variance + 1));
}

/* Nearly Gaussian, at a cost that does not grow with the deviations. */
static void smooth(const canvas *c, float *values, float across, float down)
{
    const float x = memory_for(across * c->face.width), y = memory_for(down * c->face.width);
    const int width = c->width, height = c->height;
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        follow(values, width, 1, height, width, x);
        follow(values + width - 1, width, -1, height, width, x);
        follow(values, height, width, width, 1, y);
        follow(values + area_of(c) - (size_t)width, height, -width, width, 1, y);
    }
}

/* Fills the spare copy with noise of this grain, of mean 0 and this deviation. */
static void make_texture(const canvas *c, float across, float down, float deviation)
{
    const size_t area = area_of(c);
    for (size_t i = 0; i < area; i++)
        c->spare[i] = uniform(c, -1, 1);
    smooth(c, c->spare, across, down);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < area; i++) {
        sum += c->spare[i];
        squares += c->spare[i] * c->spare[i];
    }
    const double mean = sum / (double)area;
    const double gain = deviation / sqrt(fmax(squares / (double)area - mean * mean, 1e-12));
    for (size_t i = 0; i < area; i++)
        c->spare[i] = (float)((c->spare[i] - mean) * gain);
}

static void add_spare(const canvas *c)
{
    for (size_t i = 0; i < area_of(c); i++)
        c->values[i] += c->spare[i];
}

static void add_sensor_noise(const canvas *c)
{
    fm_random_normal(c->random, uniform(c, 0, 3), c->spare, area_of(c));
    add_spare(c);
}

static void defocus(const canvas *c)
{
    const float deviation = log_uniform(c, 0.015F, 0.07F);
    smooth(c, c->values, deviation, deviation);
}

static void smear(const canvas *c)
{
    const int taps = (int)(c->face.width * uniform(c, 0.06F, 0.25F)) + 1;
    const float angle = uniform(c, 0, (float)M_PI);
    keep_copy(c);
    memset(c->values, 0, area_of(c) * sizeof *c->values);
    for (int tap = 0; tap < taps; tap++) {
        const float reach = (float)tap - (float)(taps - 1) / 2;
        const int dx = (int)lroundf(reach * cosf(angle)), dy = (int)lroundf(reach * sinf(angle));
        for (int y = 0; y < c->height; y++)
            for (int x = 0; x < c->width; x++)
                c->values[y * c->width + x] += spare_at(c, x + dx, y + dy) / (float)taps;
    }
}

/* Darkness, glare, haze or harshness: a gain about black, grey or white. */
static void misexpose(const canvas *c)
{
    static const float PIVOTS[] = {0, 0, 128, 255};
    const float pivot = PIVOTS[fm_random_below(c->random, FM_COUNT_OF(PIVOTS))];
    const float gain = one_in(c, 2) ? log_uniform(c, 2, 5) : log_uniform(c, 0.03F, 0.25F);
    for (size_t i = 0; i < area_of(c); i++)
        c->values[i] = (c->values[i] - pivot) * gain + pivot;
    add_sensor_noise(c);
}

static void add_grain(const canvas *c)
{
    const float grain = log_uniform(c, 0.003F, 0.02F);
    make_texture(c, grain, grain, log_uniform(c, 10, 60));
    add_spare(c);
}

/* An ellipse of one grey, plain or textured, lying or upright. */
static void cover(const canvas *c)
{
    const bool upright = one_in(c, 3);
    const float along = one_in(c, 2) ? uniform(c, -0.3F, 0.3F) : 0;
    const float aside = uniform(c, -0.4F, 0.4F), length = uniform(c, 0.4F, 0.9F);
    const float breadth = uniform(c, 0.15F, 0.4F), grey = uniform(c, 0, one_in(c, 2) ? 40 : 255);
    const float across = log_uniform(c, 0.004F, 0.05F), down = log_uniform(c, 0.004F, 0.05F);
    make_texture(c, across, down, one_in(c, 2) ? uniform(c, 0, 12) : 0);
    for (size_t i = 0; i < area_of(c); i++) {
        const fm_point at = place_of(c, i);
        const float u = ((upright ? at.y : at.x) - along) / length;
        const float v = ((upright ? at.x : at.y) - aside) / breadth;
        if (u * u + v * v < 1)
            c->values[i] = grey + c->spare[i];
    }
}

static void shade_eyes(const canvas *c)
{
    const float apart = uniform(c, 0.21F, 0.25F), above = uniform(c, 0.2F, 0.26F);
    const float width = uniform(c, 0.17F, 0.23F), height = uniform(c, 0.1F, 0.17F);
    const float passed = uniform(c, 0, 0.3F), grey = uniform(c, 0, 30);
    for (size_t i = 0; i < area_of(c); i++) {
        const fm_point at = place_of(c, i);
        const float u = fabsf(fabsf(at.x) - apart) / width, v = fabsf(at.y + above) / height;
        c->spare[i] = (float)(u * u * sqrtf(u) + v * v * sqrtf(v) < 1);
    }
    smooth(c, c->spare, 0.01F, 0.01F);
    for (size_t i = 0; i < area_of(c); i++)
        c->values[i] += c->spare[i] * (c->values[i] * (passed - 1) + grey);
}

static void fill_block(const canvas *c, int left, int top, int side)
{
    const int right = FM_MIN(left + side, c->width), bottom = FM_MIN(top + side, c->height);
    float sum = 0;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            sum += c->values[y * c->width + x];
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            c->values[y * c->width + x] = sum / (float)((right - left) * (bottom - top));
}

static void pixelate(const canvas *c)
{
    const int side = (int)fmaxf(roundf(c->face.width / log_uniform(c, 8, 30)), 2);
    for (int top = 0; top < c->height; top += side)
        for (int left = 0; left < c->width; left += side)
            fill_block(c, left, top, side);
}

static void posterize(const canvas *c)
{
    const float step = uniform(c, 30, 100), offset = uniform(c, 0, step);
    for (size_t i = 0; i < area_of(c); i++)
        c->values[i] = rintf((c->values[i] - offset) / step) * step + offset;
}

/* As the resampler sees a picture that ends within the face: its edge repeats. */
static void crop_tightly(const canvas *c)
{
    const int left = (int)(c->face.x + uniform(c, 0, 0.35F) * c->face.width);
    const int right = (int)(c->face.x + uniform(c, 0.65F, 1) * c->face.width);
    const int top = (int)(c->face.y + uniform(c, 0, 0.35F) * c->face.height);
    const int bottom = (int)(c->face.y + uniform(c, 0.65F, 1) * c->face.height);
    keep_copy(c);
    for (int y = 0; y < c->height; y++)
        for (int x = 0; x < c->width; x++)
            c->values[y * c->width + x] =
                spare_at(c, FM_CLAMP(x, left, right), FM_CLAMP(y, top, bottom));
}

/* As a wrong aspect ratio does: wider or narrower, about the face's middle. */
static void stretch(const canvas *c)
{
    const float ratio = uniform(c, 1.2F, 1.5F), step = one_in(c, 2) ? ratio : 1 / ratio;
    const float middle = c->face.x + c->face.width / 2;
    keep_copy(c);
    for (int x = 0; x < c->width; x++) {
        const float from = middle + ((float)x - middle) * step, share = from - floorf(from);
        const int left = (int)floorf(from);
        for (int y = 0; y < c->height; y++)
            c->values[y * c->width + x] =
                (1 - share) * spare_at(c, left, y) + share * spare_at(c, left + 1, y);
    }
}

/* As a close, wide lens does: the middle of the face is magnified, and the rest much less so. */
static void bulge(const canvas *c)
{
    const float shrink = uniform(c, 0.15F, 0.4F), reach = uniform(c, 0.3F, 0.6F);
    keep_copy(c);
    for (size_t i = 0; i < area_of(c); i++) {
        const fm_point at = place_of(c, i);
        const float scale = 1 - shrink * expf(-(at.x * at.x + at.y * at.y) / (reach * reach));
        c->values[i] = spare_at(c, (int)lroundf(c->face.x + (scale * at.x + 0.5F) * c->face.width),
                                (int)lroundf(c->face.y + (scale * at.y + 0.5F) * c->face.height));
    }
}

/* Regular stripes, as from a flickering lamp, a screen or blinds. Most of them lie level. */
static void add_stripes(const canvas *c)
{
    const float angle = one_in(c, 3) ? uniform(c, 0, (float)M_PI) : 0;
    const float frequency = log_uniform(c, 20, 120), phase = uniform(c, 0, 2 * (float)M_PI);
    const fm_point wave = {frequency * sinf(angle), frequency * cosf(angle)};
    const float depth = uniform(c, 0.1F, 0.6F);
    for (size_t i = 0; i < area_of(c); i++) {
        const fm_point at = place_of(c, i);
        c->values[i] *= 1 + depth * sinf(at.x * wave.x + at.y * wave.y + phase);
    }
}

/* A negative, or a picture whose highlights alone are reversed. */
static void reverse_tones(const canvas *c)
{
    const float fold = one_in(c, 3) ? uniform(c, 60, 140) : 0;
    for (size_t i = 0; i < area_of(c); i++)
        c->values[i] = UINT8_MAX - fabsf(c->values[i] - fold);
}

static void light_one_side(const canvas *c)
{
    const float angle = uniform(c, 0, 2 * (float)M_PI), steepness = uniform(c, 6, 25);
    const fm_point slope = {steepness * cosf(angle), steepness * sinf(angle)};
    for (size_t i = 0; i < area_of(c); i++) {
        const fm_point at = place_of(c, i);
        c->values[i] *= 1.4F / (1 + expf(fminf(at.x * slope.x + at.y * slope.y, 30)));
    }
    add_sensor_noise(c);
}

/* No face at all, but a surface of any grain along each axis. */
static void replace_by_texture(const canvas *c)
{
    const float across = log_uniform(c, 0.004F, 0.15F), down = log_uniform(c, 0.004F, 0.15F);
    make_texture(c, across, down, log_uniform(c, 4, 50));
    const float grey = uniform(c, 60, 190);
    for (size_t i = 0; i < area_of(c); i++)
        c->values[i] = grey + c->spare[i];
    add_sensor_noise(c);
}

/* Covers vary the most, so they come most often. */
static void (*const KINDS[FM_DEGRADATIONS])(const canvas *) = {
    defocus,     cover,          misexpose,          smear,     add_grain,
    cover,       pixelate,       shade_eyes,         posterize, crop_tightly,
    cover,       light_one_side, replace_by_texture, stretch,   bulge,
    add_stripes, reverse_tones,
};

static void cast_shadow(const canvas *c)
{
    const float angle = uniform(c, 0, 2 * (float)M_PI), steepness = log_uniform(c, 4, 30);
    const fm_point slope = {steepness * cosf(angle), steepness * sinf(angle)};
    const float edge = steepness * uniform(c, -0.3F, 0.3F), depth = uniform(c, 0, 0.75F);
    for (size_t i = 0; i < area_of(c); i++) {
        const fm_point at = place_of(c, i);
        c->values[i] *= 1 - depth / (1 + expf(fminf(edge - at.x * slope.x - at.y * slope.y, 30)));
    }
}

/* Brings the face's highlights to a random level, which may clip them, and applies a gamma. */
static void expose_anew(const canvas *c)
{
    const float deviations_to_highlights = 1.3F;
    float sum = 0, squares = 0, count = 1;
    for (size_t i = 0; i < area_of(c); i += 7) {
        const fm_point at = place_of(c, i);
        if (fabsf(at.x) < 0.4F && fabsf(at.y) < 0.5F) {
            sum += c->values[i];
            squares += c->values[i] * c->values[i];
            count++;
        }
    }
    const float mean = sum / count, deviation = sqrtf(fmaxf(squares / count - mean * mean, 0));
    const float gain =
        log_uniform(c, 0.4F, 1.3F) / fmaxf(mean + deviations_to_highlights * deviation, 12);
    const float gamma = log_uniform(c, 0.6F, 1.65F);
    for (size_t i = 0; i < area_of(c); i++)
        c->values[i] = UINT8_MAX * powf(fminf(gain * c->values[i], 1), gamma);
}

static void relight(const canvas *c)
{
    cast_shadow(c);
    expose_anew(c);
    const float blur = uniform(c, 0.001F, 0.018F);
    smooth(c, c->values, blur, blur);
    add_sensor_noise(c);
}

static fm_status_t repaint(fm_plane source, fm_box face, void (*change)(const canvas *),
                           fm_random *random, fm_plane target)
{
    canvas c = {.width = source.width, .height = source.height, .face = face, .random = random};
    fm_arena scratch = {0};
    c.values = FM_NEW_MATRIX(&scratch, float, 2, area_of(&c));
    if (!c.values)
        return FM_ERROR_MEMORY;
    c.spare = c.values + area_of(&c);
    for (int y = 0; y < c.height; y++)
        for (int x = 0; x < c.width; x++)
            c.values[y * c.width + x] = fm_plane_row(source, y)[x];
    change(&c);
    for (int y = 0; y < c.height; y++)
        for (int x = 0; x < c.width; x++)
            fm_plane_row(target, y)[x] =
                (uint8_t)(FM_CLAMP(c.values[y * c.width + x], 0, UINT8_MAX) + 0.5F);
    fm_arena_free(&scratch);
    return FM_OK;
}

fm_status_t fm_degrade(fm_plane source, fm_box face, size_t kind, fm_random *random,
                       fm_plane target)
{
    return repaint(source, face, KINDS[kind], random, target);
}

fm_status_t fm_relight(fm_plane source, fm_box face, fm_random *random, fm_plane target)
{
    return repaint(source, face, relight, random, target);
}
