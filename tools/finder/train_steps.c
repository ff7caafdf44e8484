/*
 * Fits the regressor's steps, one after the other, each to the errors that the earlier ones leave.
 * With centred descriptors D and the moves M that would reach the labelled points, a row each,
 *
 *     W = (D' C D + lambda I)^-1 D' C M.
 *
 * C lowers the weight of rows that are far off, so that wrong labels and lost shapes do not rule
 * the squares. Lambda is the one of a few that leaves the least error on the validation faces.
 */
#include "train.h"

#include "core/blas.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCENES_PER_THUMBNAIL = 4,
    STARTS_PER_SCENE = 2,
    ROWS_AT_ONCE = 4096,
    LENGTH = FM_DESCRIPTOR_LENGTH,
    COLUMNS = LENGTH + FM_SHAPE_VALUES /* A row is a descriptor and then its move. */
};

/* Rows count fully up to this multiple of the mean error. */
#define FULL_WEIGHT_ERROR 1.5F

/* Lambda, as a multiple of the mean of the diagonal of D' C D. */
static const float ridges[] = {0.01F, 0.03F, 0.1F, 0.3F};

typedef struct {
    const drawn_scene *scene;
    fm_shape shape;
    fm_descriptor descriptor;
} fitting;

typedef struct {
    drawn_scene *scenes;
    fitting *items;
    size_t count;
} fitting_set;

fm_linear_unit quantise_unit(const float *weights, const float *mean, float bias)
{
    float largest = FLT_MIN;
    for (int i = 0; i < LENGTH; i++)
        largest = fmaxf(largest, fabsf(weights[i]));
    fm_linear_unit unit = {.gain = largest / INT8_MAX, .bias = bias};
    for (int i = 0; i < LENGTH; i++) {
        unit.weights[i] = (int8_t)lroundf(weights[i] / unit.gain);
        unit.bias -= unit.gain * (float)unit.weights[i] * mean[i];
    }
    return unit;
}

static fitting_set draw_attempts(const picture_set *pictures, fm_random *random)
{
    const size_t scene_count = SCENES_PER_THUMBNAIL * pictures->thumbnail_count;
    fitting_set attempts = {allocate(scene_count, sizeof(drawn_scene)),
                            allocate(scene_count * STARTS_PER_SCENE, sizeof(fitting)), 0};
    for (size_t i = 0; i < scene_count; i++) {
        attempts.scenes[i] =
            scene_with_face(&pictures->thumbnails[i / SCENES_PER_THUMBNAIL], random);
        for (int start = 0; start < STARTS_PER_SCENE; start++) {
            fitting *attempt = &attempts.items[attempts.count++];
            attempt->scene = &attempts.scenes[i];
            attempt->shape = scene_rough_shape(attempt->scene, random);
        }
    }
    return attempts;
}

static void release_attempts(fitting_set *attempts)
{
    for (size_t i = 0; i < attempts->count / STARTS_PER_SCENE; i++)
        scene_release(&attempts->scenes[i]);
    free(attempts->scenes);
    free(attempts->items);
}

static void describe(fitting_set *attempts, int step)
{
    fm_canvas *canvas = allocate(1, sizeof *canvas);
    for (fitting *one = attempts->items; one < attempts->items + attempts->count; one++)
        fm_describe_shape(&one->scene->pyramid, &one->shape, step, canvas, &one->descriptor);
    free(canvas);
}

static void advance(fitting_set *attempts, const fm_regressor *regressor, int step)
{
    for (fitting *one = attempts->items; one < attempts->items + attempts->count; one++)
        fm_regressor_step(regressor, step, &one->descriptor, &one->shape);
}

static float error_after(const fitting_set *attempts, const fm_regressor *regressor, int step)
{
    double sum = 0;
    for (const fitting *one = attempts->items; one < attempts->items + attempts->count; one++) {
        fm_shape shape = one->shape;
        fm_regressor_step(regressor, step, &one->descriptor, &shape);
        sum += shape_error(&shape, &one->scene->shape);
    }
    return (float)(sum / (double)attempts->count);
}

static void write_row(const fitting *attempt, float *row)
{
    for (int i = 0; i < LENGTH; i++)
        *row++ = attempt->descriptor.values[i];
    const fm_similarity to_reference = fm_similarity_invert(fm_pose_of_shape(&attempt->shape));
    const fm_shape from = fm_shape_transform(&attempt->shape, to_reference);
    const fm_shape to = fm_shape_transform(&attempt->scene->shape, to_reference);
    for (int i = 0; i < FM_LANDMARK_COUNT; i++) {
        *row++ = to.points[i].x - from.points[i].x;
        *row++ = to.points[i].y - from.points[i].y;
    }
}

