/*
 * `eval identify`: closed-set identification. Some photos of each person train the model, unless
 * one is given, and make up the gallery. The others are probes. A person scores by their nearest
 * template, and a probe that gives no template counts as wrong.
 */
#include "commands/commands.h"

#include "eval/report.h"
#include "support/escape.h"
#include "support/hash.h"
#include "support/json.h"
#include "support/output.h"
#include "support/parallel.h"
#include "work/data.h"
#include "work/embedding.h"
#include "work/outputs.h"
#include "work/training.h"

#include <math.h>

static const measure RANK_MEASURES[] = {
    {"rank1", "rank-1"}, {"rank5", "rank-5"}, {"rank10", "rank-10"}};
static const size_t RANKS[COUNT_OF(RANK_MEASURES)] = {1, 5, 10};

typedef struct {
    session *run;
    sample_list samples;
    people groups;

    /* The way to split: the first of these that is not 0. */
    size_t own_gallery; /* the samples before this one, with --test */
    size_t every, photos;
    double share;

    size_t repeats;
    scoreboard board;
    double *curve;      /* the mean CMC */
    trial_list closest; /* for each probe: its own person's nearest photo, then anybody else's */
    FILE *scores;
} identification;

typedef struct {
    identification *study;
    size_t number;
    bool *enrolled; /* for each sample */
    size_t *probes, *truth;
    size_t probe_count;
    const float **templates;
    double *curve; /* the CMC, summed over the probes so far */
} split;

/* One probe's search. Each array has a value for each person. */
typedef struct {
    double *distances, *curve;
    size_t *nearest; /* photo */
} ranking;

static size_t photos_to_enrol(const identification *study, size_t photos)
{
    if (study->photos)
        return SMALLER(study->photos, photos);
    const size_t wanted = (size_t)lround(study->share * (double)photos);
    return LARGER(SMALLER(wanted, photos - 1), 1);
}

static void draw_split(split *part, arena *memory)
{
    const identification *study = part->study;
    const people *groups = &study->groups;
    uint64_t random = study->run->seed + part->number - 1;
    part->enrolled = arena_array(memory, study->samples.count, sizeof(bool));
    part->probes = arena_array(memory, study->samples.count, sizeof(size_t));
    part->truth = arena_array(memory, study->samples.count, sizeof(size_t));
    for (size_t person = 0; person < groups->count; person++) {
        const size_t photos = groups->starts[person + 1] - groups->starts[person];
        size_t wanted = photos_to_enrol(study, photos);
        for (size_t i = 0; i < photos; i++) {
            const size_t photo = groups->members[groups->starts[person] + i];
            if (study->own_gallery)
                part->enrolled[photo] = photo < study->own_gallery;
            else
                part->enrolled[photo] = study->every ? i % study->every == 0
                                                     : random_draw(&random, &wanted, photos - i);
            if (!part->enrolled[photo]) {
                part->probes[part->probe_count] = photo;
                part->truth[part->probe_count++] = person;
            }
        }
    }
}

static void *search(void *context, size_t probe, arena *memory)
{
    const split *part = context;
    const people *groups = &part->study->groups;
    const float *query = part->templates[part->probes[probe]];
    double *distances = arena_array(memory, groups->count, sizeof *distances);
    size_t *nearest = arena_array(memory, groups->count, sizeof *nearest);
    for (size_t person = 0; person < groups->count; person++) {
        distances[person] = INFINITY;
        nearest[person] = groups->members[groups->starts[person]];
    }
    for (size_t photo = 0; photo < part->study->samples.count; photo++) {
        if (!part->enrolled[photo])
            continue;
        const size_t person = groups->person_of[photo];
        const double distance = distance_between(part->study->run, query, part->templates[photo]);
        if (distance < distances[person]) {
            distances[person] = distance;
            nearest[person] = photo;
        }
    }
    ranking *found = arena_array(memory, 1, sizeof *found);
    *found = (ranking){distances, arena_array(memory, groups->count, sizeof(double)), nearest};
    if (fm_cmc(distances, &part->truth[probe], 1, groups->count, found->curve, groups->count) !=
        FM_OK)
        give_up(fm_last_error());
    return found;
}

