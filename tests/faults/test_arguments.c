/*
 * Every public function, with NULL for each pointer, zero for each size, and short buffers.
 *
 * TRY() makes a sound call once for each marked argument, with that one spoiled, and then once as
 * it stands. At the end, every function of the version script must have been tried.
 */
#include "albums.h"

#include "decide/decision.h"
#include "face/faces.h"

#include <math.h>
#include <stdio.h>

enum { UNTOUCHED = 0x5A };

static char tried[1 << 15];

static struct {
    int turn, marks;
    bool spoiled;
    fm_status_t expected;
    void *handle; /* where the call puts the handle that it makes */
} trial;

/* What the calls write into. */
static union {
    uint8_t bytes[TINY_ROOM];
    float floats[TINY_ROOM];
    double doubles[TINY_ROOM];
} output;

static bool spoils(fm_status_t expected)
{
    if (trial.marks++ != trial.turn)
        return false;
    trial.spoiled = true;
    trial.expected = expected;
    return true;
}

static void *watch_handle(void *place)
{
    trial.handle = place;
    return memset(place, UNTOUCHED, sizeof(void *));
}

#define SOME(pointer) (spoils(FM_ERROR_ARGUMENT) ? NULL : (pointer))
#define SIZE(count, status) (spoils(status) ? 0 : (count))
#define LENGTH(count) SIZE(count, FM_ERROR_ARGUMENT)
#define INDEX(count) (spoils(FM_ERROR_ARGUMENT) ? (count) : (count)-1)
#define ROOM(count) (spoils(FM_ERROR_BUFFER) ? (count)-1 : SIZE(count, FM_ERROR_BUFFER))
#define MADE(handle) SOME(watch_handle(&(handle)))

static void note(const char *call)
{
    const size_t used = strlen(tried);
    snprintf(tried + used, sizeof tried - used, " %.*s;", (int)strcspn(call, "("), call);
}

static void begin_turn(int turn)
{
    memset(&trial, 0, sizeof trial);
    trial.turn = turn;
    memset(&output, UNTOUCHED, sizeof output);
}

static bool judge_status(const char *call, fm_status_t status)
{
    ck_assert_msg(status == trial.expected && (status == FM_OK) == (fm_last_error()[0] == '\0'),
                  "%s, turn %d: status %d: %s", call, trial.turn, (int)status, fm_last_error());
    if (!trial.spoiled) {
        note(call);
        return false;
    }
    ck_assert_msg(!trial.handle || !memcmp(trial.handle, &(void *){NULL}, sizeof(void *)),
                  "%s, turn %d: the handle is not NULL", call, trial.turn);
    ck_assert_msg(status != FM_ERROR_BUFFER || output.bytes[0] == UNTOUCHED,
                  "%s wrote into a short buffer", call);
    return true;
}

static bool judge_getter(const char *call, bool is_nothing)
{
    ck_assert_msg(is_nothing == trial.spoiled, "%s, turn %d", call, trial.turn);
    if (!trial.spoiled)
        note(call);
    return trial.spoiled;
}

#define EACH_TURN(goes_on) for (int turn = 0; begin_turn(turn), goes_on; turn++)
#define TRY(call) EACH_TURN(judge_status(#call, call)) continue
#define GET(call) EACH_TURN(judge_getter(#call, !(call))) continue
#define GET_NUMBER(call) EACH_TURN(judge_getter(#call, isnan(call))) continue
#define RUN(function, handle) (note(#function), function(NULL), function(handle))

static int count_task(void *counts, size_t index)
{
    return ((int *)counts)[index]++;
}

static void try_options(void)
{
    fm_options_t *options = NULL;
    const char *value = NULL;
    TRY(fm_options_create(NULL, MADE(options)));
    TRY(fm_options_set(SOME(options), SOME("seed"), SOME("1")));
    TRY(fm_options_get(SOME(options), SOME("seed"), SOME(&value)));
    GET(fm_options_ignored(SOME(options), "search", INDEX(1)));
    ASSERT_OK(fm_options_set(options, "search.shortlist", "5"));
    GET(fm_options_unused(SOME(options), INDEX(1)));
    char *key = NULL;
    TRY(fm_name_key(SOME(" Ada"), MADE(key)));
    fm_free(key);
    int counts[3] = {0};
    TRY(fm_run_tasks(3, 2, SOME(count_task), counts));
    ck_assert(counts[0] == 1 && counts[1] == 1 && counts[2] == 1);
    ASSERT_FAILS(fm_run_tasks(3, 1, count_task, counts), FM_ERROR_CANCELLED, "task 0");
    GET(fm_options_describe(spoils(FM_OK) ? SIZE_MAX : 0, spoils(FM_OK) ? -1 : FM_OPTION_HELP));
    GET(fm_landmark_name(INDEX(FM_LANDMARK_COUNT)));
    GET(fm_model_info_key(spoils(FM_OK) ? SIZE_MAX : 0));
    GET(fm_version());
    GET(fm_last_error());
    RUN(fm_options_destroy, options);
}

