/*
 * Shrunk whitening. With W for the covariance of a sample about its person's mean:
 *
 *     y = (W + I trace(W) / d)^(-1/2) (x - mean),    and then unit length
 *
 * It damps what varies within a person on this camera, and drops no direction. So unlike LDA it
 * keeps what tells apart people other than the few that it has seen.
 */
#include "train/baseline.h"

#include "learn/linear/lda.h"
#include "learn/linear/pca.h"

#include <math.h>

static fm_status_t whiten(const fm_dataset *data, fm_span input, fm_arena *scratch, fm_arena *arena,
                          fm_stage *stage)
{
    const size_t length = input.length;
    const fm_matrix values = fm_matrix_new(scratch, data->table.row_count, length);
    const fm_matrix within = fm_matrix_new(scratch, length, length);
    float *variances = FM_NEW(scratch, float, length);
    const fm_map map = fm_map_new(arena, &(fm_span){0, length}, 1, length);
    *stage = (fm_stage){FM_STAGE_WHITEN, length, FM_NEW(arena, float, length), .map_count = 1};
    stage->maps = fm_arena_copy(arena, &map, 1, sizeof map);
    if (scratch->failed || arena->failed)
        return FM_ERROR_MEMORY;
    fm_table_gather(&data->table, NULL, input.offset, values);
    fm_centre_columns(values, stage->centre);
    FM_TRY(fm_within_scatter(values, data, within));
    float mean_variance = 0;
    for (size_t i = 0; i < length; i++)
        mean_variance += fm_row(within, i)[i] / (float)length;
    const float ridge = isnormal(mean_variance) ? mean_variance : 1;
    FM_TRY(fm_eigen(within, variances, fm_map_matrix(&map)));
    for (size_t i = 0; i < length * length; i++)
        map.weights[i] /= sqrtf(fmaxf(variances[i / length], 0) + ridge);
    return FM_OK;
}

fm_status_t fm_fit_baseline(fm_baseline kind, const fm_dataset *data, fm_span input,
                            fm_arena *arena, fm_branch *branch)
{
    const fm_stage keep = {FM_STAGE_KEEP, input.length};
    *branch = (fm_branch){input,
                          .stages = fm_arena_copy(arena, &keep, 1, sizeof keep),
                          .stage_count = 1,
                          .distance = FM_DISTANCE_EUCLIDEAN,
                          .normalize = kind != FM_AS_GIVEN,
                          .scale = 1};
    if (!branch->stages)
        return FM_ERROR_MEMORY;
    fm_arena scratch = {0};
    const fm_status_t status =
        kind == FM_WHITENED ? whiten(data, input, &scratch, arena, branch->stages) : FM_OK;
    fm_arena_free(&scratch);
    return status;
}
