/* As test_allocations.c, for what doors and photo libraries use. */
#include "albums.h"

#include <stdio.h>

static const char *const PATHS[] = {"gallery", "gallery.db"};

static fm_gallery_t *stored_gallery(const char *path)
{
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_gallery(TINY_LINEAR, 12, &gallery));
    ASSERT_OK(fm_gallery_set_metadata(gallery, tiny_label(0), "id"));
    STARVE (fm_gallery_save(gallery, path))
        continue;
    fm_gallery_destroy(gallery);
    STARVE_MAKING(gallery, fm_gallery_load(path, NULL, &gallery));
    ck_assert_uint_eq(fm_gallery_template_count(gallery), 12);
    return gallery;
}

/* With an odd _i, a database's handle has read nobody when each change begins. */
START_TEST(changing_people)
{
    const char *path = PATHS[_i > 0];
    fm_gallery_t *gallery = stored_gallery(path), *changer = gallery;
    fm_model_t *model = NULL;
    float face_template[TINY_ROOM];
    ASSERT_OK(fm_gallery_model(gallery, &model));
    ASSERT_OK(tiny_embed(model, 30, face_template));
    if (_i % 2)
        ASSERT_OK(fm_gallery_open(path, NULL, NULL, &changer));
    STARVE_CHANGING(gallery, fm_gallery_remove(changer, tiny_label(9)));
    STARVE_CHANGING(gallery, fm_gallery_rename(changer, tiny_label(0), "Ann "));
    STARVE_CHANGING(gallery, fm_gallery_set_metadata(changer, tiny_label(3), "7"));
    STARVE_CHANGING(gallery, fm_gallery_merge(changer, tiny_label(6), "Ann"));
    STARVE_CHANGING(gallery,
                    fm_gallery_enroll_template(changer, face_template,
                                               fm_model_template_length(model), "Bo", NULL));
    if (_i % 2)
        fm_gallery_destroy(changer);
    fm_model_destroy(model);
    fm_gallery_destroy(gallery);
}
END_TEST

START_TEST(catching_up_with_another_handle)
{
    fm_gallery_t *gallery = stored_gallery(PATHS[_i]), *other = NULL;
    ASSERT_OK(fm_gallery_rename(gallery, tiny_label(3), "Ann"));
    ASSERT_OK(fm_gallery_open(PATHS[_i], NULL, NULL, &other));
    ASSERT_OK(fm_gallery_rename(other, tiny_label(0), "Bo"));
    ASSERT_OK(fm_gallery_save(other, PATHS[_i]));
    fm_gallery_destroy(other);
    fm_roster_t *roster = NULL;
    STARVE_MAKING(roster, fm_gallery_list(gallery, NULL, &roster));
    ck_assert_uint_eq(fm_roster_count(roster), 12);
    ck_assert_str_eq(fm_roster_label(roster, 0), "Ann");
    ck_assert_str_eq(fm_roster_label(roster, 3), "Bo");
    fm_roster_destroy(roster);
    fm_gallery_destroy(gallery);
}
END_TEST

START_TEST(a_model_with_a_liveness_check)
{
    fm_model_t *model = NULL, *checking = NULL, *loaded = NULL;
    ASSERT_OK(tiny_model(TINY_LINEAR, &model));
    STARVE_MAKING(checking, tiny_checking(model, &checking));
    const snapshot file = snapshot_of_model(checking);
    STARVE_MAKING(loaded, fm_model_load_memory(file.bytes, file.size, NULL, &loaded));
    ck_assert(still_is(file, snapshot_of_model(loaded)) && *fm_model_info(loaded, "liveness"));
    fm_free(file.bytes);
    fm_model_destroy(loaded);
    fm_model_destroy(checking);
    fm_model_destroy(model);
}
END_TEST

