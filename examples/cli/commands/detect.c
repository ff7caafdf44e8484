#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/canvas.h"
#include "work/data.h"
#include "work/evidence.h"
#include "work/outputs.h"
#include "work/pictures.h"

#include <math.h>

static const colour BOX_COLOUR = {0, 220, 90};
static const colour POINT_COLOUR = {255, 60, 60};
static const double PEN_PER_BOX_WIDTH = 1.0 / 80;

typedef struct {
    session *run;
    sample_list samples;
    const char **drawings; /* the file for each sample, or NULL without --draw */
    size_t name_width;
    bool shows_liveness;
} detection_job;

typedef struct {
    float box[BOX_VALUES];
    float points[POINT_VALUES];
    double score;
} face;

typedef struct {
    face *faces;
    size_t count;
    const fm_faces_t *whole; /* at the full size */
} detection;

static void draw_face(canvas *picture, const face *found)
{
    const double width = found->box[2];
    const double height = found->box[3];
    const double pen = ceil(width * PEN_PER_BOX_WIDTH);
    for (int side = 0; side < 2; side++) {
        canvas_fill(picture, found->box[0], found->box[1] + side * (height - pen), width, pen,
                    BOX_COLOUR);
        canvas_fill(picture, found->box[0] + side * (width - pen), found->box[1], pen, height,
                    BOX_COLOUR);
    }
    const double dot = pen + 1;
    for (size_t i = 0; i < POINT_VALUES; i += 2)
        canvas_fill(picture, found->points[i] - dot / 2, found->points[i + 1] - dot / 2, dot, dot,
                    POINT_COLOUR);
}

static detection copy_faces(outcome result, arena *memory)
{
    const fm_faces_t *faces = fm_results_faces(result.results, result.index);
    const detection found = {arena_array(memory, fm_faces_count(faces), sizeof(face)),
                             fm_faces_count(faces), faces};
    for (size_t i = 0; i < found.count; i++) {
        found.faces[i].score = fm_faces_score(faces, i);
        box_of(result, i, found.faces[i].box);
        fm_faces_landmarks(faces, i, found.faces[i].points, POINT_VALUES);
        for (size_t k = 0; k < POINT_VALUES; k++)
            found.faces[i].points[k] *= (float)fm_results_scale(result.results, result.index);
    }
    return found;
}

static void print_json(const sample *item, const detection *found)
{
    json_open_sample(item);
    json_open("faces", '[');
    for (const face *next = found->faces; next < found->faces + found->count; next++) {
        json_open(NULL, '{');
        json_pixels("box", next->box, BOX_VALUES);
        json_number("score", next->score);
        const size_t index = (size_t)(next - found->faces);
        json_quality(found->whole, index);
        json_liveness(fm_faces_liveness_score(found->whole, index),
                      fm_faces_live(found->whole, index));
        json_open("landmarks", '{');
        for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
            json_pixels(fm_landmark_name(i), next->points + 2 * i, 2);
        json_close('}');
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

static void print_rows(const detection_job *job, const sample *item, const detection *found)
{
    progress_clear();
    if (found->count == 0) {
        put_plain(stdout, item->name, job->name_width);
        printf("  no face\n");
    }
    for (const face *next = found->faces; next < found->faces + found->count; next++) {
        put_plain(stdout, item->name, job->name_width);
        const size_t index = (size_t)(next - found->faces);
        printf("  %6.0f %6.0f %6.0f %6.0f %7.2f %7.2f", next->box[0], next->box[1], next->box[2],
               next->box[3], next->score, fm_faces_quality(found->whole, index));
        if (job->shows_liveness)
            printf("  %-10s", liveness_in_words(found->whole, index));
        printf("%s", fm_faces_flaw(found->whole, index, 0) ? "  " : "");
        print_flaws(found->whole, index);
        putchar('\n');
    }
}

static bool save_drawing(const detection_job *job, const sample *item, const detection *found,
                         arena *memory)
{
    fm_image_t *image = NULL;
    TRY(check(fm_image_load(item->file, job->run->options, &image)));
    canvas picture = canvas_from_image(memory, image, SIZE_MAX);
    fm_image_destroy(image);
    for (size_t i = 0; i < found->count; i++)
        draw_face(&picture, &found->faces[i]);
    return canvas_save(memory, &picture, job->drawings[item - job->samples.items]);
}

static fm_status_t detect(void *context, const fm_pictures_t *pictures, fm_progress_fn progress,
                          void *user, fm_results_t **results)
{
    const session *run = ((const detection_job *)context)->run;
    return fm_model_detect_pictures(run->model, pictures, run->options, progress, user, results);
}

static bool report(void *context, const sample *item, outcome result)
{
    const detection_job *job = context;
    if (!succeeded(job->run, item, result))
        return true;
    SCRATCH(scratch);
    const detection found = copy_faces(result, &scratch);
    if (job->run->json)
        print_json(item, &found);
    else
        print_rows(job, item, &found);
    if (job->drawings && !save_drawing(job, item, &found, &scratch))
        job->run->exit_status = EXIT_ERROR;
    return true;
}

/* In a folder, a drawing is named by its picture's place and name: 3-portrait.jpg.png. */
static bool name_drawings(detection_job *job, const char *target)
{
    arena *memory = job->run->memory;
    const sample_list *samples = &job->samples;
    job->drawings = arena_array(memory, samples->count, sizeof *job->drawings);
    if (is_folder(target)) {
        for (size_t i = 0; i < samples->count; i++)
            job->drawings[i] = arena_format(memory, "%s/%zu-%s.png", target, i + 1,
                                            base_name(samples->items[i].file));
    } else if (samples->count == 1) {
        TRY(check_writable(memory, target));
        job->drawings[0] = target;
    } else {
        return FAIL("--draw '%s' can show one picture, not %zu; name an existing folder instead",
                    target, samples->count);
    }
    return check_outputs_spare(samples, job->drawings, samples->count, KIND_DRAWING);
}

bool command_detect(session *run)
{
    detection_job job = {run};
    TRY(load_files(run, &job.samples) && load_model(run));
    if (given(run, FLAG_DRAW))
        TRY(name_drawings(&job, given(run, FLAG_DRAW)));
    job.name_width = name_width(&job.samples);
    job.shows_liveness = *fm_model_info(run->model, "liveness");
    if (!run->json)
        printf("%-*s  %6s %6s %6s %6s %7s %7s%s\n", (int)job.name_width, "file", "x", "y", "width",
               "height", "score", "quality", job.shows_liveness ? "  liveness" : "");
    return work_on_pictures(run, &job.samples, (picture_work){detect, report}, &job);
}
