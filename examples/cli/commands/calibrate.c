/* `calibrate`, and `import`, which may calibrate too. */
#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/data.h"
#include "work/default_model.h"
#include "work/pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    session *run;
    fm_model_t *calibrated;
} calibration;

static fm_status_t calibrate_pictures(void *context, const fm_pictures_t *pictures,
                                      fm_progress_fn progress, void *user, fm_results_t **results)
{
    calibration *job = context;
    return fm_model_calibrate_pictures(job->run->model, pictures, job->run->options, progress, user,
                                       results, &job->calibrated);
}

static bool report(void *context, const sample *item, outcome result)
{
    succeeded(((calibration *)context)->run, item, result);
    return true;
}

static fm_status_t calibrate_reference(void *context, const fm_pictures_t *pictures,
                                       fm_progress_fn progress, void *user, fm_results_t **results)
{
    calibration *job = context;
    return fm_model_calibrate_reference(job->run->model, pictures, job->run->options, progress,
                                        user, results, &job->calibrated);
}

/* Thousands of photos always hold some without a face, or with several, and that does no harm. */
static bool report_unreadable(void *context, const sample *item, outcome result)
{
    const fm_status_t status =
        result.results ? fm_results_status(result.results, result.index) : FM_ERROR_FORMAT;
    return status == FM_OK || status == FM_ERROR_NO_FACE || report(context, item, result);
}

static bool calibrate_vectors(calibration *job, const sample_list *samples)
{
    session *run = job->run;
    const size_t length = fm_model_template_length(run->model);
    float *templates = arena_array(run->memory, samples->count, length * sizeof(float));
    const char **labels = arena_array(run->memory, samples->count, sizeof *labels);
    size_t count = 0;
    for (const sample *item = samples->items; item < samples->items + samples->count; item++) {
        labels[count] = item->label;
        if (fm_model_embed_vectors(run->model, item->vector, 1, item->length,
                                   templates + count * length, length) == FM_OK)
            count++;
        else
            report_failure(run, item, fm_last_error());
    }
    progress_start();
    return check(fm_model_calibrate(run->model, templates, count, length, labels, progress_show,
                                    NULL, &job->calibrated));
}

/* 0 without calibration. */
static double finest_rate(const fm_model_t *model)
{
    return strtod(fm_model_info(model, "finest_rate"), NULL);
}

/*
 * A model sets the people that it was trained on much further apart than strangers, so thresholds
 * fitted to them let strangers in. The sign is a threshold that is looser than the earlier one for
 * ten times the rate.
 */
static bool check_loosening(const fm_model_t *earlier, const fm_model_t *calibrated)
{
    static const double LEAST_RATE = 0.01;
    static const double RATE_FACTOR = 10;
    static const double MOST_RATE = 0.5;
    static const double ROUNDING = 1.005; /* a model gives its finest rate to three digits */
    const double finest = ROUNDING * fmax(finest_rate(earlier), finest_rate(calibrated));
    const double rate = fmax(LEAST_RATE, finest);
    if (finest_rate(earlier) == 0 || rate > MOST_RATE ||
        strcmp(fm_model_info(earlier, "samples"), "0") == 0)
        return true;
    const double loose_rate = fmin(RATE_FACTOR * rate, MOST_RATE);
    double threshold = 0;
    double limit = 0;
    TRY(check(fm_model_threshold(calibrated, rate, &threshold)));
    return fm_model_threshold(earlier, loose_rate, &limit) != FM_OK || threshold <= limit ||
           FAIL("these look like the people that the model was trained on: the threshold for a "
                "false-accept rate of %.2g would be %.4g, beyond the present %.4g for %.2g, and "
                "let strangers in. Nothing was changed; use other people, or give --force",
                rate, threshold, limit, loose_rate);
}

static void replace_model(session *run, fm_model_t *model)
{
    fm_model_destroy(run->model);
    run->model = model;
}

/* These three replace the session's model. */
static bool add_reference(session *run)
{
    sample_list photos = {0};
    calibration job = {run};
    TRY(add_file(run, given(run, FLAG_REFERENCE), &photos));
    TRY(work_on_pictures(
        run, &photos, (picture_work){calibrate_reference, report_unreadable, .in_one_call = true},
        &job));
    TRY(job.calibrated || FAIL("--reference names no picture that could be read"));
    replace_model(run, job.calibrated);
    return true;
}

static bool restore(session *run)
{
    fm_model_t *restored = NULL;
    TRY(check(fm_model_restore_calibration(run->model, &restored)));
    replace_model(run, restored);
    return true;
}

static bool recalibrate(session *run, const sample_list *samples)
{
    calibration job = {run};
    TRY(samples->items->vector
            ? calibrate_vectors(&job, samples)
            : work_on_pictures(run, samples,
                               (picture_work){calibrate_pictures, report, .in_one_call = true},
                               &job));
    progress_clear();
    TRY(job.calibrated || FAIL("none of the pictures could be read"));
    const bool accepted = given(run, FLAG_FORCE) || check_loosening(run->model, job.calibrated);
    replace_model(run, job.calibrated);
    return accepted;
}

/* Named people come last, since their calibration is of the scores under the reference set. */
static bool calibrate_as_asked(session *run, const sample_list *samples)
{
    TRY(!given(run, FLAG_RESTORE) || restore(run));
    TRY(!given(run, FLAG_REFERENCE) || add_reference(run));
    return samples->count == 0 || recalibrate(run, samples);
}

