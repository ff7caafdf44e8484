#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/data.h"
#include "work/embedding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t length, count;
    float *templates;
    const char **labels;
} labelled_templates;

static bool keep_template(void *context, const sample *item, const embedded *faces)
{
    labelled_templates *kept = context;
    if (faces->count > 0) {
        memcpy(kept->templates + kept->count * kept->length, faces->templates,
               kept->length * sizeof(float));
        kept->labels[kept->count++] = item->label;
    }
    return true;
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
    if (finest_rate(earlier) == 0 || rate > MOST_RATE)
        return true;
    const double loose_rate = fmin(RATE_FACTOR * rate, MOST_RATE);
    double threshold = 0;
    double limit = 0;
    TRY(check(fm_model_threshold(calibrated, rate, &threshold)));
    TRY(check(fm_model_threshold(earlier, loose_rate, &limit)));
    return threshold <= limit ||
           FAIL("these look like the people that the model was trained on: the threshold for a "
                "false-accept rate of %.2g would be %.4g, beyond the present %.4g for %.2g, and "
                "let strangers in. Nothing was changed; use other people, or give --force",
                rate, threshold, limit, loose_rate);
}

/* Replaces the session's model. */
static bool recalibrate(session *run, const sample_list *samples)
{
    labelled_templates kept = {.length = fm_model_template_length(run->model)};
    kept.templates = arena_array(run->memory, samples->count, kept.length * sizeof(float));
    kept.labels = arena_array(run->memory, samples->count, sizeof *kept.labels);
    TRY(embed_each(run, samples, FM_FACE_LARGEST, keep_template, &kept));
    fm_model_t *calibrated = NULL;
    progress_start();
    TRY(check(fm_model_calibrate(run->model, kept.templates, kept.count, kept.length, kept.labels,
                                 progress_show, NULL, &calibrated)));
    progress_clear();
    const bool accepted = given(run, FLAG_FORCE) || check_loosening(run->model, calibrated);
    fm_model_destroy(run->model);
    run->model = calibrated;
    return accepted;
}

static bool save(session *run, const char *path)
{
    if (!run->gallery)
        return check(fm_model_save(run->model, path));
    return lock_gallery(run, NULL) && check(fm_gallery_set_model(run->gallery, run->model)) &&
           check(fm_gallery_save(run->gallery, path));
}

bool command_calibrate(session *run)
{
    const char *gallery = given(run, FLAG_GALLERY);
    const char *model = given(run, FLAG_MODEL);
    const char *path = given(run, FLAG_OUTPUT);
    TRY(at_most_one_of(&run->given, WITH(MODEL) | WITH(GALLERY)));
    TRY(at_most_one_of(&run->given, WITH(OUTPUT) | WITH(GALLERY)));
    if (!path && !gallery && (!model || (strcmp(model, "builtin") == 0 && !path_exists(model))))
        return FAIL("name what to calibrate: -m MODEL, -g GALLERY, or -o FILE for a copy of the "
                    "built-in model");
    if (!path)
        path = gallery ? gallery : model;
    sample_list samples = {0};
    TRY(gallery ? load_gallery(run) : load_model(run));
    TRY(check_writable(run->memory, path) && load_data(run, &samples) && keep_labelled(&samples));
    TRY(recalibrate(run, &samples) && save(run, path));
    if (run->json) {
        json_open(NULL, '{');
        json_text(gallery ? "gallery" : "model", path);
        json_model(run->model);
        json_close('}');
    } else {
        put_plain(stdout, path, 0);
        printf(": calibrated for false-accept rates down to %.2g a pair\n",
               finest_rate(run->model));
    }
    return true;
}
