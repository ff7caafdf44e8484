/* `enroll` and `remove`. The gallery is locked only for the change itself, after the embedding. */
#include "commands/commands.h"

#include "input/encoding.h"
#include "support/escape.h"
#include "support/json.h"
#include "work/data.h"
#include "work/embedding.h"

#include <string.h>

void finish_gallery_result(const session *run)
{
    const size_t people_count = fm_gallery_person_count(run->gallery);
    const size_t template_count = fm_gallery_template_count(run->gallery);
    if (run->json) {
        json_count("people", people_count);
        json_count("templates", template_count);
        json_close('}');
    } else {
        printf("%zu %s, %zu template%s\n", people_count, people_count == 1 ? "person" : "people",
               template_count, template_count == 1 ? "" : "s");
    }
}

static void print_change(const session *run, const char *change, size_t count)
{
    if (run->json) {
        json_open(NULL, '{');
        json_text("gallery", given(run, FLAG_GALLERY));
        json_count(change, count);
    } else {
        put_plain(stdout, given(run, FLAG_GALLERY), 0);
        printf(": %zu %s; it holds ", count, change);
    }
    finish_gallery_result(run);
}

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

static bool choose_model(session *run)
{
    const char *path = given(run, FLAG_GALLERY);
    if (!path_exists(path))
        return load_model(run);
    TRY(load_gallery(run));
    if (!given(run, FLAG_MODEL))
        return true;
    const char *own = arena_format(run->memory, "%s", fm_model_info(run->model, "fingerprint"));
    fm_model_destroy(run->model);
    TRY(load_model(run));
    return strcmp(own, fm_model_info(run->model, "fingerprint")) == 0 ||
           FAIL("'%s' was made with another model than '%s'; leave out -m, or start a new gallery",
                path, given(run, FLAG_MODEL));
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

static void enroll(session *run, const sample *item, entrant ready)
{
    if (!ready.found && !ready.face_template)
        return;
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
}

/* `before` receives the number of templates that the gallery had once it was locked. */
static bool enroll_all(session *run, const sample_list *samples, size_t *before)
{
    entrant *entrants = arena_array(run->memory, samples->count, sizeof *entrants);
    const bool ready = work_on_pictures(run, samples, (picture_work){embed_pictures, prepare, true},
                                        &(preparation){run, entrants}) &&
                       lock_gallery(run, run->model);
    *before = fm_gallery_template_count(run->gallery);
    for (size_t i = 0; ready && i < samples->count; i++) {
        progress_show(NULL, "enrolling", (double)i / (double)samples->count);
        enroll(run, &samples->items[i], entrants[i]);
    }
    progress_clear();
    for (size_t i = 0; i < samples->count; i++)
        if (entrants[i].result.index == 0)
            fm_results_destroy((fm_results_t *)entrants[i].result.results);
    return ready;
}

bool command_enroll(session *run)
{
    const char *path = given(run, FLAG_GALLERY);
    TRY(require_flag(&run->given, FLAG_GALLERY) && check_writable(run->memory, path));
    if (given(run, FLAG_STRICT))
        TRY(check(fm_options_set(run->options, "enroll.checks", "refuse")));
    sample_list samples = {0};
    size_t before = 0;
    TRY(load_samples(run, &samples) && choose_model(run) && enroll_all(run, &samples, &before));
    const size_t added = fm_gallery_template_count(run->gallery) - before;
    if (added == 0 && !path_exists(path))
        return FAIL("nobody was enrolled, so '%s' was not created", path);
    if (added > 0)
        TRY(check(fm_gallery_save(run->gallery, path)));
    print_change(run, "enrolled", added);
    return true;
}

/* A word for the shell that gives these very bytes, which copying from a terminal may not. */
static const char *shell_word(arena *memory, const char *text)
{
    char *word = arena_array(memory, strlen(text) + 1, sizeof "\\xFF");
    char *out = word;
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        const bool plain = *next >= ' ' && *next <= '~' && !strchr("'\\", *next);
        out += snprintf(out, sizeof "\\xFF", plain ? "%c" : "\\x%02X", *next);
    }
    return arena_format(memory, "$'%s'", word);
}

/* Names the people whose names look like this one, and have other bytes. */
static bool warn_of_twins(const session *run, const char *name)
{
    fm_roster_t *roster = NULL;
    TRY(check(fm_gallery_list(run->gallery, NULL, &roster)));
    const char *plain = plain_spelling(run->memory, name);
    for (size_t i = 0; i < fm_roster_count(roster); i++) {
        const char *label = fm_roster_label(roster, i);
        if (strcmp(label, name) == 0 ||
            (i > 0 && strcmp(label, fm_roster_label(roster, i - 1)) == 0))
            continue;
        if (strcmp(plain_spelling(run->memory, label), plain) == 0)
            warn("the gallery still holds '%s', which differs from the name given only in how its "
                 "accents, quotes or spaces are encoded; to remove it, give the name as %s",
                 label, shell_word(run->memory, label));
    }
    fm_roster_destroy(roster);
    return true;
}

bool command_remove(session *run)
{
    const char *source = given(run, FLAG_SOURCE);
    if (run->given.operand_count != 1)
        return FAIL("remove takes one NAME, not %zu; put quotes around a name with spaces",
                    run->given.operand_count);
    const char *name = run->given.operands[0];
    TRY(lock_gallery(run, NULL));
    const size_t before = fm_gallery_template_count(run->gallery);
    const bool removed = check(source ? fm_gallery_remove_source(run->gallery, name, source)
                                      : fm_gallery_remove(run->gallery, name));
    TRY(warn_of_twins(run, name) && removed);
    TRY(check(fm_gallery_save(run->gallery, given(run, FLAG_GALLERY))));
    print_change(run, "removed", before - fm_gallery_template_count(run->gallery));
    return true;
}
