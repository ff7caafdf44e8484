#include "work/training_report.h"

#include "eval/charts.h"
#include "support/escape.h"
#include "work/canvas.h"
#include "work/page.h"
#include "work/training.h"

#include <math.h>
#include <string.h>

enum { FILTERS_SHOWN = 40, FACES_SHOWN = 10, MOST_PATCHES = 8, GAP = 2 };

static const char STYLE[] =
    ".tiles { display: flex; flex-wrap: wrap; gap: .6rem }\n"
    ".tiles img { display: block; height: 80px; max-width: 100%; margin-bottom: 2px }\n"
    "pre { columns: 22rem; white-space: pre-wrap; font-size: 13px }\n";

/* A block of features that is a picture. */
typedef struct {
    size_t offset, width, height;
} patch;

typedef struct {
    FILE *page;
    const session *run;
    fm_extractor_t *extractor;
    size_t length;
    patch patches[MOST_PATCHES];
    size_t patch_count;
} report;

static void find_patches(report *job)
{
    job->length = fm_extractor_length(job->extractor);
    for (size_t block = 0, offset = 0; block < fm_extractor_block_count(job->extractor); block++) {
        const size_t width = fm_extractor_block_width(job->extractor, block);
        const size_t length = fm_extractor_block_length(job->extractor, block);
        if (width > 0 && job->patch_count < MOST_PATCHES)
            job->patches[job->patch_count++] = (patch){offset, width, length / width};
        offset += length;
    }
}

/* The patches side by side, with `low` as black and `high` as white. */
static void put_patches(const report *job, const float *values, float low, float high)
{
    SCRATCH(scratch);
    canvas picture = {0};
    for (const patch *next = job->patches; next < job->patches + job->patch_count; next++) {
        picture.width += next->width + (next > job->patches ? GAP : 0);
        picture.height = LARGER(picture.height, next->height);
    }
    const size_t area = picture.width * picture.height;
    picture.pixels =
        memset(arena_array(&scratch, area, sizeof(colour)), UINT8_MAX, area * sizeof(colour));
    colour *corner = picture.pixels;
    for (const patch *next = job->patches; next < job->patches + job->patch_count; next++) {
        for (size_t i = 0; i < next->width * next->height; i++) {
            const float share = (values[next->offset + i] - low) / (high - low);
            const uint8_t grey = (uint8_t)(UINT8_MAX * fminf(fmaxf(share, 0), 1));
            corner[i / next->width * picture.width + i % next->width] = (colour){grey, grey, grey};
        }
        corner += next->width + GAP;
    }
    contents png;
    if (canvas_encode(&scratch, &picture, &png))
        put_png(job->page, png);
}

/* The least and the greatest value of the patches. */
static void find_range(const report *job, const float *values, float *low, float *high)
{
    *low = INFINITY, *high = -INFINITY;
    for (const patch *next = job->patches; next < job->patches + job->patch_count; next++) {
        for (size_t i = 0; i < next->width * next->height; i++) {
            *low = fminf(*low, values[next->offset + i]);
            *high = fmaxf(*high, values[next->offset + i]);
        }
    }
}

/* Scales the values to reach -1 or 1, unless they are all 0. */
static void stretch(float *values, size_t count)
{
    float reach = 0;
    for (size_t i = 0; i < count; i++)
        reach = fmaxf(reach, fabsf(values[i]));
    for (size_t i = 0; reach > 0 && i < count; i++)
        values[i] /= reach;
}

static void put_filters(const report *job, float *weights)
{
    const fm_model_t *model = job->run->model;
    const size_t count = fm_model_filter_count(model), shown = SMALLER(count, FILTERS_SHOWN);
    fprintf(job->page,
            "<h2>Filters</h2>\n<p>%zu of %zu, evenly spaced. Each shows the weights of one "
            "projection on the pixels, with grey for 0, and each part at full contrast.</p>\n<div "
            "class=\"tiles\">\n",
            shown, count);
    for (size_t i = 0; i < shown; i++) {
        if (fm_model_filter(model, i * count / shown, weights, job->length) != FM_OK)
            continue;
        for (const patch *next = job->patches; next < job->patches + job->patch_count; next++)
            stretch(weights + next->offset, next->width * next->height);
        put_patches(job, weights, -1, 1);
    }
    fputs("</div>\n", job->page);
}

