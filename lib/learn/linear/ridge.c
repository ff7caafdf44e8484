/* By the normal equations, whose matrix is summed a few thousand rows at a time. */
#include "learn/linear/ridge.h"

#include <float.h>
#include <string.h>

enum { ROWS_AT_ONCE = 4096, LONGEST_FEATURES = 32768 /* Their matrix takes 4 GB. */ };

static void find_mean(const fm_table *table, float *row, float *mean)
{
    memset(mean, 0, table->columns * sizeof *mean);
    for (size_t r = 0; r < table->row_count; r++) {
        fm_table_read(table, r, (fm_span){0, table->columns}, row);
        for (size_t i = 0; i < table->columns; i++)
            mean[i] += (row[i] - mean[i]) / (float)(r + 1);
    }
}

static fm_status_t solve(const fm_dataset *data, fm_matrix targets, float ridge,
                         fm_progress progress, fm_arena *scratch, float *mean, fm_matrix weights)
{
    const size_t count = data->table.row_count, length = data->table.columns;
    const fm_matrix scatter = fm_matrix_new(scratch, length, length);
    fm_matrix rows = fm_matrix_new(scratch, FM_MIN(count, ROWS_AT_ONCE), length);
    fm_matrix wanted = fm_matrix_new(scratch, rows.rows, targets.columns);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    find_mean(&data->table, rows.values, mean);
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        FM_TRY(fm_progress_report(progress, 0.9 * (double)first / (double)count));
        rows.rows = wanted.rows = FM_MIN(count - first, ROWS_AT_ONCE);
        for (size_t r = 0; r < rows.rows; r++) {
            float *row = fm_row(rows, r);
            fm_table_read(&data->table, first + r, (fm_span){0, length}, row);
            for (size_t i = 0; i < length; i++)
                row[i] -= mean[i];
            memcpy(fm_row(wanted, r), fm_row(targets, (first + r) / data->views),
                   targets.columns * sizeof(float));
        }
        fm_multiply_self(1, rows, FM_TRANSPOSED, 1, scatter);
        fm_multiply(1, wanted, FM_TRANSPOSED, rows, FM_PLAIN, first > 0, weights);
    }
    FM_TRY(fm_progress_report(progress, 0.9));
    double trace = FLT_MIN;
    for (size_t i = 0; i < length; i++)
        trace += fm_row(scatter, i)[i];
    for (size_t i = 0; i < length; i++)
        fm_row(scatter, i)[i] += ridge * (float)(trace / (double)data->samples);
    return fm_solve(scatter, weights);
}

fm_status_t fm_ridge_fit(const fm_dataset *data, fm_matrix targets, float ridge,
                         fm_progress progress, float *mean, fm_matrix weights)
{
    if (data->table.columns > LONGEST_FEATURES)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "a student takes at most %d reduced features, and these are %zu; lower "
                       "reduce.dimensions",
                       LONGEST_FEATURES, data->table.columns);
    fm_arena scratch = {0};
    const fm_status_t status = solve(data, targets, ridge, progress, &scratch, mean, weights);
    fm_arena_free(&scratch);
    return status;
}
