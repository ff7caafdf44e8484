/*
 * `migrate`. A template's source is a path as it was typed, and may lead to another photo by now.
 * So the old model must first find its template in that photo again. That also tells which face
 * is meant, and the new model then takes the face in the same place.
 */
#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/outputs.h"
#include "work/pictures.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 256 };

/* An uncalibrated model accepts nobody, but still knows the very same photo by this distance. */
static const double ROUNDING = 1e-4;

typedef struct {
    session *run; /* has the new model, and the new gallery */
    const char *old_path;
    bool moves_away; /* The new gallery is in another folder. */
    fm_gallery_t *old;
    fm_model_t *old_model;
    fm_roster_t *roster;
    float *stored, *found; /* room for one old template each */
} migration;

/* As the command was given it, or else from the gallery's folder. */
static const char *photo_of(const migration *job, size_t row)
{
    arena *memory = job->run->memory;
    const char *source = fm_roster_source(job->roster, row);
    const char *beside = join_path(memory, folder_of(memory, job->old_path), source);
    return *source && *source != '/' && !path_exists(source) && path_exists(beside) ? beside
                                                                                    : source;
}

static bool embed(const migration *job, const fm_model_t *model, const fm_pictures_t *pictures,
                  fm_results_t **results)
{
    const bool for_photos = strcmp(fm_model_info(model, "input"), "photo") == 0;
    return check(fm_model_embed_pictures(model, pictures,
                                         for_photos ? FM_FACE_ALL : FM_FACE_LARGEST,
                                         job->run->options, NULL, NULL, results));
}

/* The face of the photo that the row's template was made of, or SIZE_MAX. */
static size_t enrolled_face(const migration *job, size_t row, outcome photo)
{
    const size_t length = fm_model_template_length(job->old_model);
    fm_roster_template(job->roster, row, job->stored, length);
    size_t best = SIZE_MAX;
    double least = INFINITY;
    for (size_t face = 0;
         fm_results_template(photo.results, photo.index, face, job->found, length) == FM_OK;
         face++) {
        double distance = INFINITY;
        fm_verdict_t *verdict = NULL;
        fm_model_compare(job->old_model, job->stored, job->found, length, &distance);
        fm_model_verify_templates(job->old_model, job->stored, job->found, length, FM_DEFAULT_RATE,
                                  NULL, &verdict);
        if (distance < least && (fm_verdict_same(verdict) || distance < ROUNDING)) {
            best = face;
            least = distance;
        }
        fm_verdict_destroy(verdict);
    }
    return best;
}

static bool holds_centre(const float *outer, const float *inner)
{
    const float x = inner[0] + inner[2] / 2 - outer[0], y = inner[1] + inner[3] / 2 - outer[1];
    return x >= 0 && x <= outer[2] && y >= 0 && y <= outer[3];
}

/* The new model's face in the place of the old one's, or SIZE_MAX. A crop has just one. */
static size_t same_face(outcome before, size_t old_face, outcome after)
{
    const size_t count = fm_faces_count(fm_results_faces(after.results, after.index));
    float old_box[BOX_VALUES], box[BOX_VALUES];
    if (!box_of(before, old_face, old_box))
        return count == 1 ? 0 : SIZE_MAX;
    for (size_t face = 0; face < count; face++)
        if (box_of(after, face, box)
                ? holds_centre(box, old_box) && holds_centre(old_box, box)
                : fm_faces_count(fm_results_faces(before.results, before.index)) == 1)
            return face;
    return SIZE_MAX;
}

/* Gives the reason why the row cannot be moved, or NULL. */
static const char *move_row(const migration *job, size_t row, outcome before, outcome after)
{
    const char *label = fm_roster_label(job->roster, row);
    const char *source = job->moves_away ? photo_of(job, row) : fm_roster_source(job->roster, row);
    if (!*source)
        return "no photo is recorded";
    if (fm_results_status(before.results, before.index) != FM_OK ||
        fm_results_status(after.results, after.index) != FM_OK)
        return fm_last_error();
    const size_t old_face = enrolled_face(job, row, before);
    if (old_face == SIZE_MAX)
        return "the photo no longer shows the face that was enrolled";
    const size_t face = same_face(before, old_face, after);
    if (face == SIZE_MAX)
        return "the new model does not find that face";
    fm_gallery_t *gallery = job->run->gallery;
    if (fm_gallery_enroll_result(gallery, after.results, after.index, face, label, source,
                                 job->run->options) != FM_OK)
        return fm_last_error();
    warn_for_file();
    const char *metadata = fm_roster_metadata(job->roster, row);
    return !metadata || fm_gallery_ensure_metadata(gallery, label, metadata) == FM_OK
               ? NULL
               : fm_last_error();
}