static void try_images(void)
{
    static const char FILE_BYTES[] = "P5 2 2 255 abcd";
    const size_t size = strlen(FILE_BYTES);
    FILE *file = fopen("picture", "wb");
    ck_assert(file && fputs(FILE_BYTES, file) >= 0 && fclose(file) == 0);
    fm_image_t *image = NULL;
    TRY(fm_image_load(SOME("picture"), NULL, MADE(image)));
    fm_image_destroy(image);
    TRY(fm_image_load_memory(SOME(FILE_BYTES), SIZE(size, FM_ERROR_FORMAT), NULL, MADE(image)));
    fm_image_destroy(image);
    TRY(fm_image_create(SOME(FILE_BYTES), ROOM(6), LENGTH(3), LENGTH(2), 0, FM_PIXELS_GRAY, NULL,
                        MADE(image)));
    GET(fm_image_width(SOME(image)));
    GET(fm_image_height(SOME(image)));
    TRY(fm_image_pixels(SOME(image), SOME(output.bytes), ROOM(6)));
    static const float EYES[] = {0, 1, 2, 1};
    TRY(fm_image_set_landmarks(SOME(image), SOME(EYES), 2));
    TRY(fm_image_set_box(SOME(image), 0, 0, LENGTH(2), LENGTH(2)));
    RUN(fm_image_destroy, image);
}

static void try_extractor(const fm_model_t *model, const fm_image_t *image)
{
    fm_extractor_t *extractor = NULL;
    TRY(fm_extractor_create(NULL, MADE(extractor)));
    fm_extractor_destroy(extractor);
    TRY(fm_model_extractor(SOME(model), MADE(extractor)));
    GET(fm_extractor_length(SOME(extractor)));
    GET(fm_extractor_block_count(SOME(extractor)));
    GET(fm_extractor_block_width(SOME(extractor), INDEX(fm_extractor_block_count(extractor))));
    GET(fm_extractor_block_length(SOME(extractor), INDEX(fm_extractor_block_count(extractor))));
    TRY(fm_extractor_extract(SOME(extractor), SOME(image), SOME(output.floats),
                             ROOM(fm_extractor_length(extractor))));
    RUN(fm_extractor_destroy, extractor);
}

static void try_trainer(const fm_image_t *image)
{
    static const float VECTOR[] = {1, 2};
    static const size_t SAMPLE = 1;
    fm_trainer_t *trainer = NULL;
    fm_model_t *model = NULL;
    TRY(fm_trainer_create(NULL, MADE(trainer)));
    ASSERT_FAILS(fm_trainer_train(trainer, NULL, NULL, &model), FM_ERROR_DATA, "");
    TRY(fm_trainer_add_vector(SOME(trainer), SOME(VECTOR), LENGTH(2), NULL, NULL));
    fm_trainer_destroy(trainer);
    ASSERT_OK(tiny_trainer(TINY_RBM, &trainer));
    TRY(fm_trainer_add_pair(SOME(trainer), INDEX(TINY_SAMPLES), 0, false));
    TRY(fm_trainer_add_pair(trainer, 1, INDEX(TINY_SAMPLES), false));
    TRY(fm_trainer_add_image(SOME(trainer), SOME(image), NULL, NULL));
    TRY(fm_trainer_add_images(SOME(trainer), SOME(&image), NULL, 1, NULL));
    ASSERT_FAILS(fm_trainer_add_images(trainer, &(const fm_image_t *){NULL}, NULL, 1, NULL),
                 FM_ERROR_ARGUMENT, "NULL");
    ASSERT_OK(fm_trainer_add_images(trainer, &image, NULL, 0, NULL));
    TRY(fm_trainer_exclude(SOME(trainer), SOME(&SAMPLE), 1));
    ASSERT_OK(fm_trainer_exclude(trainer, NULL, 0));
    TRY(fm_trainer_train(SOME(trainer), NULL, NULL, MADE(model)));
    GET(fm_trainer_epoch_count(SOME(trainer)));
    note("fm_trainer_kept_base");
    ck_assert(!fm_trainer_kept_base(NULL, model) && !fm_trainer_kept_base(trainer, NULL));
    TRY(fm_trainer_epoch(SOME(trainer), INDEX(fm_trainer_epoch_count(trainer)), NULL, NULL, NULL,
                         NULL));
    fm_trainer_t *student = NULL;
    TRY(fm_trainer_create_student(SOME(model), NULL, MADE(student)));
    fm_trainer_destroy(student);
    TRY(fm_trainer_embed(SOME(trainer), SOME(model), SOME(&SAMPLE), 1, SOME(output.floats),
                         ROOM(fm_model_template_length(model))));
    RUN(fm_trainer_cancel, trainer);
    RUN(fm_trainer_destroy, trainer);
    RUN(fm_model_destroy, model);
}

