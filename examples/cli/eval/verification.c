/*
 * `eval verify`: a given model on all pairs of DATA or on listed pairs; or, for each seeded split,
 * a model trained on some people, on all pairs of the others. Every threshold is the model's own,
 * so none has seen the pairs that it is tested on.
 */
#include "commands/commands.h"

#include "eval/report.h"
#include "support/hash.h"
#include "support/json.h"
#include "work/data.h"
#include "work/embedding.h"
#include "work/training.h"

#include <math.h>

enum { DEFAULT_MOST_PAIRS = 1000000, FEWEST_ON_A_SIDE = 2 };

typedef struct {
    session *run;
    sample_list samples;
    people groups;
    size_t repeats, most_pairs;
    double share, rate;
    scoreboard board;
    trial_list trials;
} verification;

/* Picks `wanted` of a sequence of pairs, evenly spaced but for a random shift of each. */
typedef struct {
    double step;
    size_t picked, wanted;
    double next; /* the place of the next pick, counted from the pairs not yet passed */
    double shift;
} picker;

static picker start_picker(double total, size_t most, uint64_t *random)
{
    const double wanted = fmin(total, (double)most);
    picker pick = {.step = total / fmax(wanted, 1), .wanted = (size_t)wanted};
    pick.shift = random_fraction(random) * (pick.step - 1);
    pick.next = pick.shift;
    return pick;
}

/* Passes the pairs of one sample with `count` partners. */
static void pick_pairs(verification *study, picker *pick, uint64_t *random, sample_pair pair,
                       const size_t *partners, size_t count, size_t round)
{
    for (; pick->picked < pick->wanted && pick->next < (double)count; pick->picked++) {
        pair.second = partners[(size_t)pick->next];
        add_trial(study->run->memory, &study->trials, pair, round);
        const double shift = random_fraction(random) * (pick->step - 1);
        pick->next += pick->step - pick->shift + shift;
        pick->shift = shift;
    }
    pick->next -= (double)count;
}

/* Adds the pairs among the tested people, all of them or as many of each kind as are allowed. */
static void add_all_pairs(verification *study, const bool *trains, size_t round, arena *memory)
{
    const people *groups = &study->groups;
    size_t *members = arena_array(memory, study->samples.count, sizeof *members);
    size_t *person_end = arena_array(memory, study->samples.count, sizeof *person_end);
    size_t count = 0;
    double same_pairs = 0;
    for (size_t person = 0; person < groups->count; person++) {
        const size_t photos =
            trains[person] ? 0 : groups->starts[person + 1] - groups->starts[person];
        for (size_t i = 0; i < photos; i++) {
            members[count + i] = groups->members[groups->starts[person] + i];
            person_end[count + i] = count + photos;
            same_pairs += (double)i;
        }
        count += photos;
    }
    uint64_t random = study->run->seed + round - 1;
    picker same = start_picker(same_pairs, study->most_pairs, &random);
    picker different = start_picker((double)count * ((double)count - 1) / 2 - same_pairs,
                                    study->most_pairs, &random);
    for (size_t i = 0; i < count; i++) {
        const size_t end = person_end[i];
        pick_pairs(study, &same, &random, (sample_pair){members[i], 0, true}, members + i + 1,
                   end - i - 1, round);
        pick_pairs(study, &different, &random, (sample_pair){members[i], 0, false}, members + end,
                   count - end, round);
    }
}

/* Embeds only the samples that these trials name. */
static const float **embed_tested(verification *study, trial_list trials, arena *memory)
{
    bool *tested = arena_array(memory, study->samples.count, sizeof *tested);
    for (size_t i = 0; i < trials.count; i++) {
        tested[trials.items[i].pair.first] = true;
        tested[trials.items[i].pair.second] = true;
    }
    sample_list chosen = {0};
    for (size_t i = 0; i < study->samples.count; i++)
        if (tested[i])
            *APPEND(memory, chosen.items, chosen.count) = study->samples.items[i];
    const float **packed = embed_all(study->run, &chosen, memory);
    if (!packed)
        return NULL;
    const float **templates = arena_array(memory, study->samples.count, sizeof *templates);
    for (size_t i = 0; i < study->samples.count; i++)
        templates[i] = tested[i] ? *packed++ : NULL;
    return templates;
}

/* Scores and measures the trials from `first` on. */
static bool test_model(verification *study, size_t first, size_t round, arena *memory)
{
    session *run = study->run;
    if (first == study->trials.count)
        return FAIL(
            "there are no pairs to test; it takes two people or more, some with several photos");
    double threshold = NAN;
    const fm_status_t status = fm_model_threshold(run->model, study->rate, &threshold);
    if (status == FM_OK || given(run, FLAG_FAR))
        TRY(check(status));
    else
        threshold = NAN;
    const trial_list trials = {study->trials.items + first, study->trials.count - first};
    const float **templates = embed_tested(study, trials, memory);
    TRY(templates);
    score_trials(run, templates, isnan(threshold) ? NAN : study->rate, trials);
    double values[PAIR_MEASURE_COUNT];
    TRY(measure_trials(trials, !isnan(threshold), values));
    scoreboard_add(&study->board, round, values);
    if (run->json) {
        json_count("pairs", trials.count);
        json_number("threshold", threshold);
    }
    scoreboard_end_line(&study->board);
    return true;
}