static bool drops_liveness(const session *run)
{
    return run->given.liveness_count == 1 && strcmp(given(run, FLAG_LIVENESS), "none") == 0;
}

static bool set_liveness(session *run)
{
    fm_model_t *copy = NULL;
    TRY(check(drops_liveness(run)
                  ? fm_model_drop_liveness(run->model, &copy)
                  : fm_model_import_liveness(run->model, run->given.liveness_files,
                                             run->given.liveness_count, run->options, &copy)));
    replace_model(run, copy);
    return true;
}

static bool save(session *run, const char *path)
{
    if (!run->gallery)
        return check(fm_model_save(run->model, path));
    TRY(start_change(run, NULL));
    const bool forced = given(run, FLAG_FORCE) || given(run, FLAG_RESTORE) || drops_liveness(run);
    const fm_status_t status =
        (forced ? fm_gallery_force_model : fm_gallery_set_model)(run->gallery, run->model);
    if (status == FM_ERROR_CALIBRATION)
        return FAIL("%s with --force", fm_last_error());
    return check(status) && finish_change(run);
}

/* Somebody who means their own model, and writes -o for -m, would lose it to the default one. */
static bool check_same_model(const session *run, const char *path)
{
    if (!fm_path_is_model(path))
        return true;
    fm_model_t *stored = NULL;
    const bool differs =
        fm_model_load(path, run->options, &stored) == FM_OK &&
        strcmp(fm_model_info(stored, "fingerprint"), fm_model_info(run->model, "fingerprint")) != 0;
    fm_model_destroy(stored);
    return !differs || FAIL("-o would write the default model over '%s'; to change that one, "
                            "give it with -m, and to replace it, add -m %s",
                            path, run->model_name);
}

static void print_result(const session *run, const char *path)
{
    if (run->json) {
        json_open(NULL, '{');
        json_text(run->gallery ? "gallery" : "model", path);
        json_model(run->model);
        json_close('}');
        return;
    }
    put_plain(stdout, path, 0);
    if (finest_rate(run->model) > 0)
        printf(": calibrated for false-accept rates down to %.2g a pair", finest_rate(run->model));
    else
        printf(": not calibrated");
    puts(*fm_model_info(run->model, "liveness") ? ", with a liveness check" : "");
}

/* Loads the model that is to be changed, and gives the path at which it is then stored. */
static bool load_target(session *run, const char *purpose, const char **path)
{
    const char *gallery = given(run, FLAG_GALLERY);
    const char *model = given(run, FLAG_MODEL);
    *path = given(run, FLAG_OUTPUT);
    TRY(at_most_one_of(&run->given, WITH(MODEL) | WITH(GALLERY)));
    TRY(at_most_one_of(&run->given, WITH(OUTPUT) | WITH(GALLERY)));
    if (!*path && !gallery &&
        (!model || (strcmp(model, "builtin") == 0 && !fm_path_is_model(model))))
        return FAIL("name what %s: -m MODEL, -g GALLERY, or -o FILE for a copy of the "
                    "default or the built-in model",
                    purpose);
    if (!*path)
        *path = gallery ? gallery : named_model(run->memory, model);
    TRY(gallery ? load_gallery(run) : load_model(run));
    TRY(gallery || model || check_same_model(run, *path));
    return check_writable(run->memory, *path);
}

bool command_calibrate(session *run)
{
    const char *path = NULL;
    sample_list samples = {0};
    TRY(load_target(run, "to calibrate", &path));
    if (run->given.operand_count > 0 || !(given(run, FLAG_REFERENCE) || given(run, FLAG_RESTORE)))
        TRY(load_data(run, &samples) && keep_labelled(&samples));
    TRY(calibrate_as_asked(run, &samples) && save(run, path));
    print_result(run, path);
    return true;
}

static bool import_liveness(session *run)
{
    const char *path = NULL;
    if (!given(run, FLAG_LIVENESS) || given(run, FLAG_FINDER) || given(run, FLAG_REFERENCE))
        return FAIL("import needs a network's ONNX file");
    TRY(load_target(run, "gets the liveness check", &path) && set_liveness(run) && save(run, path));
    print_result(run, path);
    return true;
}

bool command_import(session *run)
{
    const char *path = given(run, FLAG_OUTPUT);
    if (run->given.operand_count == 0)
        return import_liveness(run);
    if (given(run, FLAG_MODEL) || given(run, FLAG_GALLERY))
        return FAIL("-m and -g go with --liveness alone, which is given before each of its files; "
                    "a recognition network makes a new model");
    TRY(require_flag(&run->given, FLAG_OUTPUT) && check_writable(run->memory, path));
    const char *network = *run->given.operands++;
    sample_list samples = {0};
    if (--run->given.operand_count > 0)
        TRY(load_data(run, &samples) && keep_labelled(&samples));
    TRY(check(fm_model_import_network(network, NULL, run->options, &run->model)));
    TRY(!given(run, FLAG_LIVENESS) || set_liveness(run));
    TRY(calibrate_as_asked(run, &samples) && save(run, path));
    if (strcmp(fm_model_info(run->model, "reference_people"), "0") == 0)
        warn("this network has not been measured, so the model %s. Give it a reference set, which "
             "is a folder of strangers' photos: facemetric calibrate -m '%s' --reference FOLDER",
             samples.count ? "holds its rates only for people and pictures like these"
                           : "gives distances but no decisions",
             path);
    print_result(run, path);
    return true;
}
