/* The gallery is locked only for the change itself, after the embedding. */
#include "commands/commands.h"

#include "input/encoding.h"
#include "work/data.h"
#include "work/embedding.h"

static bool load_samples(session *run, sample_list *samples)
{
    const char *name = given(run, FLAG_NAME);
    TRY(at_most_one_of(&run->given, WITH(NAME) | WITH(LABELS)));
    if (!name && (given(run, FLAG_FILES_FROM) ||
                  (run->given.operand_count > 0 && fm_path_is_picture(run->given.operands[0]))))
        return FAIL("say who these files show, with --name NAME");
    if (!name)
        return load_data(run, samples) && keep_labelled(samples);
    if (!*plain_spelling(run->memory, name))
        return FAIL("--name is empty");
    TRY(load_files(run, samples));
    for (size_t i = 0; i < samples->count; i++) {
        samples->items[i].label = name;
        samples->items[i].metadata = given(run, FLAG_METADATA);
    }
    return true;
}

/* A sample that is ready to be enrolled has `face_template` or, if it is a picture, `found`. */
typedef struct {
    outcome result;
    bool found;
    const float *face_template;
} entrant;

typedef struct {
    session *run;
    entrant *next;
} preparation;

static fm_status_t embed_pictures(void *context, const fm_pictures_t *pictures,
                                  fm_progress_fn progress, void *user, fm_results_t **results)
{
    const session *run = ((const preparation *)context)->run;
    return fm_model_embed_pictures(run->model, pictures, FM_FACE_UNAMBIGUOUS, run->options,
                                   progress, user, results);
}

static bool prepare(void *context, const sample *item, outcome result)
{
    preparation *job = context;
    entrant *next = job->next++;
    *next = (entrant){result, !item->vector && succeeded(job->run, item, result)};
    if (item->vector) {
        const embedded row = embed_vector(job->run, item, job->run->memory);
        next->face_template = row.count ? row.templates : NULL;
    }
    return true;
}

static fm_status_t add_face(const session *run, const sample *item, entrant ready)
{
    const fm_status_t status =
        ready.found
            ? fm_gallery_enroll_result(run->gallery, ready.result.results, ready.result.index, 0,
                                       item->label, item->name, run->options)
            : fm_gallery_enroll_template(run->gallery, ready.face_template,
                                         fm_model_template_length(run->model), item->label,
                                         item->name);
    warn_for_file();
    return status == FM_OK && item->metadata
               ? fm_gallery_ensure_metadata(run->gallery, item->label, item->metadata)
               : status;
}

/* A face whose metadata is refused is taken out again. A refused entrant is cleared. */
static bool enroll(session *run, const sample *item, entrant *ready)
{
    TRY(check(fm_gallery_begin(run->gallery)));
    if (add_face(run, item, *ready) == FM_OK)
        return check(fm_gallery_commit(run->gallery));
    report_failure(run, item, fm_last_error());
    *ready = (entrant){ready->result};
    return check(fm_gallery_rollback(run->gallery));
}

typedef struct {
    size_t accepted, added;
} tally;

static bool is_ready(entrant next)
{
    return next.found || next.face_template;
}

static bool enroll_each(session *run, const sample_list *samples, entrant *entrants, tally *done)
{
    const size_t before = fm_gallery_template_count(run->gallery);
    *done = (tally){0};
    for (size_t i = 0; i < samples->count && !is_interrupted(); i++) {
        progress_show(NULL, "enrolling", (double)i / (double)samples->count);
        TRY(!is_ready(entrants[i]) || enroll(run, &samples->items[i], &entrants[i]));
        done->accepted += is_ready(entrants[i]);
    }
    progress_clear();
    done->added = fm_gallery_template_count(run->gallery) - before;
    return true;
}

/* A new gallery is made in memory, so that a failure leaves no file. Another program may be first.
 */
static bool create(session *run, const sample_list *samples, entrant *entrants, tally *done)
{
    const char *path = given(run, FLAG_GALLERY);
    TRY(check(fm_gallery_create(run->model, run->options, &run->gallery)));
    TRY(enroll_each(run, samples, entrants, done));
    if (done->accepted == 0)
        return FAIL("nobody was enrolled, so '%s' was not created", path);
    hold_signals();
    const fm_status_t status = fm_gallery_save(run->gallery, path);
    run->is_gallery_new = status != FM_ERROR_CONFLICT;
    return !run->is_gallery_new || check(status);
}

static bool enroll_all(session *run, const sample_list *samples, entrant *entrants)
{
    tally done = {0};
    TRY(!run->is_gallery_new || create(run, samples, entrants, &done));
    TRY(run->is_gallery_new || (start_change(run, run->model) &&
                                enroll_each(run, samples, entrants, &done) && finish_change(run)));
    print_change(run, "enrolled", done.added);
    if (done.accepted > done.added && !run->json)
        printf("%zu left out, which their person had already\n", done.accepted - done.added);
    if (run->is_gallery_new && !run->json)
        print_model_used(run);
    return true;
}

bool command_enroll(session *run)
{
    const char *path = given(run, FLAG_GALLERY);
    TRY(require_flag(&run->given, FLAG_GALLERY) && check_writable(run->memory, path));
    if (given(run, FLAG_METADATA) && !given(run, FLAG_NAME))
        return FAIL("--metadata belongs to one person; give --name NAME too");
    if (given(run, FLAG_STRICT))
        TRY(check(fm_options_set(run->options, "enroll.checks", "refuse")));
    sample_list samples = {0};
    run->lists_people = true;
    TRY(load_samples(run, &samples) && load_gallery_or_model(run, true));
    entrant *entrants = arena_array(run->memory, samples.count, sizeof *entrants);
    preparation job = {run, entrants};
    const bool enrolled =
        work_on_pictures(run, &samples, (picture_work){embed_pictures, prepare, true}, &job) &&
        enroll_all(run, &samples, entrants);
    for (size_t i = 0; i < samples.count; i++)
        if (entrants[i].result.index == 0)
            fm_results_destroy((fm_results_t *)entrants[i].result.results);
    return enrolled;
}
