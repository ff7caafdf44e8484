/*
 * Starts the supplement of the built-in model: its plain calibration, and where degraded faces lie.
 * The pictures, each of another person, are named on the lines of standard input. The last eighth
 * is kept apart, to say how much degradation is usual.
 *
 *     fit-supplement MODEL OUTPUT < LIST
 */
#include "tool.h"
#include "train/fit_degradation.h"

enum { MOST_PICTURES = 8192, PICTURES_PER_UNSEEN = 8 };

static const char COPIES[] = "10000";

/* False for a picture without a face. */
static bool take_picture(const fm_pipeline *pipeline, const char *path, float *face_template,
                         fm_thumbnail **thumbnail)
{
    fm_image_t *image = NULL;
    fm_faces_t *faces = NULL;
    check(fm_image_load(path, NULL, &image));
    const fm_status_t status = fm_pipeline_find(pipeline, image, FM_FACE_LARGEST, NULL, &faces);
    if (status != FM_ERROR_NO_FACE) {
        check(status);
        check(fm_pipeline_embed_face(pipeline, image, faces, 0, face_template));
        check(fm_thumbnail_take(image, faces, thumbnail));
    }
    free(faces);
    fm_image_destroy(image);
    return status == FM_OK;
}

/* Of a dataset in which sample i is person i. */
static fm_dataset part_of(fm_dataset all, size_t first, size_t count)
{
    all.table.rows += first;
    all.table.row_count = all.samples = all.person_count = count;
    return all;
}

static void fit(fm_model_t *model, fm_matrix templates, const fm_thumbnail *const *thumbnails,
                fm_arena *arena)
{
    const size_t kept_apart = templates.rows / PICTURES_PER_UNSEEN;
    const size_t used = templates.rows - kept_apart;
    int32_t *people = FM_NEW(arena, int32_t, templates.rows);
    const fm_dataset all = {fm_table_of(templates, arena), templates.rows, 1, people,
                            templates.rows};
    check(arena->failed ? FM_ERROR_MEMORY : FM_OK);
    for (size_t row = 0; row < templates.rows; row++)
        people[row] = (int32_t)row;
    const fm_dataset seen = part_of(all, 0, used), unseen = part_of(all, used, kept_apart);

    fm_options_t *options = NULL;
    check(fm_options_create(NULL, &options));
    check(fm_options_set(options, "degraded.copies", COPIES));
    const fm_degradation_fold fold = {model->pipeline, &seen, &unseen};
    check(fm_fit_degradation(thumbnails, used, &fold, 1, options, FM_NO_PROGRESS, model));
    fm_options_destroy(options);
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fputs("usage: fit-supplement MODEL OUTPUT < LIST\n", stderr);
        return EXIT_FAILURE;
    }
    fm_model_t *model = NULL;
    check(fm_model_load(arguments[1], NULL, &model));
    fm_arena arena = {0};
    fm_matrix templates = fm_matrix_new(&arena, MOST_PICTURES, model->pipeline->template_length);
    check(arena.failed ? FM_ERROR_MEMORY : FM_OK);
    static fm_thumbnail *thumbnails[MOST_PICTURES];
    size_t taken = 0;
    for (char path[PATH_MAX]; taken < MOST_PICTURES && read_path(path);)
        taken += take_picture(model->pipeline, path, fm_row(templates, taken), &thumbnails[taken]);
    templates.rows = taken;
    fit(model, templates, (const fm_thumbnail *const *)thumbnails, &arena);
    write_supplement(model, arguments[2]);
    while (taken-- > 0)
        free(thumbnails[taken]);
    fm_arena_free(&arena);
    fm_model_destroy(model);
    return EXIT_SUCCESS;
}
