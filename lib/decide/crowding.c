#include "decide/crowding.h"

#include "core/random.h"
#include "core/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_KINDS = 64,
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

float fm_crowding_distance(const fm_crowding *model, fm_measure measure, const float *face_template)
{
    return look_around(model->centres, measure, face_template).mean_distance;
}

double fm_crowding_of(const fm_crowding *model, fm_measure measure, const float *face_template)
{
    return fmax(0, model->level - fm_crowding_distance(model, measure, face_template));
}

/* Moves each centre to the mean of its members, and drops those with too few. */
static void move_centres(const float *const *rows, const size_t *members, size_t count,
                         size_t fewest, fm_matrix *centres)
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
        kept += size >= fewest;
    }
    centres->rows = kept;
}

/* Lloyd's algorithm, from the partition of the rows by their numbers. */
fm_status_t fm_crowding_cluster(const fm_table *rows, size_t wanted, size_t fewest,
                                fm_measure measure, fm_arena *arena, fm_crowding **made)
{
    *made = NULL;
    const float *const *templates = (const float *const *)rows->rows;
    fm_matrix centres = fm_matrix_new(arena, wanted, rows->columns);
    fm_crowding *model = FM_NEW(arena, fm_crowding, 1);
    size_t *members = arena->failed ? NULL : fm_alloc(rows->row_count, sizeof *members);
    if (!members)
        return FM_ERROR_MEMORY;
    for (int round = 0; round < ROUNDS && centres.rows >= 2; round++) {
        for (size_t row = 0; row < rows->row_count; row++)
            members[row] =
                round ? look_around(centres, measure, templates[row]).nearest : row % centres.rows;
        move_centres(templates, members, rows->row_count, fewest, &centres);
    }
    free(members);
    model->centres = centres;
    *made = centres.rows >= 2 ? model : NULL;
    return FM_OK;
}

fm_status_t fm_crowding_quantile(const fm_crowding *model, fm_measure measure,
                                 const fm_table *templates, double share, float *distance)
{
    float *distances = fm_alloc(templates->row_count, sizeof *distances);
    if (!distances)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < templates->row_count; i++)
        distances[i] = fm_crowding_distance(model, measure, templates->rows[i]);
    *distance = fm_quantile(distances, templates->row_count, share);
    free(distances);
    return FM_OK;
}

static fm_status_t fit(const fm_dataset *templates, fm_measure measure, fm_arena *scratch,
                       fm_arena *arena, const fm_crowding **made)
{
    const size_t people = templates->person_count, count = FM_MIN(people, MOST_PEOPLE);
    const size_t left_out = count / PEOPLE_PER_LEVEL_SAMPLE, clustered = count - left_out;
    const fm_members groups =
        fm_group_by_person(templates->people, templates->samples, people, scratch);
    size_t *order = FM_NEW(scratch, size_t, people);
    const void **rows = FM_NEW(scratch, const void *, count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_random_permutation(&(fm_random){people}, order, people);
    for (size_t i = 0; i < count; i++)
        rows[i] = templates->table.rows[groups.samples[groups.starts[order[i]]]];

    const size_t length = templates->table.columns;
    fm_crowding *model = NULL;
    FM_TRY(fm_crowding_cluster(&(fm_table){rows, clustered, length},
                               FM_MIN(clustered / PEOPLE_PER_CENTRE, MOST_KINDS), FEWEST_MEMBERS,
                               measure, arena, &model));
    *made = model;
    return model ? fm_crowding_quantile(model, measure,
                                        &(fm_table){rows + clustered, left_out, length},
                                        CROWDED_SHARE, &model->level)
                 : FM_OK;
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

fm_crowding *fm_crowding_read(fm_reader *reader, size_t length, fm_arena *arena)
{
    fm_crowding read = {0};
    const size_t count = fm_read_below(reader, FM_MOST_CENTRES + 1);
    fm_read_floats(reader, &read.level, 1);
    read.centres =
        fm_matrix_view(fm_read_float_array(reader, arena, count * length), count, length);
    const bool sound = !reader->failed && count >= 2;
    fm_crowding *model = sound ? fm_arena_copy(arena, &read, 1, sizeof read) : NULL;
    fm_read_check(reader, model);
    return model;
}
