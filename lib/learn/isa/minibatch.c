/*
 * Mini-batch descent with momentum. Each map moves by a set share of its own length, whatever the
 * scale of its gradient, so one rate serves all layers and all kinds of input:
 *
 *     m = momentum m + dE/dW,        W = W - rate (1 - step / steps) |W| m / |m|
 *
 * A batch is some of the job's pairs, each sample in a random view and under dropout. Where two of
 * its samples have labels they are a pair too, which gives many more hard strangers for no more
 * passes. Samples without labels stay in their listed pairs alone.
 */
#include "learn/isa/train.h"

struct fm_isa_minibatch {
    fm_isa_job *job;
    const void **rows;
    int32_t *people;    /* for each row */
    fm_pair_list pairs; /* of rows */
    fm_isa_workspace workspace;
};

fm_isa_minibatch *fm_isa_minibatch_new(fm_isa_job *job, fm_arena *arena)
{
    const size_t rows = 2 * job->settings.batch;
    fm_isa_minibatch optimizer = {job, FM_NEW(arena, const void *, rows)};
    optimizer.people = FM_NEW(arena, int32_t, rows);
    optimizer.pairs.pairs = FM_NEW_MATRIX(arena, fm_pair, rows, rows / 2);
    optimizer.workspace = fm_isa_workspace_new(rows, job->network.outputs, arena);
    return arena->failed ? NULL : fm_arena_copy(arena, &optimizer, 1, sizeof optimizer);
}

static void add_row(fm_isa_minibatch *optimizer, size_t row, size_t sample)
{
    const fm_dataset *data = optimizer->job->data;
    const size_t view = fm_random_below(optimizer->job->random, data->views);
    optimizer->rows[row] = data->table.rows[sample * data->views + view];
    optimizer->people[row] = data->people[sample];
}

/* Pairs a labelled row with each labelled one before `end`. */
static void add_implied_pairs(fm_isa_minibatch *optimizer, size_t row, size_t end)
{
    const int32_t *people = optimizer->people;
    for (size_t other = 0; people[row] != FM_NOBODY && other < end; other++)
        if (people[other] != FM_NOBODY && optimizer->rows[other] != optimizer->rows[row])
            optimizer->pairs.pairs[optimizer->pairs.count++] =
                (fm_pair){other, row, people[other] == people[row]};
}

static fm_table draw_batch(fm_isa_minibatch *optimizer)
{
    const fm_isa_job *job = optimizer->job;
    const size_t rows = 2 * job->settings.batch;
    optimizer->pairs.count = 0;
    for (size_t row = 0; row < rows; row += 2) {
        const fm_pair pair = job->pairs.pairs[fm_random_below(job->random, job->pairs.count)];
        add_row(optimizer, row, pair.first);
        add_row(optimizer, row + 1, pair.second);
        optimizer->pairs.pairs[optimizer->pairs.count++] = (fm_pair){row, row + 1, pair.same};
        add_implied_pairs(optimizer, row, row);
        add_implied_pairs(optimizer, row + 1, row);
    }
    fm_table batch = job->data->table;
    batch.rows = optimizer->rows;
    batch.row_count = rows;
    return batch;
}

double fm_isa_minibatch_step(fm_isa_minibatch *optimizer, size_t step)
{
    fm_isa_job *job = optimizer->job;
    fm_isa_settings *settings = &job->settings;
    fm_isa_workspace *workspace = &optimizer->workspace;
    const fm_matrix outputs = fm_isa_forward(&job->network, draw_batch(optimizer),
                                             (fm_dropout){settings->dropout, job->random});
    if (step == 0)
        fm_isa_loss_start(&settings->loss, settings->steepness, outputs, optimizer->pairs,
                          workspace);
    const double loss = fm_isa_loss_evaluate(&settings->loss, outputs, optimizer->pairs, workspace);
    fm_isa_backward(&job->network, workspace->gradient, FM_ISA_MOMENTUM);

    fm_isa_move(&job->network, settings->rate * (1 - (float)step / (float)settings->steps));
    /* The loss's curvature in the threshold is at most 1/4, so a step of 1 is safe. */
    settings->loss.threshold -= workspace->threshold_gradient;
    return loss;
}
