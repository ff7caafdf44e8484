/*
 * Magnitudes of a bank of Gabor filters (Lades and others, 1993; Liu and Wechsler, 2002).
 *
 * For a wavelength L and an orientation t = k pi / 8 from the x axis towards the y axis,
 *
 *     filter(x, y) = g(x) g(y) [exp(2 pi i (x cos t + y sin t) / L) - flat]
 *
 * where g is a Gaussian of standard deviation sigma L, cut off at three deviations and scaled to a
 * sum of 1, and `flat` makes the filter's sum 0. The defaults are the usual bank: L = 4 sqrt(2)^b
 * for five bands b, and sigma = 1. Grey levels count from 0 to 1.
 *
 * Responses are kept on a grid of `step` pixels that is centred in the patch. The output is band by
 * band, then sample by sample along the rows, eight orientations each.
 *
 * Both terms are products of a function of x and one of y, so the columns are filtered first, on
 * the kept rows alone, and then the rows, at the kept samples alone.
 */
#include "features/descriptor.h"

enum { MOST_BANDS = 8, DEVIATIONS = 3, LARGEST_RADIUS = 128 };

typedef struct {
    fm_gabor_band bands[MOST_BANDS];
    size_t band_count;
    int step;
} gabor_settings;

static fm_status_t new_rows(fm_arena *arena, size_t length, fm_complex_rows *rows)
{
    float *values = FM_NEW_MATRIX(arena, float, 2 * FM_AXIS_FREQUENCIES, length);
    if (!values)
        return FM_ERROR_MEMORY;
    for (size_t f = 0; f < FM_AXIS_FREQUENCIES; f++) {
        rows->real[f] = values + 2 * f * length;
        rows->imaginary[f] = rows->real[f] + length;
    }
    return FM_OK;
}

static double gaussian(int distance, double deviation)
{
    return exp(-distance * distance / (2 * deviation * deviation));
}

/* Each pass takes the square root of the factor that brings grey levels to 1. */
static void fill_band(double wavelength, double deviation, fm_gabor_band *band)
{
    const double gain = 1 / sqrt(UINT8_MAX);
    double total = 0, flat[FM_AXIS_FREQUENCIES] = {0};
    for (int x = -band->radius; x <= band->radius; x++)
        total += gaussian(x, deviation);
    for (int f = 0; f < FM_AXIS_FREQUENCIES; f++) {
        const double frequency = 2 * M_PI / wavelength * sin(f * M_PI / FM_ORIENTATIONS);
        for (int x = -band->radius; x <= band->radius; x++) {
            const double envelope = gaussian(x, deviation) / total;
            band->taps.real[f][band->radius + x] = gain * envelope * cos(frequency * x);
            band->taps.imaginary[f][band->radius + x] = gain * envelope * sin(frequency * x);
            flat[f] += envelope * cos(frequency * x);
        }
    }
    for (int k = 0; k < FM_ORIENTATIONS; k++) {
        const int down = FM_MIN(k, FM_ORIENTATIONS - k);
        band->flat[k] = flat[down] * flat[FM_ORIENTATIONS / 2 - down];
    }
}

static fm_status_t configure(fm_parameters *source, fm_arena *arena, const void **settings)
{
    gabor_settings gabor = {.band_count = fm_parameter_count(source, FM_KEY_GABOR_BANDS)};
    gabor.step = (int)fm_parameter_count(source, FM_KEY_GABOR_STEP);
    const double shortest = fm_parameter_number(source, FM_KEY_GABOR_WAVELENGTH);
    const double sigma = fm_parameter_number(source, FM_KEY_GABOR_SIGMA);
    for (size_t b = 0; b < gabor.band_count; b++) {
        const double wavelength = shortest * exp2((double)b / 2);
        fm_gabor_band *band = &gabor.bands[b];
        band->radius = fm_nearest(DEVIATIONS * sigma * wavelength);
        if (band->radius > LARGEST_RADIUS)
            return FM_FAIL(FM_ERROR_LIMIT,
                           "a Gabor filter has a radius of %d pixels, over the limit of %d; use "
                           "shorter wavelengths at a smaller scale",
                           band->radius, LARGEST_RADIUS);
        FM_TRY(new_rows(arena, 2 * band->radius + FM_TAP_MULTIPLE, &band->taps));
        fill_band(wavelength, sigma * wavelength, band);
    }
    *settings = fm_arena_copy(arena, &gabor, 1, sizeof gabor);
    return *settings ? FM_OK : FM_ERROR_MEMORY;
}

static fm_size sample_grid(const gabor_settings *gabor, fm_size size)
{
    return (fm_size){FM_MAX(size.width / gabor->step, 1), FM_MAX(size.height / gabor->step, 1)};
}

static int largest_radius(const gabor_settings *gabor)
{
    return gabor->bands[gabor->band_count - 1].radius;
}

static fm_demand demand(const void *settings, fm_patch_shape shape)
{
    const gabor_settings *gabor = settings;
    const fm_size grid = sample_grid(gabor, shape.size);
    double work = 0;
    for (size_t b = 0; b < gabor->band_count; b++) {
        const double taps = 2 * gabor->bands[b].radius + 1;
        work += grid.height * taps * (shape.size.width + taps + 2 * grid.width);
    }
    return (fm_demand){.length = gabor->band_count * fm_size_area(grid) * FM_ORIENTATIONS,
                       .margin = largest_radius(gabor),
                       .work_per_patch = work};
}

static void describe_patch(const gabor_settings *gabor, const fm_patches *patches, fm_patch patch,
                           const fm_complex_rows *columns)
{
    const fm_descriptor_kernels *kernels = fm_descriptors();
    const ptrdiff_t stride = patches->area.stride;
    const fm_size size = patches->shape.size, grid = sample_grid(gabor, size);
    const fm_size extent = {(grid.width - 1) * gabor->step, (grid.height - 1) * gabor->step};
    const uint8_t *first = fm_patch_pixels(patches->area, patch) +
                           (size.height - extent.height) / 2 * stride +
                           (size.width - extent.width) / 2;
    for (const fm_gabor_band *band = gabor->bands; band < gabor->bands + gabor->band_count;
         band++) {
        for (int y = 0; y <= extent.height; y += gabor->step) {
            kernels->filter_columns(first + y * stride - band->radius, stride, band, columns,
                                    extent.width + 2 * band->radius + 1);
            for (int x = 0; x <= extent.width; x += gabor->step, patch.values += FM_ORIENTATIONS)
                kernels->filter_across(columns, x, band, patch.values);
        }
    }
}

static fm_status_t describe(const void *settings, const fm_patches *patches, fm_arena *scratch)
{
    const gabor_settings *gabor = settings;
    fm_complex_rows columns;
    FM_TRY(new_rows(scratch, patches->shape.size.width + 2 * largest_radius(gabor) + FM_ROW_SLACK,
                    &columns));
    for (size_t i = 0; i < patches->count; i++)
        describe_patch(gabor, patches, patches->items[i], &columns);
    return FM_OK;
}

const fm_descriptor_type fm_gabor = {{"gabor", 1}, false, configure, demand, describe};
