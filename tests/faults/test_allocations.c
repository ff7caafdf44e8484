/* Every allocation fails in turn: an error each time, no leak, and objects as they were. */
#include "faults.h"

#include "core/file.h"
#include "core/save.h"
#include "support/picture_files.h"

#include <stdlib.h>
#include <sys/stat.h>

START_TEST(options)
{
    static const char *const PRESETS[] = {"rbm", "rbm-paper", "isa", "isa-paper"};
    fm_options_t *settings = NULL;
    fm_extractor_t *extractor = NULL;
    STARVE_MAKING(settings, fm_options_create(PRESETS[_i], &settings));
    STARVE (fm_options_set(settings, "seed", "7")) {
        const char *value = NULL;
        ASSERT_OK(fm_options_get(settings, "seed", &value));
        ck_assert_str_eq(value, "0");
    }
    STARVE_MAKING(extractor, fm_extractor_create(settings, &extractor));
    fm_extractor_destroy(extractor);
    fm_options_destroy(settings);
}
END_TEST

START_TEST(pictures)
{
    picture_file file = encode_waves(90, 70, _i);
    if (_i != AS_PPM)
        add_orientation(&file, 6, true);
    ASSERT_OK(fm_file_write("picture", (fm_blob){file.bytes, file.size}, FM_FILE_PUBLIC, NULL));
    fm_options_t *shrinking = make_options(NULL, "image.max_side=20");
    fm_image_t *images[2] = {0};
    STARVE_MAKING(images[0], fm_image_load("picture", shrinking, &images[0]));
    STARVE_MAKING(images[1], fm_image_create(file.bytes, file.size, 30, 2, 0, FM_PIXELS_RGB,
                                             shrinking, &images[1]));
    fm_image_destroy(images[0]);
    fm_image_destroy(images[1]);
    fm_options_destroy(shrinking);
    free(file.bytes);
}
END_TEST

static void add_while_starved(fm_trainer_t *trainer, tiny_kind kind, size_t sample)
{
    const char *label = tiny_label(sample);
    size_t number = SIZE_MAX;
    if (tiny_takes_vectors(kind)) {
        float vector[TINY_LENGTH];
        tiny_values(sample, vector, TINY_LENGTH);
        STARVE (fm_trainer_add_vector(trainer, vector, TINY_LENGTH, label, &number))
            continue;
    } else {
        fm_image_t *image = NULL;
        ASSERT_OK(tiny_picture(sample, &image));
        STARVE (fm_trainer_add_image(trainer, image, label, &number))
            continue;
        fm_image_destroy(image);
    }
    ck_assert_uint_eq(number, sample);
}

/* A trainer keeps features, so only its second sweep is sure to reach every later allocation. */
START_TEST(training)
{
    fm_options_t *settings = NULL;
    fm_trainer_t *trainer = NULL;
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_model(_i, &model));
    const snapshot undisturbed = snapshot_of_model(model);
    ASSERT_OK(tiny_options(_i, &settings));
    STARVE_MAKING(trainer, fm_trainer_create(settings, &trainer));
    for (size_t sample = 0; sample < TINY_SAMPLES; sample++)
        add_while_starved(trainer, _i, sample);
    for (int round = 0; round < (tiny_takes_vectors(_i) ? 1 : 2); round++) {
        fm_model_destroy(model);
        STARVE_MAKING(model, fm_trainer_train(trainer, NULL, NULL, &model));
        ck_assert(still_is(undisturbed, snapshot_of_model(model)));
    }
    float face_template[TINY_ROOM];
    STARVE (fm_trainer_embed(trainer, model, (const size_t[]){1}, 1, face_template, TINY_ROOM))
        continue;
    fm_free(undisturbed.bytes);
    fm_model_destroy(model);
    fm_trainer_destroy(trainer);
    fm_options_destroy(settings);
}
END_TEST

START_TEST(teaching)
{
    fm_model_t *teacher = NULL, *model = NULL;
    fm_trainer_t *trainer = NULL;
    ASSERT_OK(tiny_model(TINY_RBM, &teacher));
    fm_options_t *settings = make_options(
        NULL, "features=pixels@face face.size=8x8 reduce.dimensions=4 metric=isa units=3 "
              "mirror=false validation=0 threads=1 distill.copies=1 distill.epochs=0");
    STARVE_MAKING(trainer, fm_trainer_create_student(teacher, settings, &trainer));
    for (size_t sample = 0; sample < (size_t)3 * TINY_SHOTS; sample++)
        add_while_starved(trainer, TINY_RBM, sample);
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    const snapshot undisturbed = snapshot_of_model(model);
    fm_model_destroy(model);
    STARVE_MAKING(model, fm_trainer_train(trainer, NULL, NULL, &model));
    ck_assert(still_is(undisturbed, snapshot_of_model(model)));
    fm_free(undisturbed.bytes);
    fm_model_destroy(model);
    fm_model_destroy(teacher);
    fm_trainer_destroy(trainer);
    fm_options_destroy(settings);
}
END_TEST

