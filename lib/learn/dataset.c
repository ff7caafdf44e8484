/* A packed row is a list of chunks, each of which spreads its own range over 256 levels. */
#include "learn/dataset.h"

#include "kernels/dense.h"

#include <string.h>

enum { CHUNK_LENGTH = 128 };

typedef struct {
    float low, step;
    uint8_t codes[CHUNK_LENGTH];
} chunk;

size_t fm_table_packed_size(size_t columns, fm_span exact)
{
    return exact.length * sizeof(float) +
           (columns + CHUNK_LENGTH - 1) / CHUNK_LENGTH * sizeof(chunk);
}

static void pack_chunk(const float *restrict values, size_t count, chunk *restrict packed)
{
    float low = values[0], high = values[0];
    for (size_t i = 1; i < count; i++) {
        low = FM_MIN(low, values[i]);
        high = FM_MAX(high, values[i]);
    }
    const float levels = high - low > 1e-30F ? UINT8_MAX / (high - low) : 0;
    packed->low = low;
    packed->step = (high - low) / UINT8_MAX;
    for (size_t i = 0; i < count; i++)
        packed->codes[i] = (uint8_t)((values[i] - low) * levels + 0.5F);
}

void fm_table_pack(const float *values, size_t columns, fm_span exact, void *row)
{
    memcpy(row, values + exact.offset, exact.length * sizeof *values);
    chunk *next = (chunk *)((float *)row + exact.length);
    for (size_t first = 0; first < columns; first += CHUNK_LENGTH)
        pack_chunk(values + first, FM_MIN(columns - first, CHUNK_LENGTH), next++);
}

fm_table fm_table_of(fm_matrix matrix, fm_arena *arena)
{
    const void **rows = matrix.values ? FM_NEW(arena, const void *, matrix.rows) : NULL;
    for (size_t row = 0; rows && row < matrix.rows; row++)
        rows[row] = fm_row(matrix, row);
    return (fm_table){rows, matrix.rows, matrix.columns, false};
}

fm_status_t fm_table_fetch(fm_table *table, fm_progress progress, fm_arena *arena)
{
    if (!table->source)
        return FM_OK;
    const void **rows = fm_arena_copy(arena, table->rows, table->row_count, sizeof *rows);
    if (!rows)
        return FM_ERROR_MEMORY;
    FM_TRY(table->source->make(table->source, rows, table->row_count, progress, arena));
    table->rows = rows;
    table->source = NULL;
    return FM_OK;
}

void fm_table_read(const fm_table *table, size_t row, fm_span span, float *values)
{
    span.offset += table->skipped;
    if (!table->packed) {
        memcpy(values, (const float *)table->rows[row] + span.offset, span.length * sizeof *values);
        return;
    }
    const fm_dense_kernels *kernels = fm_dense();
    const float *exact = table->rows[row];
    const chunk *next = (const chunk *)(exact + table->exact.length) + span.offset / CHUNK_LENGTH;
    size_t skipped = span.offset % CHUNK_LENGTH;
    for (size_t done = 0; done < span.length; next++) {
        const size_t count = FM_MIN(span.length - done, CHUNK_LENGTH - skipped);
        kernels->expand(next->codes + skipped, next->low, next->step, values + done, count);
        done += count;
        skipped = 0;
    }
    const size_t end = FM_MIN(span.offset + span.length, table->exact.offset + table->exact.length);
    for (size_t i = FM_MAX(span.offset, table->exact.offset); i < end; i++)
        values[i - span.offset] = exact[i - table->exact.offset];
}

void fm_table_gather(const fm_table *table, const size_t *rows, size_t column, fm_matrix out)
{
    for (size_t i = 0; i < out.rows; i++)
        fm_table_read(table, rows ? rows[i] : i, (fm_span){column, out.columns}, fm_row(out, i));
}

/* A counting sort, in which starts[p + 1] is person p's cursor until it reaches their end. */
fm_members fm_group_by_person(const int32_t *people, size_t samples, size_t person_count,
                              fm_arena *arena)
{
    size_t *starts = FM_NEW(arena, size_t, person_count + 2);
    size_t *members = FM_NEW(arena, size_t, samples);
    if (!starts || !members)
        return (fm_members){0};
    for (size_t sample = 0; sample < samples; sample++)
        if (people[sample] != FM_NOBODY)
            starts[people[sample] + 2]++;
    for (size_t person = 2; person < person_count + 2; person++)
        starts[person] += starts[person - 1];
    for (size_t sample = 0; sample < samples; sample++)
        if (people[sample] != FM_NOBODY)
            members[starts[people[sample] + 1]++] = sample;
    return (fm_members){starts, members};
}
