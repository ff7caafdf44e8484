/*
 * The RBM's batches. They are made of whole groups (a person, a nameless sample, or a listed
 * pair), so that each row's partners are in its batch and the penalty's gradient is exact. A group
 * of n rows that is larger than a batch is cut at random into parts of m, whose penalty is
 * multiplied by (n - 1) / (m - 1), which keeps the gradient unbiased.
 */
#include "learn/rbm/rbm.h"

typedef struct {
    size_t *rows;
    size_t count;
    bool likelihood;
} group;

struct fm_rbm_batcher {
    const fm_table *table;
    group *groups;
    size_t *order;
    size_t group_count;
    size_t batch_rows, views;
    fm_rbm_batch batch;
};

/* Takes the space for the group's rows from `*next_row`. */
static void add_group(fm_rbm_batcher *batcher, const size_t *samples, size_t count, size_t views,
                      bool likelihood, size_t **next_row)
{
    batcher->groups[batcher->group_count++] = (group){*next_row, count * views, likelihood};
    for (size_t i = 0; i < count * views; i++)
        *(*next_row)++ = samples[i / views] * views + i % views;
}

fm_rbm_batcher *fm_rbm_batcher_new(const fm_rbm *rbm, const fm_dataset *data, size_t batch_rows,
                                   fm_arena *arena)
{
    const size_t most_groups = data->samples + data->pair_count;
    const size_t total_rows = (data->samples + 2 * data->pair_count) * data->views;
    const fm_members people =
        fm_group_by_person(data->people, data->samples, data->person_count, arena);
    size_t *next_row = FM_NEW(arena, size_t, total_rows);
    fm_rbm_batcher *batcher = FM_NEW(arena, fm_rbm_batcher, 1);
    if (!batcher)
        return NULL;
    batcher->table = &data->table;
    batcher->groups = FM_NEW(arena, group, most_groups);
    batcher->order = FM_NEW(arena, size_t, most_groups);
    batcher->batch_rows = batch_rows;
    batcher->views = data->views;
    batcher->batch = fm_rbm_batch_new(rbm, FM_MIN(2 * batch_rows, total_rows), arena);
    if (arena->failed)
        return NULL;

    for (size_t person = 0; person < data->person_count; person++)
        add_group(batcher, people.samples + people.starts[person],
                  people.starts[person + 1] - people.starts[person], data->views, true, &next_row);
    for (size_t sample = 0; sample < data->samples; sample++)
        if (data->people[sample] == FM_NOBODY)
            add_group(batcher, &sample, 1, data->views, true, &next_row);
    for (size_t p = 0; p < data->pair_count; p++) {
        const size_t samples[] = {data->pairs[p].first, data->pairs[p].second};
        if (data->pairs[p].same)
            add_group(batcher, samples, 2, data->views, false, &next_row);
    }
    return batcher;
}

size_t fm_rbm_penalized_rows(const fm_rbm_batcher *batcher)
{
    size_t rows = 0;
    for (const group *next = batcher->groups; next < batcher->groups + batcher->group_count; next++)
        rows += next->count > batcher->views ? next->count : 0;
    return rows;
}

static double learn_batch(fm_rbm *rbm, fm_rbm_batcher *batcher, float rate, fm_random *random)
{
    fm_rbm_batch *batch = &batcher->batch;
    fm_rbm_sample(rbm, batch, random);
    const double loss = fm_rbm_ascend(rbm, batch, rate / (float)batcher->batch_rows);
    batch->rows = batch->group_count = 0;
    return loss / (double)batcher->table->row_count;
}

static void add_part(fm_rbm_batcher *batcher, const group *whole, size_t first, size_t count,
                     const fm_rbm_settings *settings)
{
    float beta = settings->averaged ? settings->beta / (float)whole->count : settings->beta;
    if (count > 1)
        beta *= (float)(whole->count - 1) / (float)(count - 1);
    fm_rbm_batch *batch = &batcher->batch;
    fm_table_gather(batcher->table, whole->rows + first, 0,
                    fm_matrix_rows(batch->visible, batch->rows, count));
    batch->groups[batch->group_count++] = (fm_rbm_group){count, beta, whole->likelihood};
    batch->rows += count;
}

fm_status_t fm_rbm_epoch(fm_rbm *rbm, fm_rbm_batcher *batcher, const fm_rbm_settings *settings,
                         fm_random *random, fm_progress progress, double *loss)
{
    *loss = 0;
    fm_random_permutation(random, batcher->order, batcher->group_count);
    for (size_t t = 0; t < batcher->group_count; t++) {
        const group *whole = &batcher->groups[batcher->order[t]];
        const size_t parts = (whole->count + batcher->batch_rows - 1) / batcher->batch_rows;
        if (parts > 1)
            fm_random_shuffle(random, whole->rows, whole->count);
        for (size_t part = 0; part < parts; part++) {
            const size_t first = whole->count * part / parts;
            add_part(batcher, whole, first, whole->count * (part + 1) / parts - first, settings);
            if (batcher->batch.rows < batcher->batch_rows)
                continue;
            *loss += learn_batch(rbm, batcher, settings->rate, random);
            FM_TRY(fm_progress_report(progress, (double)t / (double)batcher->group_count));
        }
    }
    if (batcher->batch.rows > 0)
        *loss += learn_batch(rbm, batcher, settings->rate, random);
    return fm_progress_report(progress, 1);
}
