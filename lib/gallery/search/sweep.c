/*
 * The bound is that of search.c, with two changes. A probe has 7 bits here, so its error is
 * measured and not bounded. And the kernel reckons in floats, so the norms are shrunk and the
 * reaches stretched by more than its rounding.
 */
#include "gallery/search/sweep.h"

#include "kernels/panel.h"
#include "kernels/scan.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { BLOCK_ROWS = 128, CACHE_LINE = 64 };

static const float ROUNDING = 16 * FLT_EPSILON;
static const float LEAST_REACH = 1e-17F; /* Its square is above what underflows. */

typedef struct {
    fm_panel panel;
    float errors[FM_PANEL_PROBES];
    size_t first, count;
} probe_group;

typedef struct {
    size_t first, count;
    int16_t *offsets; /* a query that is FM_PANEL_OFFSET throughout */
    fm_panel_row rows[BLOCK_ROWS];
    fm_panel_result results[BLOCK_ROWS];
} row_block;

static void pack_probe(const fm_sweep *sweep, const float *values, size_t length, size_t probe,
                       int8_t *codes, probe_group *group)
{
    const fm_scale scale = fm_quantize_bytes(values, length, FM_PANEL_LEVELS, codes);
    double squared_error = 0;
    for (size_t i = 0; i < length; i++) {
        const double error = values[i] - (double)scale.step * codes[i];
        squared_error += error * error;
        group->panel.codes[(i / FM_PANEL_DEPTH * FM_PANEL_PROBES + probe) * FM_PANEL_DEPTH +
                           i % FM_PANEL_DEPTH] = (uint8_t)(codes[i] + FM_PANEL_OFFSET);
    }
    group->errors[probe] = sweep->exact ? (float)sqrt(squared_error) + LEAST_REACH : 0;
    group->panel.steps[probe] = scale.step;
    group->panel.squared_norms[probe] = scale.squared_norm * (1 - ROUNDING);
    group->panel.reaches[probe] = INFINITY;
}

/* The places that no probe takes are far from every row. */
static fm_status_t pack_group(const fm_sweep *sweep, fm_matrix probes, size_t first,
                              fm_arena *arena, probe_group *group)
{
    uint8_t *memory = fm_arena_alloc(arena, sweep->pitch + 1, FM_PANEL_PROBES);
    int8_t *codes = FM_NEW(arena, int8_t, sweep->pitch);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    group->panel.codes = memory + -(uintptr_t)memory % CACHE_LINE;
    group->first = first;
    group->count = FM_MIN(probes.rows - first, FM_PANEL_PROBES);
    for (size_t probe = 0; probe < group->count; probe++)
        pack_probe(sweep, fm_row(probes, first + probe), probes.columns, probe, codes, group);
    for (size_t probe = group->count; probe < FM_PANEL_PROBES; probe++)
        group->panel.squared_norms[probe] = FLT_MAX / 2;
    return FM_OK;
}

static void describe_rows(const fm_sweep *sweep, size_t length, row_block *block)
{
    const float error_per_step =
        sweep->exact ? (float)(FM_QUANTIZE_ERROR * sqrt((double)length)) : 0;
    int32_t excesses[BLOCK_ROWS];
    fm_scan()->products(sweep->codes + block->first * sweep->pitch, block->count, sweep->pitch,
                        block->offsets, excesses);
    for (size_t i = 0; i < block->count; i++) {
        const fm_scale scale = sweep->scales[block->first + i];
        block->rows[i] = (fm_panel_row){scale.step, scale.squared_norm * (1 - ROUNDING),
                                        error_per_step * scale.step, excesses[i]};
    }
}

/* A reach may have fallen since the kernel ran, so each pair is tested again. */
static void visit_row(const fm_sweep *sweep, const row_block *block, size_t index,
                      probe_group *group)
{
    fm_panel *panel = &group->panel;
    const fm_panel_row row = block->rows[index];
    const int32_t *products = block->results[index].products;
    const uint8_t *near = block->results[index].is_near;
    for (const uint8_t *next = near; (next = memchr(next, 1, (size_t)(near + group->count - next)));
         next++) {
        const size_t probe = (size_t)(next - near);
        if (!fm_panel_is_near(panel, probe, row, products[probe]))
            continue;
        const double radius =
            sweep->visit(sweep->context, group->first + probe, block->first + index,
                         fm_panel_distance(panel, probe, row, products[probe]));
        panel->reaches[probe] = (float)(radius + group->errors[probe]) * (1 + ROUNDING);
    }
}

static fm_status_t run(const fm_sweep *sweep, fm_matrix probes, fm_arena *scratch)
{
    const size_t group_count = (probes.rows + FM_PANEL_PROBES - 1) / FM_PANEL_PROBES;
    probe_group *groups = FM_NEW(scratch, probe_group, group_count);
    row_block *block = FM_NEW(scratch, row_block, 1);
    int16_t *offsets = FM_NEW(scratch, int16_t, sweep->pitch);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    block->offsets = offsets;
    for (size_t i = 0; i < sweep->pitch; i++)
        offsets[i] = FM_PANEL_OFFSET;
    for (size_t g = 0; g < group_count; g++)
        FM_TRY(pack_group(sweep, probes, g * FM_PANEL_PROBES, scratch, &groups[g]));
    const fm_panel_kernel kernel = fm_panel_kernel_at(0);
    for (; block->first < sweep->count; block->first += BLOCK_ROWS) {
        block->count = FM_MIN(sweep->count - block->first, BLOCK_ROWS);
        describe_rows(sweep, probes.columns, block);
        for (probe_group *group = groups; group < groups + group_count; group++) {
            kernel(&group->panel, sweep->codes + block->first * sweep->pitch, block->rows,
                   block->count, sweep->pitch, block->results);
            for (size_t i = 0; i < block->count; i++)
                if (block->results[i].near)
                    visit_row(sweep, block, i, group);
        }
    }
    return FM_OK;
}

fm_status_t fm_sweep_run(const fm_sweep *sweep, fm_matrix probes)
{
    fm_arena scratch = {0};
    const fm_status_t status = run(sweep, probes, &scratch);
    fm_arena_free(&scratch);
    return status;
}