static void write_score(const split *part, size_t probe, size_t photo, double distance)
{
    const identification *study = part->study;
    const sample *asked = &study->samples.items[part->probes[probe]];
    const char *const cells[] = {asked->name, asked->label, study->samples.items[photo].label};
    fprintf(study->scores, "%zu", part->number);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        fputc(',', study->scores);
        put_csv(study->scores, cells[i]);
    }
    fprintf(study->scores, ",%.9g\n", distance);
}

static void record(void *context, size_t probe, void *result)
{
    const split *part = context;
    identification *study = part->study;
    const ranking *found = result;
    const size_t *nearest = found->nearest;
    const double *distances = found->distances;
    const size_t own = part->truth[probe];
    size_t rival = own == 0 ? 1 : 0;
    for (size_t person = 0; person < study->groups.count; person++) {
        part->curve[person] += found->curve[person];
        if (person != own && distances[person] < distances[rival])
            rival = person;
        if (study->scores)
            write_score(part, probe, nearest[person], distances[person]);
    }
    const size_t both[] = {own, rival};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        add_trial(study->run->memory, &study->closest,
                  (sample_pair){part->probes[probe], nearest[both[i]], both[i] == own},
                  part->number);
        study->closest.items[study->closest.count - 1].distance = distances[both[i]];
    }
    progress_show(NULL, "matching", (double)probe / (double)part->probe_count);
}

static bool train_on_split(const split *part, arena *memory)
{
    const identification *study = part->study;
    sample_list training = {0};
    for (size_t i = 0; i < study->samples.count; i++)
        if (part->enrolled[i])
            *APPEND(memory, training.items, training.count) = study->samples.items[i];
    return set_seed(study->run, study->run->seed + part->number - 1) &&
           train_on(study->run, &training);
}

static void measure_split(const split *part)
{
    identification *study = part->study;
    const size_t count = study->groups.count;
    double *curve = part->curve;
    for (size_t i = 0; i < count; i++)
        curve[i] /= (double)part->probe_count;
    double values[COUNT_OF(RANKS)];
    for (size_t i = 0; i < COUNT_OF(RANKS); i++)
        values[i] = curve[SMALLER(RANKS[i], count) - 1];
    for (size_t i = 0; i < count; i++)
        study->curve[i] += curve[i] / (double)study->repeats;
    scoreboard_add(&study->board, part->number, values);
    if (study->run->json) {
        json_count("enrolled", study->samples.count - part->probe_count);
        json_count("probes", part->probe_count);
    }
    scoreboard_end_line(&study->board);
}

/* `templates` are those of a given model, or NULL to train one. */
static bool run_split(identification *study, size_t number, const float **templates, arena *memory)
{
    session *run = study->run;
    split part = {study, number, .templates = templates};
    scoreboard_announce(&study->board, number, study->repeats);
    draw_split(&part, memory);
    if (part.probe_count == 0)
        return FAIL("this split leaves no photo to test with; people need more photos than train");
    if (!templates) {
        TRY(train_on_split(&part, memory));
        part.templates = embed_all(run, &study->samples, memory);
        TRY(part.templates);
    }
    part.curve = arena_array(memory, study->groups.count, sizeof(double));
    progress_start();
    run_in_parallel(part.probe_count, run->threads, search, record, &part);
    measure_split(&part);
    return true;
}

static bool run_splits(identification *study)
{
    session *run = study->run;
    const float **templates = run->model ? embed_all(run, &study->samples, run->memory) : NULL;
    TRY(templates || !run->model);
    for (size_t number = 1; number <= study->repeats; number++) {
        SCRATCH(scratch);
        const bool done = run_split(study, number, templates, &scratch);
        TRY(done);
    }
    scoreboard_finish(&study->board);
    scoreboard_end_line(&study->board);
    return true;
}