/* The first few keep their features, and the others their faces. */
START_TEST(training_on_kept_faces)
{
    fm_options_t *settings = make_options(
        "isa", "threads=1 face.size=16 features=lbp@face set.0.scales=1 reduce.samples=10 layers=1 "
               "reduce.dimensions=2 isa.steps=1 isa.batch=4 isa.pairs=20 degraded.copies=0 "
               "validation=0.5 trainer.feature_bytes=5000");
    fm_trainer_t *trainer = NULL;
    fm_model_t *model = NULL;
    ASSERT_OK(fm_trainer_create(settings, &trainer));
    for (size_t sample = 0; sample < 4 * TINY_SHOTS; sample++)
        add_while_starved(trainer, TINY_RBM, sample);
    STARVE_MAKING(model, fm_trainer_train(trainer, NULL, NULL, &model));
    fm_model_destroy(model);
    fm_trainer_destroy(trainer);
    fm_options_destroy(settings);
}
END_TEST

START_TEST(training_on_pairs_with_exclusions)
{
    fm_trainer_t *trainer = NULL;
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_trainer(TINY_LINEAR, &trainer));
    STARVE (fm_trainer_add_pair(trainer, 0, 1, true))
        continue;
    ASSERT_OK(fm_trainer_exclude(trainer, (const size_t[]){4, 9}, 2));
    STARVE_MAKING(model, fm_trainer_train(trainer, NULL, NULL, &model));
    fm_model_destroy(model);
    fm_trainer_destroy(trainer);
}
END_TEST

static void use_pictures_while_starved(const fm_model_t *model)
{
    fm_image_t *image = NULL;
    fm_extractor_t *extractor = NULL;
    float values[TINY_ROOM];
    int same = 1;
    ASSERT_OK(tiny_picture(0, &image));
    const fm_image_t *batch[] = {image, image};
    STARVE (fm_model_embed_batch(model, batch, 2, 1, values, TINY_ROOM, NULL))
        continue;
    STARVE (fm_model_verify(model, image, image, 0.5, &same, NULL, NULL))
        ck_assert(!same);
    ck_assert(same);
    ASSERT_OK(fm_model_extractor(model, &extractor));
    STARVE (fm_extractor_extract(extractor, image, values, TINY_ROOM))
        continue;
    fm_extractor_destroy(extractor);
    fm_image_destroy(image);
}

START_TEST(models)
{
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_model(_i, &model));
    snapshot saved = {0};
    STARVE_MAKING(saved.bytes, fm_model_save_memory(model, &saved.bytes, &saved.size));
    ASSERT_OK(fm_model_save(model, "model"));
    fm_model_destroy(model);
    STARVE_MAKING(model, fm_model_load("model", NULL, &model));
    float face_template[TINY_ROOM];
    STARVE (tiny_embed(model, 0, face_template))
        continue;
    if (!tiny_takes_vectors(_i))
        use_pictures_while_starved(model);
    if (_i == TINY_RBM) {
        static const float ZEROS[TINY_ROOM] = {0};
        STARVE (fm_model_reconstruct(model, ZEROS, fm_model_feature_length(model), face_template,
                                     TINY_ROOM))
            continue;
    }
    ck_assert(still_is(saved, snapshot_of_model(model)));
    fm_free(saved.bytes);
    fm_model_destroy(model);
}
END_TEST

START_TEST(a_reference_set)
{
    fm_model_t *plain = NULL, *model = NULL, *calibrated = NULL, *restored = NULL;
    fm_pictures_t *photos = NULL;
    fm_results_t *results = NULL;
    ASSERT_OK(tiny_model(TINY_RBM, &plain));
    ASSERT_OK(tiny_strangers(&photos));
    ASSERT_OK(fm_model_calibrate_reference(plain, photos, NULL, NULL, NULL, &results, &model));
    fm_model_destroy(plain);
    static float templates[2 * TINY_ROOM];
    const char *labels[TINY_SAMPLES];
    embed_strangers(model, templates, labels);
    STARVE_MAKING(calibrated, fm_model_calibrate(model, templates, TINY_SAMPLES,
                                                 fm_model_template_length(model), labels, NULL,
                                                 NULL, &calibrated));
    ASSERT_OK(fm_model_save(calibrated, "model"));
    fm_model_destroy(calibrated);
    STARVE_MAKING(calibrated, fm_model_load("model", NULL, &calibrated));
    STARVE_MAKING(restored, fm_model_restore_calibration(calibrated, &restored));
    const snapshot original = snapshot_of_model(model);
    ck_assert(still_is(original, snapshot_of_model(restored)));
    fm_free(original.bytes);
    fm_model_destroy(restored);
    fm_model_destroy(calibrated);
    fm_model_destroy(model);
    fm_results_destroy(results);
    fm_pictures_destroy(photos);
}
END_TEST

