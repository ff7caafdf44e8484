/*
 * `eval lfw`. One trainer holds every picture, so features are extracted once. For each fold it
 * leaves that fold's pictures out, and with them their names and pairs, trains, and lets the model
 * decide the fold's pairs: "same" at a probability of 0.5 or more.
 */
#include "commands/commands.h"

#include "eval/fold_cache.h"
#include "eval/report.h"
#include "support/json.h"
#include "work/training.h"

#include <math.h>
#include <stdlib.h>

static const double FARTHEST_THRESHOLD = 1e30;

typedef struct {
    session *run;
    lfw_protocol protocol;
    fold_cache cache;
    intake taken;
    scoreboard board;
    trial_list trials;
} lfw_study;

/* Reads a list like 1,4-6. */
static bool choose_folds(const char *list, size_t folds, bool *chosen)
{
    for (size_t fold = 0; fold < folds; fold++)
        chosen[fold] = !list;
    for (const char *next = list; next;) {
        char *end = NULL;
        const size_t first = strtoul(next, &end, 10);
        const size_t last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (first < 1 || last < first || last > folds || (*end && *end != ','))
            return FAIL("--folds is '%s'; give numbers from 1 to %zu, as in 1,4-6", list, folds);
        for (size_t fold = first; fold <= last; fold++)
            chosen[fold - 1] = true;
        next = *end ? end + 1 : NULL;
    }
    return true;
}

/* By bisection, since the probability falls with the distance. */
static double distance_at_even_odds(const fm_model_t *model)
{
    double accepted = 0;
    double refused = FARTHEST_THRESHOLD;
    while (nextafter(accepted, refused) < refused) {
        const double middle = accepted + (refused - accepted) / 2;
        if (fm_model_probability(model, middle) >= 0.5)
            accepted = middle;
        else
            refused = middle;
    }
    return accepted;
}

static bool read_pictures(lfw_study *study)
{
    session *run = study->run;
    const lfw_protocol *lfw = &study->protocol;
    TRY(fill_trainer(run, &lfw->samples, FACELESS_IS_COUNTED, &study->taken));
    if (run->exit_status != 0)
        return FAIL("the protocol needs every picture; replace those that cannot be read");
    return lfw->unrestricted || add_pairs(run, &study->taken, lfw->pairs, lfw->pair_count);
}

static bool train_and_score(lfw_study *study, size_t fold, fold_result *result, arena *memory)
{
    session *run = study->run;
    const lfw_protocol *lfw = &study->protocol;
    if (!run->trainer)
        TRY(read_pictures(study));
    size_t *places = arena_array(memory, lfw->samples.count, sizeof *places);
    size_t *numbers = arena_array(memory, lfw->samples.count, sizeof *numbers);
    size_t count = 0;
    for (size_t i = 0; i < lfw->samples.count; i++) {
        if (lfw->part_of[i] == fold && study->taken.numbers[i] != LEFT_OUT) {
            places[count] = i;
            numbers[count++] = study->taken.numbers[i];
        }
    }
    TRY(check(fm_trainer_exclude(run->trainer, numbers, count)) && train_model(run));
    if (isnan(fm_model_probability(run->model, 0)))
        return FAIL(
            "fold %zu has too little training data to calibrate on, so its model cannot decide",
            fold + 1);

    const size_t length = fm_model_template_length(run->model);
    float *rows = arena_array(memory, count, length * sizeof *rows);
    TRY(check(fm_trainer_embed(run->trainer, run->model, numbers, count, rows, count * length)));
    const float **templates = arena_array(memory, lfw->samples.count, sizeof *templates);
    for (size_t i = 0; i < count; i++)
        templates[places[i]] = rows + i * length;
    score_trials(run, templates, NAN, result->trials);
    result->fingerprint = arena_format(run->memory, "%s", fm_model_info(run->model, "fingerprint"));
    result->threshold = distance_at_even_odds(run->model);
    return fold_cache_write(&study->cache, fold + 1, result);
}

static size_t count_faceless(trial_list trials)
{
    size_t count = 0;
    for (size_t i = 0; i < trials.count; i++)
        count += isinf(trials.items[i].distance) != 0;
    return count;
}