START_TEST(an_album_that_takes_in_moves_and_corrects)
{
    fm_model_t *model = NULL;
    fm_album_t *album = NULL;
    fm_results_t *results = NULL;
    fm_sightings_t *listed = NULL;
    uint64_t ada = 0;
    const char *const folder = ".";
    ASSERT_OK(fm_model_load_builtin(&model));
    ASSERT_OK(fm_album_open("album", model, NULL, &album));
    write_portrait("a.pgm");
    ASSERT_OK(fm_album_update(album, &folder, 1, NULL, NULL, NULL, &results));
    fm_results_destroy(results);
    ASSERT_OK(fm_album_add_group(album, "Ada", &ada));
    ASSERT_OK(fm_album_correct(album, 1, FM_FACT_IS_IN, ada));
    ck_assert_int_eq(rename("a.pgm", "b.pgm"), 0);
    fm_options_t *alone = make_options(NULL, "threads=1");
    STARVE_MAKING(results, fm_album_update(album, &folder, 1, alone, NULL, NULL, &results));
    STARVE_MAKING(listed, fm_album_list(album, ada, &listed));
    ck_assert(fm_results_count(results) == 0 && strstr(fm_sightings_path(listed, 0), "b.pgm"));
    fm_options_destroy(alone);
    fm_sightings_destroy(listed);
    fm_results_destroy(results);
    fm_album_destroy(album);
    fm_model_destroy(model);
}
END_TEST

START_TEST(a_file_with_an_index)
{
    fm_options_t *indexed = make_options(NULL, "gallery.index_bytes=0");
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_gallery_with(TINY_LINEAR, 12, indexed, &gallery));
    ASSERT_OK(fm_gallery_set_metadata(gallery, tiny_label(0), "id"));
    STARVE (fm_gallery_save(gallery, PATHS[0]))
        continue;
    fm_gallery_destroy(gallery);
    STARVE_MAKING(gallery, fm_gallery_load(PATHS[0], indexed, &gallery));
    fm_roster_t *roster = NULL;
    STARVE_MAKING(roster, fm_gallery_list(gallery, tiny_label(0), &roster));
    ck_assert_str_eq(fm_roster_metadata(roster, 0), "id");
    fm_roster_destroy(roster);
    STARVE (fm_gallery_remove(gallery, tiny_label(0)))
        ck_assert_uint_eq(fm_gallery_template_count(gallery), 12);
    fm_gallery_destroy(gallery);
    fm_options_destroy(indexed);
}
END_TEST

/* Naming groups asks for the default rate, which takes more people than a tiny model has seen. */
static void calibrate_finely(fm_gallery_t *gallery, const fm_model_t *model)
{
    enum { PEOPLE = 200 };
    static float templates[PEOPLE * 32 + TINY_ROOM];
    static char names[PEOPLE][8];
    const char *labels[PEOPLE];
    const size_t length = fm_model_template_length(model);
    ck_assert_uint_le(length, 32);
    for (size_t i = 0; i < PEOPLE; i++) {
        ASSERT_OK(tiny_embed(model, (TINY_PEOPLE + i) * TINY_SHOTS, templates + i * length));
        snprintf(names[i], sizeof names[i], "%zu", i);
        labels[i] = names[i];
    }
    fm_model_t *calibrated = NULL;
    ASSERT_OK(
        fm_model_calibrate(model, templates, PEOPLE, length, labels, NULL, NULL, &calibrated));
    ASSERT_OK(fm_gallery_set_model(gallery, calibrated));
    fm_model_destroy(calibrated);
}

START_TEST(many_searches_and_grouping)
{
    static float templates[2 * TINY_ROOM];
    const char *labels[TINY_SAMPLES];
    fm_gallery_t *gallery = NULL;
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_gallery(TINY_FUSED, TINY_SAMPLES, &gallery));
    ASSERT_OK(fm_gallery_model(gallery, &model));
    embed_strangers(model, templates, labels);
    const size_t length = fm_model_template_length(model);
    fm_matches_t *matches[TINY_SAMPLES];
    STARVE (
        fm_gallery_match_templates(gallery, templates, TINY_SAMPLES, length, 2, 0.5, NULL, matches))
        ck_assert(!matches[0] && !matches[TINY_SAMPLES - 1]);
    for (size_t i = 0; i < TINY_SAMPLES; i++)
        fm_matches_destroy(matches[i]);
    calibrate_finely(gallery, model);
    fm_options_t *alone = make_options(NULL, "threads=1");
    fm_groups_t *groups = NULL;
    STARVE_MAKING(groups, fm_gallery_cluster(gallery, templates, TINY_SAMPLES, length, NULL, alone,
                                             NULL, NULL, &groups));
    fm_groups_destroy(groups);
    fm_options_destroy(alone);
    fm_model_destroy(model);
    fm_gallery_destroy(gallery);
}
END_TEST