START_TEST(calibration)
{
    fm_model_t *model = NULL;
    fm_model_t *calibrated = NULL;
    ASSERT_OK(tiny_model(TINY_FUSED, &model));
    const size_t length = fm_model_template_length(model);
    static float templates[2 * TINY_ROOM];
    const char *labels[TINY_SAMPLES];
    embed_strangers(model, templates, labels);
    STARVE_MAKING(calibrated, fm_model_calibrate(model, templates, TINY_SAMPLES, length, labels,
                                                 NULL, NULL, &calibrated));
    fm_model_destroy(calibrated);
    fm_model_destroy(model);
}
END_TEST

START_TEST(detection)
{
    fm_model_t *model = NULL;
    fm_image_t *image = NULL;
    fm_faces_t *faces = NULL;
    ASSERT_OK(tiny_model(TINY_PHOTO, &model));
    ASSERT_OK(tiny_picture(0, &image));
    fm_options_t *eager = make_options(NULL, "detect.min_size=20 detect.threshold=-100");
    STARVE_MAKING(faces, fm_model_detect(model, image, eager, &faces));
    float face_template[TINY_ROOM];
    ASSERT_OK(fm_image_set_box(image, 2, 2, 20, 20));
    STARVE (fm_model_embed(model, image, face_template, TINY_ROOM))
        continue;
    fm_faces_destroy(faces);
    fm_options_destroy(eager);
    fm_image_destroy(image);
    fm_model_destroy(model);
}
END_TEST

/* A picture's own want of memory is its status, and here becomes that of the call. */
static fm_status_t embed_list(const fm_model_t *model, const fm_pictures_t *list)
{
    fm_results_t *results = NULL;
    fm_status_t status =
        fm_model_embed_pictures(model, list, FM_FACE_LARGEST, NULL, NULL, NULL, &results);
    if (status == FM_OK)
        status = fm_results_status(results, 0);
    fm_results_destroy(results);
    return status;
}

START_TEST(lists_of_pictures)
{
    static const float EYES[] = {20, 30, 60, 30};
    const picture_file file = encode_waves(90, 70, AS_PNG);
    ck_assert(mkdir("Zo\xC3\xAB", 0700) == 0 && mkdir("Zoe\xCC\x88", 0700) == 0);
    ASSERT_OK(
        fm_file_write("Zo\xC3\xAB/a.png", (fm_blob){file.bytes, file.size}, FM_FILE_PUBLIC, NULL));
    fm_model_t *model = NULL;
    fm_image_t *image = NULL;
    fm_pictures_t *list = NULL;
    ASSERT_OK(tiny_model(TINY_RBM, &model));
    ASSERT_OK(tiny_picture(0, &image));
    STARVE_MAKING(list, fm_pictures_create(&list));
    STARVE (fm_pictures_add_folder(list, ".", FM_FOLDER_BY_PERSON, NULL, NULL))
        ck_assert_uint_eq(fm_pictures_count(list), 0);
    STARVE (fm_pictures_set_landmarks(list, 0, EYES, 2))
        continue;
    STARVE (embed_list(model, list))
        continue;
    STARVE (fm_pictures_add_image(list, image, "Ann"))
        ck_assert_uint_eq(fm_pictures_count(list), 1);
    fm_pictures_destroy(list);
    fm_image_destroy(image);
    fm_model_destroy(model);
    free(file.bytes);
}
END_TEST

START_TEST(migrating_a_model_of_format_1)
{
    fm_model_t *model = NULL;
    const char *path = tests_path(_i ? "abi/1.0/photo.fmm" : "abi/1.0/fused.fmm");
    STARVE_MAKING(model, fm_model_load(path, NULL, &model));
    fm_model_destroy(model);
}
END_TEST

START_TEST(enrolling)
{
    fm_model_t *model = NULL;
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_model(TINY_RBM, &model));
    STARVE_MAKING(gallery, fm_gallery_create(model, NULL, &gallery));
    for (size_t sample = 0; sample < TINY_SAMPLES; sample++) {
        fm_image_t *image = NULL;
        ASSERT_OK(tiny_picture(sample, &image));
        STARVE_CHANGING(gallery, fm_gallery_enroll(gallery, image, tiny_label(sample), "photo"));
        fm_image_destroy(image);
    }
    const size_t length = fm_model_template_length(model);
    float two[TINY_ROOM] = {1};
    two[length] = 1;
    fm_matches_t *matches[2];
    STARVE (fm_gallery_match_faces(gallery, two, 2, length, 3, 0.5, NULL, matches))
        ck_assert(!matches[0] && !matches[1]);
    fm_matches_destroy(matches[0]);
    fm_matches_destroy(matches[1]);
    fm_verdict_t *verdict = NULL;
    STARVE_MAKING(verdict, fm_model_verify_templates(model, two, two, length, 0.5, NULL, &verdict));
    fm_verdict_destroy(verdict);
    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
}
END_TEST

