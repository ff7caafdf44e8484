/*
 * The finder's file: a container with these sections, whose sizes the format's version fixes.
 *
 *     CASC   stages:u32, then for each stage
 *                threshold + 32768:u32, 8 x 8 probes:u32, 8 x 16 votes:i8
 *     REGR   5 x 56 units of the steps, 16 units of the judge, its 16 weights:f32, its bias:f32
 *                a unit is gain:f32, bias:f32, 2016 weights:i8
 *     slck   optional: the cascade's slack:u32
 */
#include "face/cascade/finder.h"

#include "core/container.h"

#include <stdlib.h>
#include <string.h>

enum {
    STAGE_PROBES = FM_FERNS_PER_STAGE * FM_FERN_PROBES,
    STAGE_VOTES = FM_FERNS_PER_STAGE * FM_FERN_LEAVES
};

static void write_cascade(fm_writer *writer, const fm_cascade *cascade)
{
    fm_write_u32(writer, (uint32_t)cascade->stage_count);
    for (ptrdiff_t stage = 0; stage < cascade->stage_count; stage++) {
        fm_write_u32(writer, (uint32_t)(cascade->thresholds[stage] - INT16_MIN));
        for (int i = 0; i < STAGE_PROBES; i++)
            fm_write_u32(writer, cascade->probes[stage * STAGE_PROBES + i]);
        fm_write_bytes(writer, cascade->votes + stage * STAGE_VOTES, STAGE_VOTES);
    }
}

static void read_codes(fm_reader *reader, int8_t *codes, size_t count)
{
    const void *bytes = fm_read_bytes(reader, count);
    if (bytes)
        memcpy(codes, bytes, count);
}

static void read_cascade(fm_reader *reader, fm_cascade *cascade)
{
    cascade->stage_count = (int)fm_read_below(reader, FM_CASCADE_STAGES + 1);
    fm_read_check(reader, cascade->stage_count > 0);
    for (ptrdiff_t stage = 0; stage < cascade->stage_count; stage++) {
        cascade->thresholds[stage] =
            (int16_t)((int)fm_read_below(reader, UINT16_MAX + 1) + INT16_MIN);
        for (int i = 0; i < STAGE_PROBES; i++)
            cascade->probes[stage * STAGE_PROBES + i] =
                (uint16_t)fm_read_below(reader, FM_WINDOW_VALUES);
        read_codes(reader, cascade->votes + stage * STAGE_VOTES, STAGE_VOTES);
    }
    for (size_t i = 0; i < FM_COUNT_OF(cascade->votes); i++)
        fm_read_check(reader, abs(cascade->votes[i]) <= FM_FERN_LARGEST_VOTE);
}

static void write_units(fm_writer *writer, const fm_linear_unit *units, size_t count)
{
    for (const fm_linear_unit *unit = units; unit < units + count; unit++) {
        fm_write_floats(writer, &unit->gain, 1);
        fm_write_floats(writer, &unit->bias, 1);
        fm_write_bytes(writer, unit->weights, sizeof unit->weights);
    }
}

static void read_units(fm_reader *reader, fm_linear_unit *units, size_t count)
{
    for (fm_linear_unit *unit = units; unit < units + count; unit++) {
        fm_read_floats(reader, &unit->gain, 1);
        fm_read_floats(reader, &unit->bias, 1);
        read_codes(reader, unit->weights, sizeof unit->weights);
    }
}

static void write_regressor(fm_writer *writer, const fm_regressor *regressor)
{
    for (int step = 0; step < FM_REGRESSOR_STEPS; step++)
        write_units(writer, regressor->steps[step], FM_SHAPE_VALUES);
    write_units(writer, regressor->judge_units, FM_JUDGE_UNITS);
    fm_write_floats(writer, regressor->judge_weights, FM_JUDGE_UNITS);
    fm_write_floats(writer, &regressor->judge_bias, 1);
}

static void read_regressor(fm_reader *reader, fm_regressor *regressor)
{
    for (int step = 0; step < FM_REGRESSOR_STEPS; step++)
        read_units(reader, regressor->steps[step], FM_SHAPE_VALUES);
    read_units(reader, regressor->judge_units, FM_JUDGE_UNITS);
    fm_read_floats(reader, regressor->judge_weights, FM_JUDGE_UNITS);
    fm_read_floats(reader, &regressor->judge_bias, 1);
}

fm_status_t fm_cascade_finder_save(const fm_cascade_finder *finder, void **bytes, size_t *size)
{
    fm_writer writer = fm_writer_open(&fm_finder_file);
    size_t mark = fm_write_section(&writer, "CASC");
    write_cascade(&writer, &finder->cascade);
    fm_write_section_end(&writer, mark);
    mark = fm_write_section(&writer, "REGR");
    write_regressor(&writer, &finder->regressor);
    fm_write_section_end(&writer, mark);
    mark = fm_write_section(&writer, "slck");
    fm_write_u32(&writer, (uint32_t)finder->cascade.slack);
    fm_write_section_end(&writer, mark);
    return fm_writer_close(&writer, bytes, size);
}

fm_status_t fm_cascade_finder_load(const void *bytes, size_t size, fm_arena *arena,
                                   const fm_cascade_finder **finder)
{
    fm_reader sections;
    FM_TRY(fm_reader_open(&fm_finder_file, bytes, size, &sections));
    fm_cascade_finder *loaded = FM_NEW(arena, fm_cascade_finder, 1);
    if (!loaded)
        return FM_ERROR_MEMORY;

    fm_reader reader = fm_read_section(sections, "CASC");
    read_cascade(&reader, &loaded->cascade);
    FM_TRY(fm_reader_close(&reader, "face detector"));
    reader = fm_read_section(sections, "REGR");
    read_regressor(&reader, &loaded->regressor);
    FM_TRY(fm_reader_close(&reader, "landmark regressor"));
    reader = fm_read_section(sections, "slck");
    if (!reader.failed) {
        loaded->cascade.slack = (int)fm_read_below(&reader, FM_MOST_SLACK + 1);
        FM_TRY(fm_reader_close(&reader, "face detector"));
    }
    *finder = loaded;
    return FM_OK;
}