/* The square roots of the diagonal of C. */
static float *row_scales(const fitting_set *attempts)
{
    float *scales = allocate(attempts->count, sizeof *scales);
    double sum = 0;
    for (size_t i = 0; i < attempts->count; i++) {
        scales[i] = shape_error(&attempts->items[i].shape, &attempts->items[i].scene->shape);
        sum += scales[i];
    }
    const float limit = FULL_WEIGHT_ERROR * (float)(sum / (double)attempts->count);
    for (size_t i = 0; i < attempts->count; i++)
        scales[i] = fminf(1, limit / scales[i]);
    return scales;
}

static void mean_row(const fitting_set *attempts, const float *scales, float mean[COLUMNS])
{
    double sums[COLUMNS] = {0};
    double total = 0;
    for (size_t i = 0; i < attempts->count; i++) {
        const double weight = (double)scales[i] * scales[i];
        write_row(&attempts->items[i], mean);
        for (int column = 0; column < COLUMNS; column++)
            sums[column] += weight * mean[column];
        total += weight;
    }
    for (int column = 0; column < COLUMNS; column++)
        mean[column] = (float)(sums[column] / total);
}

/* [D M]' C [D M]. */
static float *scatter(const fitting_set *attempts, const float *scales, const float mean[COLUMNS])
{
    float *products = allocate((size_t)COLUMNS * COLUMNS, sizeof *products);
    float *rows = allocate((size_t)ROWS_AT_ONCE * COLUMNS, sizeof *rows);
    for (size_t first = 0; first < attempts->count; first += ROWS_AT_ONCE) {
        const size_t count = FM_MIN(attempts->count - first, ROWS_AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            float *row = rows + i * COLUMNS;
            write_row(&attempts->items[first + i], row);
            for (int column = 0; column < COLUMNS; column++)
                row[column] = (row[column] - mean[column]) * scales[first + i];
        }
        fm_multiply_self(1, fm_matrix_view(rows, count, COLUMNS), FM_TRANSPOSED, 1,
                         fm_matrix_view(products, COLUMNS, COLUMNS));
    }
    free(rows);
    return products;
}

static void solve(const float *products, const float mean[COLUMNS], float ridge,
                  fm_linear_unit units[FM_SHAPE_VALUES])
{
    float *system = allocate((size_t)COLUMNS * COLUMNS, sizeof *system);
    memcpy(system, products, (size_t)COLUMNS * COLUMNS * sizeof *system);
    float trace = 0;
    for (size_t i = 0; i < LENGTH; i++)
        trace += system[i * COLUMNS + i];
    for (size_t i = 0; i < LENGTH; i++)
        system[i * COLUMNS + i] += ridge * trace / LENGTH;

    /* The last rows start with M' C D, which becomes W'. */
    float *weights = system + (size_t)LENGTH * COLUMNS;
    require(fm_solve((fm_matrix){system, LENGTH, LENGTH, COLUMNS},
                     (fm_matrix){weights, FM_SHAPE_VALUES, LENGTH, COLUMNS}));
    for (size_t i = 0; i < FM_SHAPE_VALUES; i++)
        units[i] = quantise_unit(weights + i * COLUMNS, mean, mean[LENGTH + i]);
    free(system);
}

static void fit_step(const fitting_set *training, const fitting_set *validation, int step,
                     fm_regressor *regressor)
{
    float mean[COLUMNS];
    float *scales = row_scales(training);
    mean_row(training, scales, mean);
    float *products = scatter(training, scales, mean);
    float best = ridges[0];
    float least = INFINITY;
    for (size_t i = 0; i < FM_COUNT_OF(ridges); i++) {
        solve(products, mean, ridges[i], regressor->steps[step]);
        const float error = error_after(validation, regressor, step);
        if (error < least) {
            least = error;
            best = ridges[i];
        }
    }
    solve(products, mean, best, regressor->steps[step]);
    printf("landmarks: step %d, ridge %g: validation points are %.3f reference pixels off\n", step,
           best, least);
    free(products);
    free(scales);
}

void train_steps(const training_corpus *corpus, fm_random *random, fm_regressor *regressor)
{
    fitting_set training = draw_attempts(&corpus->training, random);
    fitting_set validation = draw_attempts(&corpus->validation, random);
    for (int step = 0; step < FM_REGRESSOR_STEPS; step++) {
        describe(&training, step);
        describe(&validation, step);
        fit_step(&training, &validation, step, regressor);
        advance(&training, regressor, step);
        advance(&validation, regressor, step);
    }
    release_attempts(&training);
    release_attempts(&validation);
}