START_TEST(searching)
{
    fm_gallery_t *gallery = NULL;
    fm_image_t *image = NULL;
    fm_matches_t *matches = NULL;
    fm_roster_t *roster = NULL;
    ASSERT_OK(tiny_gallery(TINY_RBM, TINY_SAMPLES, &gallery));
    ASSERT_OK(tiny_picture(7, &image));
    fm_options_t *search = make_options(NULL, _i ? "search.method=binary" : "");
    STARVE_MAKING(matches, fm_gallery_match(gallery, image, 3, 0.5, search, &matches));
    ck_assert_uint_eq(fm_matches_count(matches), 3);
    STARVE_MAKING(roster, fm_gallery_list(gallery, NULL, &roster));
    fm_roster_destroy(roster);
    fm_matches_destroy(matches);
    fm_options_destroy(search);
    fm_image_destroy(image);
    fm_gallery_destroy(gallery);
}
END_TEST

/* A lock that a failed call kept would make the next one time out. */
START_TEST(loading_a_gallery)
{
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_gallery(TINY_FUSED, 9, &gallery));
    snapshot saved = {0};
    STARVE_MAKING(saved.bytes, fm_gallery_save_memory(gallery, &saved.bytes, &saved.size));
    ASSERT_OK(fm_gallery_save(gallery, "gallery"));
    fm_gallery_destroy(gallery);
    STARVE_MAKING(gallery, fm_gallery_load("gallery", NULL, &gallery));
    fm_gallery_destroy(gallery);
    STARVE_MAKING(gallery, fm_gallery_open("gallery", NULL, NULL, &gallery));
    ck_assert(still_is(saved, snapshot_of_gallery(gallery)));
    fm_free(saved.bytes);
    fm_gallery_destroy(gallery);
}
END_TEST

START_TEST(scores)
{
    static const double DISTANCES[] = {1, 2, 4, 3};
    fm_roc_t *roc = NULL;
    STARVE_MAKING(roc, fm_roc_create(DISTANCES, (const uint8_t[]){1, 0, 0, 1}, 4, &roc));
    fm_roc_destroy(roc);
}
END_TEST

START_TEST(work_goes_on_without_a_thread)
{
    fm_model_t *model = NULL;
    fm_image_t *image = NULL;
    ASSERT_OK(tiny_model(TINY_RBM, &model));
    ASSERT_OK(tiny_picture(0, &image));
    const fm_image_t *batch[] = {image, image, image};
    static float results[2][TINY_ROOM];
    ASSERT_OK(fm_model_embed_batch(model, batch, 3, 1, results[0], TINY_ROOM, NULL));
    arm(FAULT_THREAD, (size_t)_i);
    const fm_status_t status =
        fm_model_embed_batch(model, batch, 3, 3, results[1], TINY_ROOM, NULL);
    ck_assert(disarm());
    ASSERT_OK(status);
    ck_assert_mem_eq(results[0], results[1], sizeof results[0]);
    fm_image_destroy(image);
    fm_model_destroy(model);
}
END_TEST

void add_tests(TCase *tests)
{
    const int kinds = supported_kinds();
    forbid_leaks(tests);
    tcase_add_loop_test(tests, options, 0, 4);
    tcase_add_loop_test(tests, pictures, 0, ENCODING_COUNT);
    tcase_add_loop_test(tests, training, 0, kinds);
    tcase_add_test(tests, teaching);
    tcase_add_test(tests, training_on_kept_faces);
    tcase_add_test(tests, training_on_pairs_with_exclusions);
    tcase_add_loop_test(tests, models, 0, kinds);
    tcase_add_test(tests, calibration);
    tcase_add_test(tests, a_reference_set);
    if (kinds > TINY_PHOTO)
        tcase_add_test(tests, detection);
    tcase_add_test(tests, lists_of_pictures);
    tcase_add_loop_test(tests, migrating_a_model_of_format_1, 0, 2);
    tcase_add_test(tests, enrolling);
    tcase_add_loop_test(tests, searching, 0, 2);
    tcase_add_test(tests, loading_a_gallery);
    tcase_add_test(tests, scores);
    tcase_add_loop_test(tests, work_goes_on_without_a_thread, 0, 2);
}
