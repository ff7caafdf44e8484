/*
 * The RBM's batches. They are dealt out by whole teams (a person, a nameless sample, or a listed
 * pair), so that each row's partners are in its batch and the penalty's gradient is exact. A team
 * of n rows that is larger than a batch is cut at random into parts of m, whose penalty is
 * multiplied by (n - 1) / (m - 1), which keeps the gradient unbiased.
 */
#include "learn/rbm.h"

typedef struct {
    size_t *rows;
    size_t count;
    bool likelihood;
} team;

struct fm_rbm_dealer {
    const fm_table *table;
    team *teams;
    size_t *order;
    size_t team_count;
    size_t batch_rows;
    fm_rbm_batch batch;
};

/* Takes the room for the team's rows from `*next_row`. */
static void add_team(fm_rbm_dealer *dealer, const size_t *samples, size_t count, size_t views,
                     bool likelihood, size_t **next_row)
{
    dealer->teams[dealer->team_count++] = (team){*next_row, count * views, likelihood};
    for (size_t i = 0; i < count * views; i++)
        *(*next_row)++ = samples[i / views] * views + i % views;
}

fm_rbm_dealer *fm_rbm_dealer_new(const fm_rbm *rbm, const fm_dataset *data, size_t batch_rows,
                                 fm_arena *arena)
{
    const size_t most_teams = data->samples + data->pair_count;
    const size_t total_rows = (data->samples + 2 * data->pair_count) * data->views;
    const fm_groups people =
        fm_group_by_person(data->people, data->samples, data->person_count, arena);
    size_t *next_row = FM_NEW(arena, size_t, total_rows);
    fm_rbm_dealer *dealer = FM_NEW(arena, fm_rbm_dealer, 1);
    if (!dealer)
        return NULL;
    dealer->table = &data->table;
    dealer->teams = FM_NEW(arena, team, most_teams);
    dealer->order = FM_NEW(arena, size_t, most_teams);
    dealer->batch_rows = batch_rows;
    dealer->batch = fm_rbm_batch_new(rbm, FM_MIN(2 * batch_rows, total_rows), arena);
    if (arena->failed)
        return NULL;

    for (size_t person = 0; person < data->person_count; person++)
        add_team(dealer, people.samples + people.starts[person],
                 people.starts[person + 1] - people.starts[person], data->views, true, &next_row);
    for (size_t sample = 0; sample < data->samples; sample++)
        if (data->people[sample] == FM_NOBODY)
            add_team(dealer, &sample, 1, data->views, true, &next_row);
    for (size_t p = 0; p < data->pair_count; p++) {
        const size_t samples[] = {data->pairs[p].first, data->pairs[p].second};
        if (data->pairs[p].same)
            add_team(dealer, samples, 2, data->views, false, &next_row);
    }
    return dealer;
}

static void learn_batch(fm_rbm *rbm, fm_rbm_dealer *dealer, float rate, fm_random *random)
{
    fm_rbm_batch *batch = &dealer->batch;
    fm_rbm_sample(rbm, batch, random);
    fm_rbm_ascend(rbm, batch, rate / (float)dealer->batch_rows);
    batch->rows = batch->group_count = 0;
}

static void add_part(fm_rbm_dealer *dealer, const team *whole, size_t first, size_t count,
                     const fm_rbm_settings *settings)
{
    float beta = settings->averaged ? settings->beta / (float)whole->count : settings->beta;
    if (count > 1)
        beta *= (float)(whole->count - 1) / (float)(count - 1);
    fm_rbm_batch *batch = &dealer->batch;
    fm_table_gather(dealer->table, whole->rows + first, 0,
                    fm_matrix_rows(batch->visible, batch->rows, count));
    batch->groups[batch->group_count++] = (fm_rbm_group){count, beta, whole->likelihood};
    batch->rows += count;
}

fm_status_t fm_rbm_epoch(fm_rbm *rbm, fm_rbm_dealer *dealer, const fm_rbm_settings *settings,
                         fm_random *random, fm_progress progress)
{
    fm_random_permutation(random, dealer->order, dealer->team_count);
    for (size_t t = 0; t < dealer->team_count; t++) {
        const team *whole = &dealer->teams[dealer->order[t]];
        const size_t parts = (whole->count + dealer->batch_rows - 1) / dealer->batch_rows;
        if (parts > 1)
            fm_random_shuffle(random, whole->rows, whole->count);
        for (size_t part = 0; part < parts; part++) {
            const size_t first = whole->count * part / parts;
            add_part(dealer, whole, first, whole->count * (part + 1) / parts - first, settings);
            if (dealer->batch.rows < dealer->batch_rows)
                continue;
            learn_batch(rbm, dealer, settings->rate, random);
            FM_TRY(fm_progress_report(progress, (double)t / (double)dealer->team_count));
        }
    }
    if (dealer->batch.rows > 0)
        learn_batch(rbm, dealer, settings->rate, random);
    return fm_progress_report(progress, 1);
}