static bool run_splits_with_scores(identification *study, const char *path)
{
    output out;
    TRY(output_open(study->run->memory, path, &out));
    study->scores = out.file;
    fprintf(out.file, "split" PROBE_SCORES_HEADER);
    return output_close(&out, run_splits(study));
}

static bool check_probes_enrolled(const identification *study)
{
    bool *enrolled = arena_array(study->run->memory, study->groups.count, sizeof *enrolled);
    for (size_t i = 0; i < study->samples.count; i++) {
        const size_t person = study->groups.person_of[i];
        enrolled[person] |= i < study->own_gallery;
        if (!enrolled[person])
            return FAIL("the probe '%s' shows '%s', who is not in DATA; identification needs "
                        "everyone enrolled",
                        study->samples.items[i].name, study->samples.items[i].label);
    }
    return true;
}

static bool load_samples(identification *study)
{
    session *run = study->run;
    TRY(add_operand_data(run, &study->samples) && keep_labelled(&study->samples));
    if (given(run, FLAG_TEST)) {
        study->own_gallery = study->samples.count;
        TRY(add_data(run, given(run, FLAG_TEST), given(run, FLAG_TEST_LABELS), &study->samples) &&
            keep_labelled(&study->samples));
    }
    study->groups = group_by_person(run->memory, &study->samples);
    if (study->groups.count < 2)
        return FAIL("identification needs two people or more, but there is only '%s'",
                    study->samples.items->label);
    return (!study->own_gallery || check_probes_enrolled(study)) &&
           add_landmarks(run, &study->samples);
}

static bool read_flags(identification *study)
{
    const session *run = study->run;
    const arguments *flags = &run->given;
    TRY(at_most_one_of(flags, WITH(EVERY) | WITH(TRAIN_PHOTOS) | WITH(TRAIN_SHARE) | WITH(TEST)));
    TRY(at_most_one_of(flags, WITH(MODEL) | WITH(PRESET)));
    const bool nothing_varies =
        given(run, FLAG_MODEL) && (given(run, FLAG_EVERY) || given(run, FLAG_TEST));
    study->repeats = nothing_varies ? 1 : DEFAULT_REPEATS;
    study->share = DEFAULT_TRAIN_SHARE;
    return flag_count(flags, FLAG_EVERY, 2, SIZE_MAX, &study->every) &&
           flag_count(flags, FLAG_TRAIN_PHOTOS, 1, SIZE_MAX, &study->photos) &&
           flag_share(flags, FLAG_TRAIN_SHARE, &study->share) &&
           flag_count(flags, FLAG_REPEATS, 1, SIZE_MAX, &study->repeats);
}

static const char *describe_split(const identification *study)
{
    arena *memory = study->run->memory;
    if (study->own_gallery)
        return arena_format(memory, "the probes are '%s'", given(study->run, FLAG_TEST));
    if (study->every)
        return arena_format(memory, "1 in %zu of each person's, in order of name, is enrolled",
                            study->every);
    if (study->photos)
        return arena_format(memory, "%zu of each person's, drawn at random, enrolled",
                            study->photos);
    return arena_format(memory, "%g%% of each person's, drawn at random, enrolled",
                        100 * study->share);
}

bool command_eval_identify(session *run)
{
    identification study = {run};
    TRY(read_flags(&study) && load_samples(&study));
    if (given(run, FLAG_MODEL))
        TRY(load_model(run));
    const char *protocol = arena_format(
        run->memory, "Identification among %zu people, %zu samples; %s; %s", study.groups.count,
        study.samples.count, describe_split(&study), describe_method(run, !run->model));
    study.board = (scoreboard){run, protocol, "split", RANK_MEASURES, COUNT_OF(RANK_MEASURES)};
    study.curve = arena_array(run->memory, study.groups.count, sizeof(double));
    TRY(scoreboard_start(&study.board));
    TRY(given(run, FLAG_SCORES) ? run_splits_with_scores(&study, given(run, FLAG_SCORES))
                                : run_splits(&study));
    return write_report(
        &(findings){&study.board, &study.samples, study.closest, study.curve, study.groups.count});
}