static bool extract(const report *job, const sample *item, float *features)
{
    fm_image_t *image = NULL;
    const bool made = fm_image_load(item->file, job->run->options, &image) == FM_OK &&
                      (!item->points ||
                       fm_image_set_landmarks(image, item->points, item->point_count) == FM_OK) &&
                      fm_extractor_extract(job->extractor, image, features, job->length) == FM_OK;
    fm_image_destroy(image);
    return made;
}

static void put_reconstructions(const report *job, const sample_list *samples, float *features,
                                float *rebuilt)
{
    const size_t shown = SMALLER(samples->count, FACES_SHOWN);
    fputs("<h2>Reconstructions</h2>\n<p>Each training face stands above what the RBM makes of it "
          "from its posteriors. A strong penalty leaves little of what varies within a "
          "person.</p>\n<div class=\"tiles\">\n",
          job->page);
    for (size_t i = 0; i < shown; i++) {
        if (!extract(job, &samples->items[i * samples->count / shown], features))
            continue;
        if (fm_model_reconstruct(job->run->model, features, job->length, rebuilt, job->length) !=
            FM_OK) {
            put_html(job->page, fm_last_error());
            break;
        }
        float low = 0, high = 0;
        find_range(job, features, &low, &high);
        fputs("<figure>", job->page);
        put_patches(job, features, low, high);
        put_patches(job, rebuilt, low, high);
        fputs("</figure>\n", job->page);
    }
    fputs("</div>\n", job->page);
}

static void put_pictures(report *job, const sample_list *samples)
{
    if (fm_model_extractor(job->run->model, &job->extractor) == FM_OK)
        find_patches(job);
    if (job->patch_count == 0) {
        fputs("<h2>Filters and reconstructions</h2>\n<p>These are drawn where the features are "
              "pixels, as under <code>--preset rbm-paper</code>.</p>\n",
              job->page);
    } else {
        float *values = arena_array(job->run->memory, job->length, 2 * sizeof *values);
        put_filters(job, values);
        if (fm_model_hidden_count(job->run->model) > 0)
            put_reconstructions(job, samples, values, values + job->length);
    }
    fm_extractor_destroy(job->extractor);
}

static void put_curves(FILE *page, const session *run)
{
    size_t count = 0;
    const epoch *epochs = read_epochs(run, &count);
    if (count == 0) {
        fputs("<h2>Curves</h2>\n<p>This training had no epochs.</p>\n", page);
        return;
    }
    curve_point *points = arena_array(run->memory, count, sizeof *points);
    fputs("<div class=\"charts\">\n", page);
    for (int scored = 0; scored < 2; scored++) {
        for (size_t i = 0; i < count; i++)
            points[i] = (curve_point){epochs[i].run, (double)epochs[i].number,
                                      scored ? epochs[i].score : epochs[i].loss};
        draw_curves(page, scored ? "Score on held-back people" : "Training loss",
                    scored ? "score" : "loss", points, count);
    }
    fputs("</div>\n", page);
}

static void put_fact(FILE *page, const fm_model_t *model, const char *before, const char *key)
{
    fputs(before, page);
    put_html(page, fm_model_info(model, key));
}

static void put_lines(FILE *page, const session *run, const char *key)
{
    char *lines = arena_format(run->memory, "%s", fm_model_info(run->model, key)), *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        put_html(page, line);
        fputc('\n', page);
    }
}

bool write_training_report(const session *run, const sample_list *samples)
{
    output out;
    const char *style = arena_format(run->memory, "%s%s", CHART_STYLE, STYLE);
    TRY(page_open(run->memory, given(run, FLAG_REPORT), "Training", style, &out));
    put_fact(out.file, run->model, "<p>Model ", "fingerprint");
    put_fact(out.file, run->model, ", for input=", "input");
    put_fact(out.file, run->model, ". Its stages: ", "stages");
    fputs(".</p>\n<p>", out.file);
    put_lines(out.file, run, "training");
    fputs("</p>\n", out.file);
    put_curves(out.file, run);
    put_pictures(&(report){out.file, run}, samples);
    const bool is_base = fm_trainer_kept_base(run->trainer, run->model);
    fprintf(out.file, "<h2>The settings that %s</h2>\n<pre>",
            is_base ? "the base model was trained with" : "were used");
    put_lines(out.file, run, "options");
    fputs("</pre>\n", out.file);
    return page_close(&out, true);
}
