#include "eval/trials.h"

#include "support/escape.h"
#include "support/output.h"
#include "support/parallel.h"
#include "work/outputs.h"

#include <math.h>

enum { TRIALS_AT_ONCE = 1024 };

const measure PAIR_MEASURES[PAIR_MEASURE_COUNT] = {
    [ACCURACY] = {"accuracy", "accuracy"},
    [AREA_UNDER_CURVE] = {"auc", "AUC"},
    [EQUAL_ERROR_RATE] = {"eer", "EER"},
    [TRUE_ACCEPTS_AT_1_PERCENT] = {"tar_at_far_0.01", "TAR at 1%"},
    [TRUE_ACCEPTS_AT_1_PERMILLE] = {"tar_at_far_0.001", "TAR at 0.1%"},
    [TRUE_ACCEPTS_AT_THRESHOLD] = {"own_tar", "own TAR"},
    [FALSE_ACCEPTS_AT_THRESHOLD] = {"own_far", "own FAR"},
};

void add_trial(arena *memory, trial_list *trials, sample_pair pair, size_t round)
{
    *APPEND(memory, trials->items, trials->count) = (trial){pair, round, INFINITY, NAN};
}

double distance_between(const session *run, const float *first, const float *second)
{
    double distance = 0;
    if (!first || !second ||
        fm_model_compare(run->model, first, second, fm_model_template_length(run->model),
                         &distance) != FM_OK)
        return INFINITY;
    return distance;
}

typedef struct {
    const session *run;
    const float *const *templates;
    double rate;
    trial_list trials;
} scoring_job;

static bool is_accepted(const scoring_job *job, sample_pair pair)
{
    const session *run = job->run;
    fm_verdict_t *verdict = NULL;
    if (fm_model_verify_templates(run->model, job->templates[pair.first],
                                  job->templates[pair.second], fm_model_template_length(run->model),
                                  job->rate, run->options, &verdict) != FM_OK)
        give_up(fm_last_error());
    const bool same = fm_verdict_same(verdict);
    fm_verdict_destroy(verdict);
    return same;
}

static void *score_some(void *context, size_t part, arena *memory)
{
    (void)memory;
    const scoring_job *job = context;
    const size_t end = SMALLER((part + 1) * TRIALS_AT_ONCE, job->trials.count);
    for (size_t i = part * TRIALS_AT_ONCE; i < end; i++) {
        trial *next = &job->trials.items[i];
        next->distance = distance_between(job->run, job->templates[next->pair.first],
                                          job->templates[next->pair.second]);
        next->probability =
            isinf(next->distance) ? 0 : fm_model_probability(job->run->model, next->distance);
        next->accepted =
            !isnan(job->rate) && !isinf(next->distance) && is_accepted(job, next->pair);
    }
    return NULL;
}

static void show_scoring(void *context, size_t part, void *result)
{
    (void)result;
    const scoring_job *job = context;
    progress_show(NULL, "comparing", (double)(part * TRIALS_AT_ONCE) / (double)job->trials.count);
}

void score_trials(const session *run, const float *const *templates, double rate, trial_list trials)
{
    scoring_job job = {run, templates, rate, trials};
    progress_start();
    run_in_parallel((trials.count + TRIALS_AT_ONCE - 1) / TRIALS_AT_ONCE, run->threads, score_some,
                    show_scoring, &job);
}

bool roc_of_trials(trial_list trials, fm_roc_t **roc)
{
    SCRATCH(scratch);
    double *distances = arena_array(&scratch, trials.count, sizeof *distances);
    uint8_t *same = arena_array(&scratch, trials.count, sizeof *same);
    for (size_t i = 0; i < trials.count; i++) {
        distances[i] = trials.items[i].distance;
        same[i] = trials.items[i].pair.same;
    }
    const fm_status_t status = fm_roc_create(distances, same, trials.count, roc);
    return check(status);
}

bool measure_trials(trial_list trials, bool verified, double values[PAIR_MEASURE_COUNT])
{
    fm_roc_t *roc = NULL;
    TRY(roc_of_trials(trials, &roc));
    /* Each is indexed by `same`. */
    double pairs[2] = {0};
    double right[2] = {0};
    double accepted[2] = {0};
    for (const trial *next = trials.items; next < trials.items + trials.count; next++) {
        const bool same = next->pair.same;
        pairs[same]++;
        right[same] +=
            isnan(next->probability) ? NAN : (double)((next->probability >= 0.5) == same);
        accepted[same] += verified ? (double)next->accepted : NAN;
    }
    values[ACCURACY] = (right[true] / pairs[true] + right[false] / pairs[false]) / 2;
    values[AREA_UNDER_CURVE] = fm_roc_auc(roc);
    values[EQUAL_ERROR_RATE] = fm_roc_eer(roc);
    /* A rate of 1 in n cannot be measured on fewer than n pairs of strangers. */
    values[TRUE_ACCEPTS_AT_1_PERCENT] =
        pairs[false] >= 100 ? fm_roc_true_accept_rate(roc, 0.01) : NAN;
    values[TRUE_ACCEPTS_AT_1_PERMILLE] =
        pairs[false] >= 1000 ? fm_roc_true_accept_rate(roc, 0.001) : NAN;
    values[TRUE_ACCEPTS_AT_THRESHOLD] = accepted[true] / pairs[true];
    values[FALSE_ACCEPTS_AT_THRESHOLD] = accepted[false] / pairs[false];
    fm_roc_destroy(roc);
    return true;
}

bool write_trials(const scoreboard *board, const sample_list *samples, trial_list trials)
{
    const char *path = given(board->run, FLAG_SCORES);
    if (!path)
        return true;
    output out;
    TRY(output_open(board->run->memory, path, &out));
    fprintf(out.file, "%s" PAIR_SCORES_HEADER, board->round_name);
    for (const trial *next = trials.items; next < trials.items + trials.count; next++) {
        fprintf(out.file, "%zu,", next->round);
        put_csv(out.file, samples->items[next->pair.first].name);
        fputc(',', out.file);
        put_csv(out.file, samples->items[next->pair.second].name);
        fprintf(out.file, ",%d,%.9g,", next->pair.same, next->distance);
        if (!isnan(next->probability))
            fprintf(out.file, "%.9g", next->probability);
        fputc('\n', out.file);
    }
    return output_close(&out, true);
}