static bool run_fold(lfw_study *study, size_t fold)
{
    const lfw_protocol *lfw = &study->protocol;
    const size_t first = study->trials.count;
    for (size_t i = 0; i < lfw->pairs_per_fold; i++)
        add_trial(study->run->memory, &study->trials, lfw->pairs[fold * lfw->pairs_per_fold + i],
                  fold + 1);
    fold_result result = {.trials = {study->trials.items + first, lfw->pairs_per_fold}};
    scoreboard_announce(&study->board, fold + 1, lfw->folds);
    const bool cached = fold_cache_read(&study->cache, fold + 1, &result);
    SCRATCH(scratch);
    const bool scored = cached || train_and_score(study, fold, &result, &scratch);
    double values[PAIR_MEASURE_COUNT];
    TRY(scored && measure_trials(result.trials, false, values));
    scoreboard_add(&study->board, fold + 1, values);
    if (study->run->json) {
        json_text("fingerprint", result.fingerprint);
        json_number("threshold", result.threshold);
        json_count("pairs", result.trials.count);
        json_count("pairs_without_face", count_faceless(result.trials));
        json_flag("cached", cached);
    }
    scoreboard_end_line(&study->board);
    return true;
}

static const char *describe_protocol(const lfw_study *study)
{
    session *run = study->run;
    const lfw_protocol *lfw = &study->protocol;
    const char *folds = given(run, FLAG_FOLDS);
    const char *tested = lfw->view == 1 ? "the development test set"
                         : folds
                             ? arena_format(run->memory, "only folds %s of %zu", folds, lfw->folds)
                             : arena_format(run->memory, "all %zu folds", lfw->folds);
    return arena_format(run->memory, "LFW View %zu, %s, %s, on '%s'; %s", lfw->view,
                        lfw->unrestricted ? "unrestricted" : "image-restricted", tested,
                        run->given.operands[0], describe_method(run, true));
}

static void print_summary(lfw_study *study)
{
    const size_t faceless = count_faceless(study->trials);
    study->board.remark = arena_format(
        study->run->memory,
        "%zu pairs; %zu of them had a picture without a face, and count as 'different'.",
        study->trials.count, faceless);
    scoreboard_finish(&study->board);
    if (study->run->json) {
        json_count("pairs", study->trials.count);
        json_count("pairs_without_face", faceless);
    }
    scoreboard_end_line(&study->board);
}

/*
 * The pictures are aligned already, and a base model has learned from outside data. A network or a
 * finder that the user names still takes them as photos.
 */
static bool keep_to_the_protocol(session *run)
{
    static const char *const KEYS[] = {"input", "network", "finder"};
    bool is_settled = false;
    const char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        TRY(check(fm_options_get(run->options, KEYS[i], &value)));
        is_settled |= *value != '\0';
    }
    TRY(is_settled || check(fm_options_set(run->options, "input", "crop")));
    return check(fm_options_set(run->options, "base.default", "none"));
}

bool command_eval_lfw(session *run)
{
    lfw_study study = {run};
    const lfw_protocol *lfw = &study.protocol;
    TRY(keep_to_the_protocol(run) && load_lfw_protocol(run, &study.protocol));
    bool *chosen = arena_array(run->memory, lfw->folds, sizeof *chosen);
    TRY(choose_folds(given(run, FLAG_FOLDS), lfw->folds, chosen));
    TRY(fold_cache_open(run, lfw, &study.cache));
    study.board =
        (scoreboard){run,           describe_protocol(&study),     "fold",
                     PAIR_MEASURES, TRUE_ACCEPTS_AT_1_PERCENT + 1, .standard_error = true};
    TRY(scoreboard_start(&study.board));
    for (size_t fold = 0; fold < lfw->folds; fold++)
        if (chosen[fold])
            TRY(run_fold(&study, fold));
    print_summary(&study);
    return write_trials(&study.board, &lfw->samples, study.trials) &&
           write_report(&(findings){&study.board, &lfw->samples, study.trials});
}
