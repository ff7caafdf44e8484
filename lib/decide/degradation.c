/* Using and storing a model of degradation. degradation_fit.c makes one. */
#include "decide/degradation.h"

#include "kernels/dense.h"

#include <math.h>

static const double GAIN = 3;

fm_coordinates fm_degradation_of(const fm_degradation *model, const float *face_template)
{
    const fm_matrix directions = model->directions;
    fm_coordinates h = {{0}};
    fm_dense()->project(directions.values, &(fm_projection){directions.rows, directions.columns, 1,
                                                            face_template, h.values, 0});
    for (size_t i = 0; i < directions.rows; i++)
        h.values[i] -= model->centre.values[i];
    return h;
}

/* The mean is formed a stretch at a time, so that it takes no memory. */
fm_coordinates fm_degradation_of_mean(const fm_degradation *model, const float *const *templates,
                                      size_t count)
{
    enum { STRETCH = 512 };
    const fm_matrix directions = model->directions;
    fm_coordinates h = {{0}};
    for (size_t first = 0; first < directions.columns; first += STRETCH) {
        const size_t length = FM_MIN(directions.columns - first, STRETCH);
        float sum[STRETCH] = {0};
        for (size_t t = 0; t < count; t++)
            for (size_t i = 0; i < length; i++)
                sum[i] += templates[t][first + i];
        for (size_t i = 0; i < directions.rows; i++)
            h.values[i] += fm_dense()->dot(fm_row(directions, i) + first, sum, length);
    }
    for (size_t i = 0; i < directions.rows; i++)
        h.values[i] = h.values[i] / (float)count - model->centre.values[i];
    return h;
}

float fm_coordinates_energy(const fm_coordinates *h)
{
    return fm_dense()->dot(h->values, h->values, FM_MOST_DIRECTIONS);
}

static double excess(const fm_coordinates *h, double usual)
{
    const double energy = fm_coordinates_energy(h);
    return energy > usual ? sqrt(1 - usual / energy) : 0;
}

double fm_degradation_shared(const fm_coordinates *first, const fm_coordinates *second,
                             double usual)
{
    const double product = fm_dense()->dot(first->values, second->values, FM_MOST_DIRECTIONS);
    return fmax(0, 2 * GAIN * excess(first, usual) * excess(second, usual) * product);
}

double fm_degradation_quality(const fm_degradation *model, const float *face_template)
{
    const fm_coordinates h = fm_degradation_of(model, face_template);
    const double ratio = fm_coordinates_energy(&h) / (2.0 * model->usual);
    return 1 / (1 + ratio * ratio);
}

void fm_degradation_write(const fm_degradation *model, fm_writer *writer)
{
    const fm_matrix directions = model->directions;
    fm_write_u32(writer, (uint32_t)directions.rows);
    fm_write_floats(writer, &model->usual, 1);
    fm_write_floats(writer, model->centre.values, directions.rows);
    fm_write_floats(writer, directions.values, directions.rows * directions.columns);
}

const fm_degradation *fm_degradation_read(fm_reader *reader, size_t length, fm_arena *arena)
{
    fm_degradation read = {0};
    const size_t count = fm_read_below(reader, FM_MOST_DIRECTIONS + 1);
    fm_read_floats(reader, &read.usual, 1);
    fm_read_floats(reader, read.centre.values, count);
    read.directions =
        fm_matrix_view(fm_read_float_array(reader, arena, count * length), count, length);
    fm_read_bytes(reader, reader->size); /* the clusters that release 1.1 kept for a network */
    const bool sound = !reader->failed && count > 0 && read.usual > 0;
    const fm_degradation *model = sound ? fm_arena_copy(arena, &read, 1, sizeof read) : NULL;
    fm_read_check(reader, model);
    return model;
}
