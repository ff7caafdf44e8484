/* The gallery is locked only for the change itself, after the embedding. */
#include "commands/commands.h"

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
    if (!*name)
        return FAIL("--name is empty");
    TRY(load_files(run, samples));
    for (size_t i = 0; i < samples->count; i++)
        samples->items[i].label = name;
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
    bool anybody;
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
    job->anybody |= next->found || next->face_template;
    return true;
}

static bool enroll(session *run, const sample *item, entrant ready)
{
    if (!ready.found && !ready.face_template)
        return false;
    const fm_status_t status =
        ready.found
            ? fm_gallery_enroll_result(run->gallery, ready.result.results, ready.result.index, 0,
                                       item->label, item->name, run->options)
            : fm_gallery_enroll_template(run->gallery, ready.face_template,
                                         fm_model_template_length(run->model), item->label,
                                         item->name);
    warn_for_file();
    if (status != FM_OK)
        report_failure(run, item, fm_last_error());
    return status == FM_OK;
}

static bool enroll_all(session *run, const sample_list *samples, const entrant *entrants)
{
    const char *path = given(run, FLAG_GALLERY);
    const bool is_new = !path_exists(path);
    TRY(start_change(run, run->model));
    const size_t before = fm_gallery_template_count(run->gallery);
    size_t accepted = 0;
    for (size_t i = 0; i < samples->count; i++) {
        progress_show(NULL, "enrolling", (double)i / (double)samples->count);
        accepted += enroll(run, &samples->items[i], entrants[i]);
    }
    progress_clear();
    const bool annotates = accepted > 0 && given(run, FLAG_METADATA);
    if (annotates)
        TRY(check(fm_gallery_set_metadata(run->gallery, given(run, FLAG_NAME),
                                          given(run, FLAG_METADATA))));
    const size_t added = fm_gallery_template_count(run->gallery) - before;
    if (accepted == 0 && !path_exists(path))
        return FAIL("nobody was enrolled, so '%s' was not created", path);
    TRY(added > 0 || annotates ? finish_change(run) : check(fm_gallery_commit(run->gallery)));
    print_change(run, "enrolled", added);
    if (accepted > added && !run->json)
        printf("%zu left out, which their person had already\n", accepted - added);
    if (is_new && !run->json)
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
    TRY(load_samples(run, &samples) && load_gallery_or_model(run, true));
    entrant *entrants = arena_array(run->memory, samples.count, sizeof *entrants);
    preparation job = {run, entrants};
    const bool enrolled =
        work_on_pictures(run, &samples, (picture_work){embed_pictures, prepare, true}, &job) &&
        (job.anybody || path_exists(path) ||
         FAIL("nobody was enrolled, so '%s' was not created", path)) &&
        enroll_all(run, &samples, entrants);
    for (size_t i = 0; i < samples.count; i++)
        if (entrants[i].result.index == 0)
            fm_results_destroy((fm_results_t *)entrants[i].result.results);
    return enrolled;
}
