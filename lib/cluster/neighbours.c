/*
 * The vectors are centred before they are quantised, so that few bits are spent on what they all
 * share.
 */
#include "cluster/neighbours.h"

#include "core/parallel.h"
#include "gallery/search/sweep.h"
#include "kernels/scan.h"

#include <math.h>

typedef struct {
    const fm_neighbour_search *search;
    float *mean;
    fm_sweep sweep;
    fm_neighbours *found;
} search_job;

typedef struct {
    const search_job *job;
    size_t first;
    float (*distances)[FM_NEIGHBOURS];
} probe_block;

static void centre(const search_job *job, size_t member, float *centred)
{
    const fm_matrix vectors = job->search->vectors;
    const float *values = fm_row(vectors, job->search->members[member]);
    for (size_t i = 0; i < vectors.columns; i++)
        centred[i] = values[i] - job->mean[i];
}

static double offer(void *context, size_t probe, size_t member, float distance)
{
    const probe_block *block = context;
    fm_neighbours *list = &block->job->found[block->first + probe];
    float *distances = block->distances[probe];
    const size_t last = FM_NEIGHBOURS - 1;
    if (member != block->first + probe && (list->count <= last || distance < distances[last])) {
        list->count += list->count <= last;
        size_t place = list->count - 1;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            list->rows[place] = list->rows[place - 1];
        }
        distances[place] = distance;
        list->rows[place] = block->job->search->members[member];
    }
    return list->count <= last ? INFINITY : sqrtf(fmaxf(distances[last], 0));
}

static fm_status_t search_block(void *context, size_t index, size_t worker)
{
    (void)worker;
    const search_job *job = context;
    const size_t first = index * FM_SWEEP_PROBES;
    fm_arena scratch = {0};
    const fm_matrix probes =
        fm_matrix_new(&scratch, FM_MIN(job->search->probe_count - first, FM_SWEEP_PROBES),
                      job->search->vectors.columns);
    probe_block block = {job, first,
                         fm_arena_alloc(&scratch, probes.rows, sizeof *block.distances)};
    for (size_t i = 0; !scratch.failed && i < probes.rows; i++) {
        centre(job, first + i, fm_row(probes, i));
        job->found[first + i].count = 0;
    }
    fm_sweep sweep = job->sweep;
    sweep.context = &block;
    const fm_status_t status = scratch.failed ? FM_ERROR_MEMORY : fm_sweep_run(&sweep, probes);
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t quantize(search_job *job, fm_arena *arena)
{
    const fm_neighbour_search *search = job->search;
    const size_t count = search->member_count, length = search->vectors.columns;
    const size_t pitch = (length + FM_SCAN_STEP - 1) / FM_SCAN_STEP * FM_SCAN_STEP;
    int8_t *codes = FM_NEW_MATRIX(arena, int8_t, count, pitch);
    fm_scale *scales = FM_NEW(arena, fm_scale, count);
    float *centred = FM_NEW(arena, float, length);
    job->mean = FM_NEW(arena, float, length);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t member = 0; member < count; member++)
        for (size_t i = 0; i < length; i++)
            job->mean[i] += fm_row(search->vectors, search->members[member])[i] / (float)count;
    for (size_t member = 0; member < count; member++) {
        centre(job, member, centred);
        scales[member] = fm_quantize_bytes(centred, length, INT8_MAX, codes + member * pitch);
        scales[member].squared_norm += search->biases ? search->biases[member] : 0;
    }
    job->sweep = (fm_sweep){codes, scales, count, pitch, false, offer};
    return FM_OK;
}

fm_status_t fm_find_neighbours(const fm_neighbour_search *search, fm_progress progress,
                               fm_neighbours *found)
{
    fm_arena scratch = {0};
    search_job job = {.search = search, .found = found};
    fm_status_t status = quantize(&job, &scratch);
    if (status == FM_OK)
        status = fm_parallel_for((search->probe_count + FM_SWEEP_PROBES - 1) / FM_SWEEP_PROBES,
                                 search->threads, search_block, &job, progress);
    fm_arena_free(&scratch);
    return status;
}