static void try_model_files(const fm_model_t *model)
{
    fm_model_t *loaded = NULL;
    void *bytes = NULL;
    size_t size = 0;
    TRY(fm_model_save(SOME(model), SOME("model")));
    TRY(fm_model_force_save(SOME(model), SOME("model")));
    GET(fm_path_is_model(SOME("model")));
    TRY(fm_model_load(SOME("model"), NULL, MADE(loaded)));
    fm_model_destroy(loaded);
    TRY(fm_model_save_memory(SOME(model), MADE(bytes), SOME(&size)));
    TRY(fm_model_load_memory(SOME(bytes), SIZE(size, FM_ERROR_FORMAT), NULL, MADE(loaded)));
    fm_model_destroy(loaded);
    RUN(fm_free, bytes);
    ASSERT_FAILS(fm_model_load_builtin(NULL), FM_ERROR_ARGUMENT, "NULL");
    note("fm_model_load_builtin");
}

static void try_embedding(const fm_model_t *model, const fm_image_t *image)
{
    static const float VALUES[TINY_ROOM] = {1};
    const size_t length = fm_model_template_length(model);
    const size_t features = fm_model_feature_length(model);
    GET(fm_model_template_length(SOME(model)));
    GET(fm_model_feature_length(SOME(model)));
    GET(fm_model_info(SOME(model), SOME("input")));
    TRY(fm_model_embed(SOME(model), SOME(image), SOME(output.floats), ROOM(length)));
    TRY(fm_model_embed_batch(SOME(model), SOME(&image), 1, 0, SOME(output.floats), ROOM(length),
                             NULL));
    ASSERT_OK(fm_model_embed_batch(model, &image, 0, 0, output.floats, 0, NULL));
    ASSERT_FAILS(
        fm_model_embed_batch(model, &(const fm_image_t *){NULL}, 1, 0, output.floats, length, NULL),
        FM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(
        fm_model_embed_batch(model, &image, SIZE_MAX / length + 1, 0, output.floats, length, NULL),
        FM_ERROR_BUFFER, "");
    TRY(fm_model_embed_vectors(SOME(model), SOME(VALUES), 1, LENGTH(features), SOME(output.floats),
                               ROOM(length)));
    const size_t hidden = fm_model_hidden_count(model);
    static const float NONE_ON[1024];
    GET(fm_model_hidden_count(SOME(model)));
    GET(fm_model_filter_count(SOME(model)));
    TRY(fm_model_filter(SOME(model), INDEX(hidden), SOME(output.floats), ROOM(features)));
    TRY(fm_model_posteriors(SOME(model), SOME(VALUES), LENGTH(features), SOME(output.floats),
                            ROOM(hidden)));
    TRY(fm_model_reconstruct_posteriors(SOME(model), SOME(NONE_ON), LENGTH(hidden),
                                        SOME(output.floats), ROOM(features)));
    TRY(fm_model_reconstruct(SOME(model), SOME(VALUES), LENGTH(features), SOME(output.floats),
                             ROOM(features)));
    TRY(fm_model_binarize(SOME(model), SOME(VALUES), LENGTH(length), SOME(output.bytes),
                          ROOM((length + 7) / 8)));
    TRY(fm_model_compare(SOME(model), SOME(VALUES), SOME(VALUES), LENGTH(length),
                         SOME(output.doubles)));
    TRY(fm_model_distances(SOME(model), SOME(VALUES), 1, SOME(VALUES), 1, LENGTH(length),
                           SOME(output.floats), ROOM(1)));
}

/* Returns a model that is calibrated. */
static fm_model_t *try_decisions(const fm_model_t *model, const fm_image_t *image)
{
    static float templates[2 * TINY_ROOM];
    const char *labels[TINY_SAMPLES];
    const size_t length = fm_model_template_length(model);
    embed_strangers(model, templates, labels);
    fm_model_t *calibrated = NULL;
    int same = 0;
    TRY(fm_model_calibrate(SOME(model), SOME(templates), SIZE(TINY_SAMPLES, FM_ERROR_DATA),
                           LENGTH(length), SOME(labels), NULL, NULL, MADE(calibrated)));
    GET_NUMBER(fm_model_probability(SOME(calibrated), 0));
    TRY(fm_model_threshold(SOME(calibrated), LENGTH(0.5), SOME(output.doubles)));
    TRY(fm_model_verify(SOME(calibrated), SOME(image), SOME(image), LENGTH(0.5), SOME(&same), NULL,
                        NULL));

    static const float VALUES[TINY_ROOM] = {1};
    fm_verdict_t *verdict = NULL;
    TRY(fm_model_verify_templates(SOME(calibrated), SOME(VALUES), SOME(VALUES), LENGTH(length),
                                  LENGTH(0.5), NULL, MADE(verdict)));
    GET(fm_verdict_same(SOME(verdict)));
    const fm_verdict_t refused = {.distance = 1, .different = true};
    GET(fm_verdict_different(SOME(&refused)));
    GET_NUMBER(fm_verdict_distance(SOME(verdict)));
    GET_NUMBER(fm_verdict_threshold(SOME(verdict)));
    GET_NUMBER(fm_verdict_probability(SOME(verdict)));
    GET(fm_verdict_basis(SOME(verdict), spoils(FM_OK) ? SIZE_MAX : 0));
    RUN(fm_verdict_destroy, verdict);
    return calibrated;
}

static void try_networks(const fm_model_t *model)
{
    fm_model_t *made = NULL;
    ASSERT_FAILS(fm_model_import_network("x.onnx", NULL, NULL, NULL), FM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(fm_model_import_network(NULL, NULL, NULL, &made), FM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(fm_model_import_network("", NULL, NULL, &made), FM_ERROR_ARGUMENT, "empty");
    ASSERT_FAILS(fm_model_import_network("x.onnx", NULL, NULL, &made), FM_ERROR_NOT_FOUND,
                 "x.onnx");
    note("fm_model_import_network");
    TRY(fm_set_onnxruntime(NULL));

    fm_pictures_t *pictures = NULL;
    fm_results_t *results = NULL;
    ASSERT_OK(tiny_pictures(&pictures));
    TRY(fm_model_calibrate_pictures(SOME(model), SOME(pictures), NULL, NULL, NULL, SOME(&results),
                                    MADE(made)));
    fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    fm_model_t *restored = NULL;
    TRY(fm_model_restore_calibration(SOME(made), MADE(restored)));
    fm_model_destroy(restored);
    fm_model_destroy(made);

    ASSERT_OK(tiny_strangers(&pictures));
    TRY(fm_model_calibrate_reference(SOME(model), SOME(pictures), NULL, NULL, NULL, SOME(&results),
                                     MADE(made)));
    fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    fm_model_destroy(made);
}

static void try_liveness(const fm_model_t *for_crops)
{
    fm_model_t *checking = NULL, *photos = NULL, *made = NULL;
    ASSERT_OK(tiny_checking(for_crops, &checking));
    ASSERT_OK(fm_model_save(checking, "checking"));
    TRY(fm_model_drop_liveness(SOME(checking), MADE(made)));
    fm_model_destroy(made);
    ASSERT_FAILS(fm_model_copy_liveness(for_crops, checking, &made), FM_ERROR_UNSUPPORTED,
                 "photos");
    note("fm_model_copy_liveness");
    note("fm_model_import_liveness");
    if (fm_model_load_builtin(&photos) == FM_OK) {
        TRY(fm_model_copy_liveness(SOME(photos), SOME(checking), MADE(made)));
        fm_model_destroy(made);
        TRY(fm_model_import_liveness(SOME(photos), SOME(&(const char *){"checking"}), LENGTH(1),
                                     NULL, MADE(made)));
        fm_model_destroy(made);
    }
    fm_model_destroy(photos);
    fm_model_destroy(checking);
}

/* Noise shows no face, so the getters are tried on a list that is made by hand. */
static void try_faces(const fm_model_t *model, const fm_image_t *image)
{
    fm_faces_t *faces = NULL;
    if (tiny_is_supported(TINY_PHOTO))
        TRY(fm_model_detect(SOME(model), SOME(image), NULL, MADE(faces)));
    else
        note("fm_model_detect");
    RUN(fm_faces_destroy, faces);

    fm_faces_t *one = NULL;
    const fm_detection face = {.shape = fm_shape_in_pose(fm_pose_of_box((fm_box){2, 2, 20, 20}))};
    ASSERT_OK(fm_faces_new(image, &face, 1, &one));
    TRY(fm_model_embed_face(SOME(model), SOME(image), SOME(one), INDEX(1), SOME(output.floats),
                            ROOM(fm_model_template_length(model))));
    GET(fm_faces_count(SOME(one)));
    GET_NUMBER(fm_faces_score(SOME(one), INDEX(1)));
    TRY(fm_faces_box(SOME(one), INDEX(1), SOME(output.floats), ROOM(4)));
    TRY(fm_faces_landmarks(SOME(one), INDEX(1), SOME(output.floats), ROOM(2 * FM_LANDMARK_COUNT)));
    GET_NUMBER(fm_faces_yaw(SOME(one), INDEX(1)));
    GET_NUMBER(fm_faces_roll(SOME(one), INDEX(1)));
    TRY(fm_model_assess(SOME(model), SOME(image), SOME(one), MADE(faces)));
    GET_NUMBER(fm_faces_quality(SOME(faces), INDEX(1)));
    faces->faces->liveness = (fm_liveness){true, true, true, 1};
    GET_NUMBER(fm_faces_liveness_score(SOME(faces), INDEX(1)));
    GET(fm_faces_live(SOME(faces), INDEX(1)));
    faces->faces->flaws = FM_FLAW_DARK;
    GET(fm_faces_flaw(SOME(faces), INDEX(1), INDEX(1)));
    TRY(fm_faces_crop(SOME(one), INDEX(1), SOME(image), 4, SOME(output.bytes), ROOM(48)));
    fm_faces_destroy(faces);
    fm_faces_destroy(one);
}

static void try_results(const fm_model_t *model, const fm_pictures_t *pictures)
{
    fm_results_t *results = NULL;
    TRY(fm_model_detect_pictures(SOME(model), SOME(pictures), NULL, NULL, NULL, MADE(results)));
    fm_results_destroy(results);
    TRY(fm_model_embed_pictures(SOME(model), SOME(pictures),
                                spoils(FM_ERROR_ARGUMENT) ? 3 : FM_FACE_LARGEST, NULL, NULL, NULL,
                                MADE(results)));
    GET(fm_results_count(SOME(results)));
    TRY(fm_results_status(SOME(results), INDEX(1)));
    GET(fm_results_faces(SOME(results), INDEX(1)));
    GET_NUMBER(fm_results_scale(SOME(results), INDEX(1)));
    TRY(fm_results_template(SOME(results), INDEX(1), INDEX(1), SOME(output.floats),
                            ROOM(fm_model_template_length(model))));
    size_t sample = 0;
    ASSERT_FAILS(fm_results_sample(results, 0, &sample), FM_ERROR_ARGUMENT, "no samples");
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(fm_gallery_create(model, NULL, &gallery));
    TRY(fm_gallery_enroll_result(SOME(gallery), SOME(results), INDEX(1), INDEX(1), SOME("Ada"),
                                 NULL, NULL));
    fm_matches_t *matches = NULL;
    TRY(fm_gallery_match_result(SOME(gallery), SOME(results), INDEX(1), LENGTH(1),
                                LENGTH(FM_CLOSED_SET), NULL, SOME(&matches), ROOM(1)));
    fm_matches_destroy(matches);
    fm_gallery_destroy(gallery);
    ASSERT_OK(tiny_gallery(TINY_DESCRIPTORS, 0, &gallery));
    ASSERT_FAILS(fm_gallery_enroll_result(gallery, results, 0, 0, "Ada", NULL, NULL),
                 FM_ERROR_CONFLICT, "another model");
    fm_gallery_destroy(gallery);
    fm_results_destroy(results);

    fm_trainer_t *trainer = NULL;
    ASSERT_OK(tiny_trainer(TINY_RBM, &trainer));
    TRY(fm_trainer_add_pictures(SOME(trainer), SOME(pictures), NULL, NULL, MADE(results)));
    TRY(fm_results_sample(SOME(results), INDEX(1), SOME(&sample)));
    ASSERT_FAILS(fm_results_template(results, 0, 0, output.floats, TINY_ROOM), FM_ERROR_ARGUMENT,
                 "no templates");
    RUN(fm_results_destroy, results);
    fm_trainer_destroy(trainer);
}

static void try_pictures(const fm_model_t *model, const fm_image_t *image)
{
    static const float EYES[] = {6, 8, 18, 8};
    fm_pictures_t *pictures = NULL;
    TRY(fm_pictures_create(MADE(pictures)));
    TRY(fm_pictures_add_image(SOME(pictures), SOME(image), NULL));
    TRY(fm_pictures_set_landmarks(SOME(pictures), INDEX(1), SOME(EYES), 2));
    try_results(model, pictures);
    TRY(fm_pictures_add_file(SOME(pictures), SOME("a.jpg"), "Ann"));
    GET(fm_pictures_count(SOME(pictures)));
    GET(fm_pictures_path(SOME(pictures), INDEX(2)));
    GET(fm_pictures_label(SOME(pictures), INDEX(2)));
    GET(fm_path_is_picture(SOME("a.jpg")));
    TRY(fm_pictures_add_folder(SOME(pictures), SOME("."),
                               spoils(FM_ERROR_ARGUMENT) ? 2 : FM_FOLDER_BY_PERSON, NULL, NULL));
    RUN(fm_pictures_destroy, pictures);
}

static void try_matches(const fm_gallery_t *gallery, const fm_image_t *image)
{
    fm_matches_t *matches = NULL;
    fm_gallery_t *crowd = NULL;
    TRY(fm_gallery_match(SOME(gallery), SOME(image), LENGTH(5), LENGTH(FM_CLOSED_SET), NULL,
                         MADE(matches)));
    const size_t count = fm_matches_count(matches);
    GET(fm_matches_count(SOME(matches)));
    GET(fm_matches_identity(SOME(matches)));
    GET(fm_matches_label(SOME(matches), INDEX(count)));
    GET(fm_matches_source(SOME(matches), INDEX(count)));
    GET(fm_matches_verdict(SOME(matches), INDEX(count)));
    GET_NUMBER(fm_matches_threshold(SOME(matches)));
    GET_NUMBER(fm_matches_distance(SOME(matches), INDEX(count)));
    GET_NUMBER(fm_matches_probability(SOME(matches), INDEX(count)));
    ck_assert(!fm_matches_faces(NULL) && !fm_matches_faces(matches));
    note("fm_matches_faces");
    fm_matches_destroy(matches);

    /* For so many people the default rate is beyond this calibration, which gives a warning. */
    ASSERT_OK(tiny_gallery(TINY_RBM, TINY_SAMPLES, &crowd));
    ASSERT_OK(fm_gallery_match(crowd, image, SIZE_MAX, 0.5, NULL, &matches));
    GET(fm_last_warning(spoils(FM_OK) ? SIZE_MAX : 0));
    GET(fm_matches_warning(SOME(matches), spoils(FM_OK) ? SIZE_MAX : 0));
    RUN(fm_matches_destroy, matches);
    fm_gallery_destroy(crowd);
}

static void try_roster(const fm_gallery_t *gallery, size_t length)
{
    const size_t count = fm_gallery_template_count(gallery);
    fm_roster_t *roster = NULL;
    TRY(fm_gallery_list(SOME(gallery), NULL, MADE(roster)));
    GET(fm_roster_count(SOME(roster)));
    GET(fm_roster_label(SOME(roster), INDEX(count)));
    GET(fm_roster_source(SOME(roster), INDEX(count)));
    TRY(fm_roster_template(SOME(roster), INDEX(count), SOME(output.floats), ROOM(length)));
    RUN(fm_roster_destroy, roster);
}

static void try_people(fm_gallery_t *gallery, const float *bo, size_t length)
{
    fm_roster_t *roster = NULL;
    fm_matches_t *matches = NULL;
    TRY(fm_gallery_begin(SOME(gallery)));
    TRY(fm_gallery_rollback(SOME(gallery)));
    ASSERT_OK(fm_gallery_begin(gallery));
    ASSERT_OK(fm_gallery_enroll_template(gallery, bo, length, "Cy", NULL));
    TRY(fm_gallery_rename(SOME(gallery), SOME("Cy"), SOME("Di")));
    TRY(fm_gallery_merge(SOME(gallery), SOME("Di"), SOME("Bo")));
    ASSERT_OK(fm_gallery_enroll_template(gallery, bo, length, "Cy", NULL));
    TRY(fm_gallery_force_merge(SOME(gallery), SOME("Cy"), SOME("Bo")));
    TRY(fm_gallery_ensure_metadata(SOME(gallery), SOME("Bo"), "6"));
    TRY(fm_gallery_set_metadata(SOME(gallery), SOME("Bo"), "7"));
    TRY(fm_gallery_commit(SOME(gallery)));
    ASSERT_OK(fm_gallery_list(gallery, "Bo", &roster));
    GET(fm_roster_metadata(SOME(roster), INDEX(1)));
    TRY(fm_gallery_match_templates(SOME(gallery), SOME(bo), 1, LENGTH(length), LENGTH(1),
                                   LENGTH(FM_CLOSED_SET), NULL, MADE(matches)));
    GET(fm_matches_metadata(SOME(matches)));
    fm_matches_destroy(matches);
    fm_roster_destroy(roster);
}

static void try_groups(const fm_model_t *model, const fm_gallery_t *gallery, const float *bo,
                       size_t length)
{
    fm_groups_t *groups = NULL;
    TRY(fm_model_cluster(SOME(model), SOME(bo), 1, LENGTH(length), NULL, NULL, NULL, NULL,
                         MADE(groups)));
    fm_groups_destroy(groups);
    TRY(fm_gallery_cluster(SOME(gallery), SOME(bo), 1, LENGTH(length), NULL, NULL, NULL, NULL,
                           MADE(groups)));
    GET(fm_groups_count(SOME(groups)));
    GET(fm_groups_of(SOME(groups), INDEX(1)));
    GET(fm_groups_size(SOME(groups), INDEX(2)));
    GET(fm_groups_label(SOME(groups), INDEX(2)));
    GET(fm_groups_id(SOME(groups), INDEX(2)));
    RUN(fm_groups_destroy, groups);
    fm_facts_t *facts = NULL;
    TRY(fm_facts_create(0, MADE(facts)));
    TRY(fm_facts_add(SOME(facts), 0, FM_FACT_IS_IN, LENGTH(1)));
    TRY(fm_model_regroup(SOME(model), SOME(bo), 1, LENGTH(length), NULL, SOME(facts), NULL, NULL,
                         NULL, MADE(groups)));
    fm_groups_destroy(groups);
    RUN(fm_facts_destroy, facts);
}

static void try_sightings(fm_album_t *album, uint64_t group)
{
    fm_sightings_t *listed = NULL;
    TRY(fm_album_list(SOME(album), group, MADE(listed)));
    fm_pictures_t *unnamed = NULL;
    TRY(fm_album_unnamed_again(SOME(album), MADE(unnamed)));
    fm_pictures_destroy(unnamed);
    GET(fm_sightings_count(SOME(listed)));
    GET(fm_sightings_id(SOME(listed), INDEX(1)));
    GET(fm_sightings_group(SOME(listed), INDEX(1)));
    GET(fm_sightings_name(SOME(listed), INDEX(1)));
    GET(fm_sightings_confirmed(SOME(listed), INDEX(1)));
    GET(fm_sightings_path(SOME(listed), INDEX(1)));
    GET(fm_sightings_faces(SOME(listed), INDEX(1)));
    TRY(fm_sightings_region(SOME(listed), INDEX(1), SOME(output.doubles), ROOM(FM_REGION_VALUES)));
    RUN(fm_sightings_destroy, listed);
}

static void try_album(void)
{
    fm_model_t *model = NULL;
    fm_album_t *album = NULL;
    fm_results_t *results = NULL;
    fm_sightings_t *listed = NULL;
    fm_image_t *image = NULL;
    uint64_t ada = 0, bo = 0;
    ASSERT_OK(fm_model_load_builtin(&model));
    write_portrait("portrait.pgm");
    ASSERT_OK(fm_image_load("portrait.pgm", NULL, &image));
    TRY(fm_album_open(SOME("album"), model, NULL, MADE(album)));
    TRY(fm_album_set_model(SOME(album), SOME(model)));
    fm_model_destroy(model);
    TRY(fm_album_model(SOME(album), MADE(model)));
    TRY(fm_album_update(SOME(album), SOME(&(const char *){"portrait.pgm"}), 1, NULL, NULL, NULL,
                        MADE(results)));
    GET(fm_album_tally(SOME(album), FM_ALBUM_PHOTOS));
    TRY(fm_album_add_group(SOME(album), SOME("Ada"), SOME(&ada)));
    TRY(fm_album_set_name(SOME(album), SIZE(ada, FM_ERROR_NOT_FOUND), "Bo"));
    TRY(fm_album_find(SOME(album), SOME("Bo"), SOME(&bo)));
    TRY(fm_album_correct(SOME(album), SIZE(1, FM_ERROR_NOT_FOUND), LENGTH(FM_FACT_IS_IN),
                         SIZE(bo, FM_ERROR_NOT_FOUND)));
    try_sightings(album, bo);
    TRY(fm_album_match(SOME(album), SOME(image), NULL, MADE(listed)));
    ASSERT_OK(fm_album_add_group(album, "Ada", &ada));
    TRY(fm_album_merge(SOME(album), SIZE(bo, FM_ERROR_NOT_FOUND), SIZE(ada, FM_ERROR_NOT_FOUND)));
    TRY(fm_album_forget(SOME(album), SIZE(ada, FM_ERROR_NOT_FOUND)));
    RUN(fm_album_destroy, album);
    fm_sightings_destroy(listed);
    fm_results_destroy(results);
    fm_image_destroy(image);
    fm_model_destroy(model);
}

static void try_visit(const fm_gallery_t *gallery, const fm_image_t *image)
{
    fm_visit_t *visit = NULL;
    TRY(fm_visit_create(SOME(gallery), LENGTH(0.5), NULL, MADE(visit)));
    TRY(fm_visit_add_frame(SOME(visit), SOME(image)));
    GET(fm_visit_count(SOME(visit)));
    GET(fm_visit_id(SOME(visit), INDEX(1)));
    GET(fm_visit_in_view(SOME(visit), INDEX(1)));
    GET(fm_visit_just_decided(SOME(visit), INDEX(1)));
    GET(fm_visit_outcome(SOME(visit), INDEX(1)));
    GET(fm_visit_matches(SOME(visit), INDEX(1)));
    TRY(fm_visit_end(SOME(visit)));
    RUN(fm_visit_destroy, visit);
}

static void try_gallery_files(fm_gallery_t *gallery)
{
    fm_gallery_t *loaded = NULL;
    void *bytes = NULL;
    size_t size = 0;
    TRY(fm_save_bytes(SOME("abc"), 3, SOME("bytes"), FM_SAVE_PRIVATE));
    TRY(fm_gallery_save(SOME(gallery), SOME("gallery")));
    TRY(fm_gallery_force_save(SOME(gallery), SOME("gallery")));
    GET(fm_path_is_gallery(SOME("gallery")));
    TRY(fm_gallery_load(SOME("gallery"), NULL, MADE(loaded)));
    fm_gallery_destroy(loaded);
    TRY(fm_gallery_open(SOME("gallery"), NULL, NULL, MADE(loaded)));
    ASSERT_OK(fm_gallery_set_metadata(loaded, "Ada", "changed"));
    GET(fm_gallery_unsaved(SOME(loaded)));
    fm_gallery_destroy(loaded);
    TRY(fm_gallery_save_memory(SOME(gallery), MADE(bytes), SOME(&size)));
    TRY(fm_gallery_load_memory(SOME(bytes), SIZE(size, FM_ERROR_FORMAT), NULL, MADE(loaded)));
    fm_gallery_destroy(loaded);
    fm_free(bytes);
}

static void try_gallery(const fm_model_t *model, const fm_image_t *image)
{
    static const float VALUES[TINY_ROOM] = {1};
    const size_t length = fm_model_template_length(model);
    fm_gallery_t *gallery = NULL;
    fm_model_t *own = NULL;
    fm_matches_t *matches = NULL;
    fm_verdict_t *verdict = NULL;
    TRY(fm_model_verify_images(SOME(model), SOME(image), SOME(image), LENGTH(0.5), NULL,
                               MADE(verdict)));
    fm_verdict_destroy(verdict);
    TRY(fm_gallery_create(SOME(model), NULL, MADE(gallery)));
    TRY(fm_gallery_model(SOME(gallery), MADE(own)));
    TRY(fm_gallery_set_model(SOME(gallery), SOME(own)));
    TRY(fm_gallery_force_model(SOME(gallery), SOME(own)));
    TRY(fm_gallery_enroll(SOME(gallery), SOME(image), SOME("Ada"), NULL));
    TRY(fm_gallery_enroll_template(SOME(gallery), SOME(VALUES), LENGTH(length), SOME("Bo"), "id"));
    TRY(fm_gallery_match_template(SOME(gallery), SOME(VALUES), LENGTH(length), LENGTH(1),
                                  LENGTH(FM_CLOSED_SET), NULL, MADE(matches)));
    fm_matches_destroy(matches);
    TRY(fm_gallery_match_faces(SOME(gallery), SOME(VALUES), 1, LENGTH(length), LENGTH(1),
                               LENGTH(FM_CLOSED_SET), NULL, MADE(matches)));
    TRY(fm_gallery_threshold(SOME(gallery), LENGTH(0.5), SOME(output.doubles)));
    GET(fm_gallery_person_count(SOME(gallery)));
    GET(fm_gallery_template_count(SOME(gallery)));
    try_matches(gallery, image);
    try_roster(gallery, length);
    try_people(gallery, VALUES, length);
    try_groups(model, gallery, VALUES, length);
    try_visit(gallery, image);
    try_gallery_files(gallery);
    TRY(fm_gallery_remove(SOME(gallery), SOME("Ada")));
    TRY(fm_gallery_remove_source(SOME(gallery), SOME("Bo"), SOME("id")));
    fm_matches_destroy(matches);
    fm_model_destroy(own);
    RUN(fm_gallery_destroy, gallery);
}

static void try_scores(void)
{
    static const double DISTANCES[] = {1, 2, 4, 3};
    static const uint8_t SAME[] = {1, 0, 0, 1};
    static const size_t TRUTH[] = {0, 1};
    fm_roc_t *roc = NULL;
    TRY(fm_roc_create(SOME(DISTANCES), SOME(SAME), SIZE(4, FM_ERROR_DATA), MADE(roc)));
    GET(fm_roc_count(SOME(roc)));
    TRY(fm_roc_point(SOME(roc), INDEX(4), NULL, NULL, NULL));
    GET_NUMBER(fm_roc_auc(SOME(roc)));
    GET_NUMBER(fm_roc_eer(SOME(roc)));
    GET_NUMBER(fm_roc_true_accept_rate(SOME(roc), 0.5));
    GET_NUMBER(fm_roc_balanced_accuracy(SOME(roc), 2));
    RUN(fm_roc_destroy, roc);
    TRY(fm_cmc(SOME(DISTANCES), SOME(TRUTH), LENGTH(2), LENGTH(2), SOME(output.doubles), ROOM(2)));
}

static void assert_all_were_tried(bool has_albums)
{
    FILE *script = fopen(tests_path("../lib/facemetric.map"), "r");
    ck_assert_ptr_nonnull(script);
    char entry[128] = " ";
    int functions = 0;
    while (fscanf(script, "%100s", entry + 1) == 1) {
        const bool is_albums = strstr(entry, " fm_album_") || strstr(entry, " fm_sightings_");
        if (strncmp(entry, " fm_", 4) != 0 || (is_albums && !has_albums))
            continue;
        ck_assert_msg(strstr(tried, entry), "not tried:%s", entry);
        functions++;
    }
    ck_assert(fclose(script) == 0 && functions > 0);
}

START_TEST(every_function_refuses_each_bad_argument)
{
    fm_model_t *model = NULL;
    fm_image_t *image = NULL;
    ASSERT_OK(tiny_model(TINY_RBM, &model));
    ASSERT_OK(tiny_picture(0, &image));
    try_options();
    try_images();
    try_extractor(model, image);
    try_trainer(image);
    try_model_files(model);
    try_embedding(model, image);
    fm_model_t *calibrated = try_decisions(model, image);
    try_networks(model);
    try_liveness(model);
    try_faces(model, image);
    try_pictures(model, image);
    try_gallery(calibrated, image);
    try_scores();
    const bool has_albums = build_has_albums();
    if (has_albums)
        try_album();
    assert_all_were_tried(has_albums);
    fm_model_destroy(calibrated);
    fm_model_destroy(model);
    fm_image_destroy(image);
}
END_TEST

void add_tests(TCase *tests)
{
    forbid_leaks(tests);
    tcase_add_test(tests, every_function_refuses_each_bad_argument);
}
