#include "decide/crowding.h"

#include "core/random.h"
#include "core/sort.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CENTRES = 64,
    PEOPLE_PER_CENTRE = 24, /* on average */
    FEWEST_MEMBERS = 8,     /* of a centre that is kept */
    FEWEST_PEOPLE = 400,
    MOST_PEOPLE = 2048,
    PEOPLE_PER_LEVEL_SAMPLE = 4, /* One in these many is left out of the centres. */
    ROUNDS = 12
};

static const double CROWDED_SHARE = 0.2;

typedef struct {
    size_t nearest;
    float mean_distance; /* to the two nearest */
} neighbourhood;

static neighbourhood look_around(fm_matrix centres, fm_measure measure, const float *face_template)
{
    size_t nearest = 0;
    float first = INFINITY, second = INFINITY;
    for (size_t c = 0; c < centres.rows; c++) {
        const float distance = measure.between(measure.context, face_template, fm_row(centres, c));
        second = fminf(second, fmaxf(first, distance));
        if (distance < first) {
            first = distance;
            nearest = c;
        }
    }
    return (neighbourhood){nearest, (first + second) / 2};
}

double fm_crowding_of(const fm_crowding *model, fm_measure measure, const float *face_template)
{
    return fmax(0,
                model->level - look_around(model->centres, measure, face_template).mean_distance);
}

/* Moves each centre to the mean of its members, and drops those with too few. */
static void move_centres(const float *const *rows, const size_t *members, size_t count,
                         fm_matrix *centres)
{
    size_t kept = 0;
    for (size_t c = 0; c < centres->rows; c++) {
        float *centre = memset(fm_row(*centres, kept), 0, centres->columns * sizeof(float));
        size_t size = 0;
        for (size_t row = 0; row < count; row++) {
            size += members[row] == c;
            for (size_t i = 0; members[row] == c && i < centres->columns; i++)
                centre[i] += rows[row][i];
        }
        for (size_t i = 0; size > 0 && i < centres->columns; i++)
            centre[i] /= (float)size;
        kept += size >= FEWEST_MEMBERS;
    }
    centres->rows = kept;
}

/* Lloyd's algorithm, from a random partition: the rows come in a random order. */
static void cluster(const float *const *rows, size_t count, fm_measure measure, size_t *members,
                    fm_matrix *centres)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t row = 0; row < count; row++)
            members[row] =
                round ? look_around(*centres, measure, rows[row]).nearest : row % centres->rows;
        move_centres(rows, members, count, centres);
    }
}

static fm_status_t fit(const fm_dataset *templates, fm_measure measure, fm_arena *scratch,
                       fm_arena *arena, const fm_crowding **made)
{
    const size_t people = templates->person_count, count = FM_MIN(people, MOST_PEOPLE);
    const size_t left_out = count / PEOPLE_PER_LEVEL_SAMPLE, clustered = count - left_out;
    const fm_groups groups =
        fm_group_by_person(templates->people, templates->samples, people, scratch);
    size_t *order = FM_NEW(scratch, size_t, people), *members = FM_NEW(scratch, size_t, count);
    const float **rows = FM_NEW(scratch, const float *, count);
    float *distances = FM_NEW(scratch, float, left_out);
    fm_matrix centres = fm_matrix_new(arena, FM_MIN(clustered / PEOPLE_PER_CENTRE, MOST_CENTRES),
                                      templates->table.columns);
    fm_crowding *model = FM_NEW(arena, fm_crowding, 1);
    if (scratch->failed || arena->failed)
        return FM_ERROR_MEMORY;

    fm_random_permutation(&(fm_random){people}, order, people);
    for (size_t i = 0; i < count; i++)
        rows[i] = templates->table.rows[groups.samples[groups.starts[order[i]]]];
    cluster(rows, clustered, measure, members, &centres);
    if (centres.rows < 2)
        return FM_OK;
    for (size_t i = 0; i < left_out; i++)
        distances[i] = look_around(centres, measure, rows[clustered + i]).mean_distance;
    *model = (fm_crowding){centres, fm_quantile(distances, left_out, CROWDED_SHARE)};
    *made = model;
    return FM_OK;
}

fm_status_t fm_crowding_fit(const fm_dataset *templates, fm_measure measure, fm_arena *arena,
                            const fm_crowding **made)
{
    *made = NULL;
    if (templates->person_count < FEWEST_PEOPLE)
        return FM_OK;
    fm_arena scratch = {0};
    const fm_status_t status = fit(templates, measure, &scratch, arena, made);
    fm_arena_free(&scratch);
    return status;
}

void fm_crowding_write(const fm_crowding *model, fm_writer *writer)
{
    fm_write_u32(writer, (uint32_t)model->centres.rows);
    fm_write_floats(writer, &model->level, 1);
    fm_write_floats(writer, model->centres.values, model->centres.rows * model->centres.columns);
}

const fm_crowding *fm_crowding_read(fm_reader *reader, size_t length, fm_arena *arena)
{
    fm_crowding read = {0};
    const size_t count = fm_read_below(reader, MOST_CENTRES + 1);
    fm_read_floats(reader, &read.level, 1);
    read.centres =
        fm_matrix_view(fm_read_float_array(reader, arena, count * length), count, length);
    const bool sound = !reader->failed && count >= 2;
    const fm_crowding *model = sound ? fm_arena_copy(arena, &read, 1, sizeof read) : NULL;
    fm_read_check(reader, model);
    return model;
}