START_TEST(visits)
{
    fm_gallery_t *gallery = NULL;
    fm_visit_t *visit = NULL;
    ASSERT_OK(tiny_gallery(TINY_RBM, 9, &gallery));
    STARVE_MAKING(visit, fm_visit_create(gallery, 0.5, NULL, &visit));
    int named = 0;
    for (size_t frame = 0; frame < 3; frame++) {
        fm_image_t *image = NULL;
        ASSERT_OK(tiny_picture(0, &image));
        STARVE (fm_visit_add_frame(visit, image))
            ck_assert_uint_eq(fm_visit_count(visit), 0);
        named += fm_visit_just_decided(visit, 0) && fm_matches_identity(fm_visit_matches(visit, 0));
        fm_image_destroy(image);
    }
    ck_assert_int_eq(named, 1);
    fm_visit_destroy(visit);
    fm_gallery_destroy(gallery);
}
END_TEST

START_TEST(other_formats)
{
    static const char *const FILES[] = {
        "fuzz/corpus/picture/rgb.bmp", "fuzz/corpus/picture/lzw.tif",
        "fuzz/corpus/picture/lossy.webp", "fuzz/corpus/picture/small.heic"};
    fm_image_t *image = NULL;
    const fm_status_t status = fm_image_load(tests_path(FILES[_i]), NULL, &image);
    fm_image_destroy(image);
    if (status == FM_ERROR_UNSUPPORTED) {
        ck_assert_ptr_nonnull(strstr(fm_last_error(), "install"));
        return;
    }
    STARVE_MAKING(image, fm_image_load(tests_path(FILES[_i]), NULL, &image));
    fm_image_destroy(image);
}
END_TEST

START_TEST(a_model_with_a_network)
{
    fm_model_t *model = NULL;
    STARVE_MAKING(model, fm_model_load(tests_path("fuzz/corpus/model/network"), NULL, &model));
    snapshot saved = {0};
    STARVE_MAKING(saved.bytes, fm_model_save_memory(model, &saved.bytes, &saved.size));
    fm_free(saved.bytes);
    fm_model_destroy(model);
}
END_TEST

START_TEST(saving_bytes)
{
    ASSERT_OK(fm_save_bytes("old", 3, "file", FM_SAVE_PRIVATE));
    const snapshot earlier = snapshot_of_file("file");
    FAIL_IN_TURN (_i, fm_save_bytes("newer", 5, "file", FM_SAVE_PRIVATE))
        ck_assert(still_is(earlier, snapshot_of_file("file")));
    ck_assert(!still_is(earlier, snapshot_of_file("file")));
    fm_free(earlier.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    forbid_leaks(tests);
    const bool has_databases = run_with_databases();
    tcase_add_loop_test(tests, changing_people, 0, has_databases ? 3 : 1);
    tcase_add_loop_test(tests, catching_up_with_another_handle, 0, has_databases ? 2 : 1);
    tcase_add_test(tests, a_model_with_a_liveness_check);
    if (run_if(build_has_albums(), "no albums"))
        tcase_add_test(tests, an_album_that_takes_in_moves_and_corrects);
    tcase_add_test(tests, a_file_with_an_index);
    tcase_add_test(tests, many_searches_and_grouping);
    tcase_add_test(tests, visits);
    tcase_add_loop_test(tests, other_formats, 0, 4);
    tcase_add_test(tests, a_model_with_a_network);
    tcase_add_loop_test(tests, saving_bytes, FAULT_WRITE, FAULT_RENAME + 1);
}