static bool run_split(verification *study, size_t number, arena *memory)
{
    const people *groups = &study->groups;
    const size_t seed = study->run->seed + number - 1;
    uint64_t random = seed;
    size_t wanted = (size_t)lround(study->share * (double)groups->count);
    if (wanted < FEWEST_ON_A_SIDE || groups->count - wanted < FEWEST_ON_A_SIDE)
        return FAIL("%zu of %zu people would train; both sides of a split need two or more", wanted,
                    groups->count);
    bool *trains = arena_array(memory, groups->count, sizeof *trains);
    for (size_t person = 0; person < groups->count; person++)
        trains[person] = random_draw(&random, &wanted, groups->count - person);
    sample_list training = {0};
    for (size_t i = 0; i < study->samples.count; i++)
        if (trains[groups->person_of[i]])
            *APPEND(memory, training.items, training.count) = study->samples.items[i];
    scoreboard_announce(&study->board, number, study->repeats);
    TRY(set_seed(study->run, seed) && train_on(study->run, &training));
    const size_t first = study->trials.count;
    add_all_pairs(study, trains, number, memory);
    return test_model(study, first, number, memory);
}

static bool run_splits(verification *study)
{
    for (size_t number = 1; number <= study->repeats; number++) {
        SCRATCH(scratch);
        const bool done = run_split(study, number, &scratch);
        TRY(done);
    }
    return true;
}

static bool load_listed_pairs(verification *study)
{
    session *run = study->run;
    sample_pair *pairs = NULL;
    size_t count = 0;
    if (run->given.operand_count > 0)
        TRY(load_data(run, &study->samples));
    TRY(load_pairs(run, &study->samples, &pairs, &count));
    for (size_t i = 0; i < count; i++)
        add_trial(run->memory, &study->trials, pairs[i], 1);
    study->board.protocol =
        arena_format(run->memory, "the %zu pairs of '%s'", count, given(run, FLAG_PAIRS));
    return true;
}

static bool load_people(verification *study, bool trains)
{
    session *run = study->run;
    TRY(load_data(run, &study->samples) && keep_labelled(&study->samples));
    study->groups = group_by_person(run->memory, &study->samples);
    const char *part =
        trains ? arena_format(run->memory, "; %g%% of the people train, the others are tested",
                              100 * study->share)
               : "";
    study->board.protocol = arena_format(run->memory, "%zu people, %zu samples%s",
                                         study->groups.count, study->samples.count, part);
    if (!trains)
        add_all_pairs(study, arena_array(run->memory, study->groups.count, sizeof(bool)), 1,
                      run->memory);
    return true;
}

bool command_eval_verify(session *run)
{
    const arguments *flags = &run->given;
    const bool trains = given(run, FLAG_TRAIN) || given(run, FLAG_PRESET) ||
                        given(run, FLAG_TRAIN_SHARE) || given(run, FLAG_REPEATS);
    if (trains && (given(run, FLAG_MODEL) || given(run, FLAG_PAIRS)))
        return FAIL("training on splits takes neither -m nor --pairs; run 'facemetric train' "
                    "first, and give its model");
    verification study = {run, .repeats = DEFAULT_REPEATS, .most_pairs = DEFAULT_MOST_PAIRS,
                          .share = DEFAULT_TRAIN_SHARE, .rate = FM_DEFAULT_RATE};
    TRY(flag_count(flags, FLAG_REPEATS, 1, SIZE_MAX, &study.repeats));
    TRY(flag_count(flags, FLAG_MAX_PAIRS, 1, SIZE_MAX, &study.most_pairs));
    TRY(flag_share(flags, FLAG_TRAIN_SHARE, &study.share) &&
        flag_share(flags, FLAG_FAR, &study.rate));
    study.board =
        (scoreboard){run,
                     NULL,
                     "split",
                     PAIR_MEASURES,
                     PAIR_MEASURE_COUNT,
                     .remark = "Accuracy is at even odds, deciding by the model's own probability. "
                               "'Own' rates are at its threshold for --far."};
    TRY(given(run, FLAG_PAIRS) ? load_listed_pairs(&study) : load_people(&study, trains));
    TRY(trains || load_model(run));
    study.board.protocol = arena_format(run->memory, "Verification on %s; %s", study.board.protocol,
                                        describe_method(run, trains));
    TRY(scoreboard_start(&study.board));
    TRY(trains ? run_splits(&study) : test_model(&study, 0, 1, run->memory));
    scoreboard_finish(&study.board);
    scoreboard_end_line(&study.board);
    return write_trials(&study.board, &study.samples, study.trials) &&
           write_report(&(findings){&study.board, &study.samples, study.trials});
}