static void report_left(const migration *job, size_t row, const char *reason)
{
    const char *label = fm_roster_label(job->roster, row);
    const char *source = fm_roster_source(job->roster, row);
    job->run->exit_status = EXIT_ERROR;
    if (job->run->json) {
        json_open(NULL, '{');
        json_text("label", label);
        json_text("file", source);
        json_text("error", reason);
        json_close('}');
    }
    show_error("a photo of '%s' was not moved ('%s'): %s", label, photo_of(job, row), reason);
}

static bool move_rows(const migration *job, size_t first, size_t count)
{
    fm_pictures_t *pictures = NULL;
    fm_results_t *before = NULL, *after = NULL;
    bool going = check(fm_pictures_create(&pictures));
    for (size_t i = 0; going && i < count; i++)
        going = check(fm_pictures_add_file(pictures, photo_of(job, first + i), NULL));
    going = going && embed(job, job->old_model, pictures, &before) &&
            embed(job, job->run->model, pictures, &after);
    for (size_t i = 0; going && i < count; i++) {
        const char *reason = move_row(job, first + i, (outcome){before, i}, (outcome){after, i});
        if (reason)
            report_left(job, first + i, reason);
    }
    fm_results_destroy(after);
    fm_results_destroy(before);
    fm_pictures_destroy(pictures);
    return going;
}

static bool is_missing(const migration *job, size_t row)
{
    const char *label = fm_roster_label(job->roster, row);
    fm_roster_t *own = NULL;
    const bool missing = (row == 0 || strcmp(label, fm_roster_label(job->roster, row - 1)) != 0) &&
                         fm_gallery_list(job->run->gallery, label, &own) != FM_OK;
    fm_roster_destroy(own);
    return missing;
}

static void print_result(const migration *job, const char *path)
{
    const session *run = job->run;
    if (run->json) {
        json_open(NULL, '{');
        json_text("gallery", path);
        json_model_used(run);
        json_open("not_moved", '[');
    }
    for (size_t row = 0; row < fm_roster_count(job->roster); row++) {
        if (!is_missing(job, row))
            continue;
        if (run->json) {
            json_text(NULL, fm_roster_label(job->roster, row));
        } else {
            printf("not moved: ");
            put_plain(stdout, fm_roster_label(job->roster, row), 0);
            putchar('\n');
        }
    }
    if (run->json) {
        json_close(']');
    } else {
        put_plain(stdout, path, 0);
        printf(" holds ");
    }
    finish_gallery_result(run);
    if (!run->json)
        print_model_used(run);
}

/* A door on the new gallery must not be easier to open than one on the old. */
static bool keep_liveness(const migration *job)
{
    session *run = job->run;
    if (!*fm_model_info(job->old_model, "liveness") || *fm_model_info(run->model, "liveness"))
        return true;
    fm_model_t *checking = NULL;
    TRY(check(fm_model_copy_liveness(run->model, job->old_model, &checking)));
    fm_model_destroy(run->model);
    run->model = checking;
    return true;
}

static bool migrate(migration *job, const char *path)
{
    session *run = job->run;
    TRY(check(fm_gallery_load(job->old_path, run->options, &job->old)) &&
        check(fm_gallery_model(job->old, &job->old_model)) &&
        check(fm_gallery_list(job->old, NULL, &job->roster)) && load_model(run));
    if (strcmp(fm_model_info(job->old_model, "fingerprint"),
               fm_model_info(run->model, "fingerprint")) == 0)
        return FAIL("'%s' has that model already; give another with -m, or run 'facemetric fetch'",
                    job->old_path);
    const size_t length = fm_model_template_length(job->old_model);
    job->stored = arena_array(run->memory, length, sizeof(float));
    job->found = arena_array(run->memory, length, sizeof(float));
    TRY(keep_liveness(job) && check(fm_gallery_create(run->model, run->options, &run->gallery)));
    const size_t count = fm_roster_count(job->roster);
    progress_start();
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        progress_show(NULL, "migrating", (double)first / (double)count);
        TRY(move_rows(job, first, SMALLER(count - first, ROWS_AT_ONCE)));
    }
    progress_clear();
    if (count > 0 && fm_gallery_template_count(run->gallery) == 0)
        return FAIL("nobody could be moved, so '%s' was not created. Run this in the folder from "
                    "which they were enrolled",
                    path);
    hold_signals();
    TRY(check(fm_gallery_save(run->gallery, path)));
    print_result(job, path);
    return true;
}

bool command_migrate(session *run)
{
    if (run->given.operand_count != 2)
        return FAIL("migrate takes two files, GALLERY and NEW_GALLERY, not %zu",
                    run->given.operand_count);
    const char *path = run->given.operands[1];
    if (path_exists(path))
        return FAIL("'%s' exists; name a new file", path);
    const char *old_path = run->given.operands[0];
    migration job = {run, old_path,
                     !same_file(folder_of(run->memory, old_path), folder_of(run->memory, path))};
    const bool done = check_writable(run->memory, path) && migrate(&job, path);
    fm_roster_destroy(job.roster);
    fm_model_destroy(job.old_model);
    fm_gallery_destroy(job.old);
    return done;
}
