/* A stage's stored form; docs/file-formats.md gives the layout. */
#include "learn/stage.h"

typedef enum { IDENTITY, FLOAT_WEIGHTS, INT8_WEIGHTS, WEIGHT_FORM_COUNT } weight_form;

/* The fewest bytes that a span and a map take. */
enum { SPAN_SIZE = 8, MAP_SIZE = 16 + SPAN_SIZE };

static void write_optional(fm_writer *writer, const float *values, size_t count)
{
    fm_write_u32(writer, values != NULL);
    if (values)
        fm_write_floats(writer, values, count);
}

static void write_map(const fm_map *map, fm_writer *writer)
{
    fm_write_u32(writer, (uint32_t)map->span_count);
    for (size_t s = 0; s < map->span_count; s++) {
        fm_write_u32(writer, (uint32_t)map->spans[s].offset);
        fm_write_u32(writer, (uint32_t)map->spans[s].length);
    }
    fm_write_u32(writer, (uint32_t)map->rows);
    if (map->codes) {
        fm_write_u32(writer, INT8_WEIGHTS);
        fm_write_floats(writer, map->steps, map->rows);
        fm_write_bytes(writer, map->codes, map->rows * map->columns);
    } else if (map->weights) {
        fm_write_u32(writer, FLOAT_WEIGHTS);
        fm_write_floats(writer, map->weights, map->rows * map->columns);
    } else {
        fm_write_u32(writer, IDENTITY);
    }
    write_optional(writer, map->bias, map->rows);
}

void fm_stage_write(const fm_stage *stage, fm_writer *writer)
{
    fm_write_u32(writer, stage->kind);
    fm_write_u32(writer, stage->activation);
    fm_write_u32(writer, stage->normalization);
    write_optional(writer, stage->centre, stage->inputs);
    write_optional(writer, stage->gain, stage->inputs);
    write_optional(writer, stage->visible_bias, stage->inputs);
    fm_write_u32(writer, (uint32_t)stage->map_count);
    for (size_t m = 0; m < stage->map_count; m++)
        write_map(&stage->maps[m], writer);
}

static float *read_optional(fm_reader *reader, fm_arena *arena, size_t count)
{
    return fm_read_below(reader, 2) ? fm_read_float_array(reader, arena, count) : NULL;
}

static void read_spans(fm_reader *reader, size_t inputs, fm_arena *arena, fm_map *map)
{
    map->span_count = fm_read_count(reader, SPAN_SIZE);
    map->spans = FM_NEW(arena, fm_span, map->span_count);
    if (!map->spans) {
        reader->failed = true;
        return;
    }
    for (size_t s = 0; s < map->span_count; s++) {
        const size_t offset = fm_read_u32(reader);
        const size_t length = fm_read_u32(reader);
        if (!fm_read_check(reader, offset < inputs && length <= inputs - offset &&
                                       length <= inputs - map->columns))
            return;
        map->spans[s] = (fm_span){offset, length};
        map->columns += length;
    }
}

static void read_map(fm_reader *reader, const fm_stage *stage, fm_arena *arena, fm_map *map)
{
    read_spans(reader, stage->inputs, arena, map);
    map->rows = fm_read_u32(reader);
    fm_read_check(reader, map->columns > 0 && fm_map_outputs(stage, map) > 0);
    const size_t weight_count = fm_product(map->rows, map->columns);
    switch (fm_read_below(reader, WEIGHT_FORM_COUNT)) {
    case INT8_WEIGHTS:
        map->steps = fm_read_float_array(reader, arena, map->rows);
        map->codes = fm_read_array(reader, arena, weight_count, 1);
        break;
    case FLOAT_WEIGHTS:
        map->weights = fm_read_float_array(reader, arena, weight_count);
        break;
    default:
        fm_read_check(reader, map->rows == map->columns);
    }
    map->bias = read_optional(reader, arena, map->rows);
}

void fm_stage_read(fm_reader *reader, size_t inputs, fm_arena *arena, fm_stage *stage)
{
    *stage = (fm_stage){.inputs = inputs};
    stage->kind = fm_read_below(reader, FM_STAGE_KIND_COUNT);
    stage->activation = fm_read_below(reader, FM_ACTIVATION_COUNT);
    stage->normalization = fm_read_below(reader, FM_NORMALIZATION_COUNT);
    stage->centre = read_optional(reader, arena, inputs);
    stage->gain = read_optional(reader, arena, inputs);
    stage->visible_bias = read_optional(reader, arena, inputs);
    stage->map_count = fm_read_count(reader, MAP_SIZE);
    stage->maps = FM_NEW(arena, fm_map, stage->map_count);
    if (!stage->maps) {
        reader->failed = true;
        return;
    }
    /* Identities take no space in the file, so they must not be able to widen a vector. */
    size_t copied = 0;
    for (size_t m = 0; m < stage->map_count && fm_read_check(reader, copied <= inputs); m++) {
        fm_map *map = &stage->maps[m];
        read_map(reader, stage, arena, map);
        copied += map->weights || map->codes ? 0 : map->rows;
    }
    fm_read_check(reader, copied <= inputs);
}
