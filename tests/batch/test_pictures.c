/* Lists of pictures: folders, and the calls that work on a list. */
#include "core/save.h"
#include "support/support.h"
#include "support/tiny.h"

#include "../face/sketch.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_file(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    ASSERT_OK(fm_file_write(path, (fm_blob){text, strlen(text)}, FM_FILE_PUBLIC, NULL));
}

/* A PGM file with a face of each of these sides, in a row. */
static void write_photo(const char *path, float first_side, float second_side)
{
    fm_arena arena = {0};
    const fm_plane photo = flat_picture(&arena, 800, 400, 70);
    if (first_side > 0)
        sketch_face(photo, pose_at(200, 200, first_side, 0));
    if (second_side > 0)
        sketch_face(photo, pose_at(600, 200, second_side, 0.1F));
    FILE *file = fopen(path, "wb");
    ck_assert(file && fprintf(file, "P5 800 400 255\n") > 0 &&
              fwrite(photo.pixels, 800, 400, file) == 400 && fclose(file) == 0);
    fm_arena_free(&arena);
}

START_TEST(an_awkward_folder_gives_its_people)
{
    static const char *const PASSED_OVER[] = {
        "p/.DS_Store",    "p/Ann/._a.jpg",    "p/Ann/Thumbs.db",
        "p/Ann/Icon\r",   "p/Ann/README",     "p/Ann/@eaDir/a.jpg/t.jpg",
        "p/@eaDir/x.jpg", "p/#recycle/x.jpg", "p/__MACOSX/Ann/a.jpg"};
    static const char *const EXPECTED[][2] = {{"p/loose.png"},
                                              {"p/Ann/a.JPG", "Ann"},
                                              {"p/Ann/scan", "Ann"},
                                              {"p/Zoe\xCC\x88/z.jpg", "Zo\xC3\xAB"},
                                              {"p/Zo\xC3\xAB/y.heic", "Zo\xC3\xAB"},
                                              {"p/\xFF/c.jpg", "\xFF"},
                                              {"p/Ann/2019/b.jpg", "Ann"}};
    for (size_t i = 0; i < FM_COUNT_OF(PASSED_OVER); i++)
        write_file(PASSED_OVER[i], "P2P is no picture");
    for (size_t i = 0; i < FM_COUNT_OF(EXPECTED); i++)
        write_file(EXPECTED[i][0], "P5 1 1 255 x");
    ck_assert(mkdir("p/Nobody", 0700) == 0 && symlink("..", "p/Ann/up") == 0 &&
              mkfifo("p/Ann/pipe.jpg", 0600) == 0);

    fm_pictures_t *list = NULL;
    ASSERT_OK(fm_pictures_create(&list));
    ASSERT_OK(fm_pictures_add_folder(list, "p/", _i ? FM_FOLDER_BY_PERSON : FM_FOLDER_UNLABELLED,
                                     NULL, NULL));
    const bool unites = !warned("utf8proc");
    ck_assert_uint_eq(fm_pictures_count(list), FM_COUNT_OF(EXPECTED));
    for (size_t i = 0; i < FM_COUNT_OF(EXPECTED); i++) {
        ck_assert_str_eq(fm_pictures_path(list, i), EXPECTED[i][0]);
        const char *label = i == 3 && !unites ? "Zoe\xCC\x88" : EXPECTED[i][1];
        ck_assert_pstr_eq(fm_pictures_label(list, i), _i ? label : NULL);
    }
    ASSERT_FAILS(fm_pictures_add_folder(list, "absent", FM_FOLDER_BY_PERSON, NULL, NULL),
                 FM_ERROR_NOT_FOUND, "absent");
    ASSERT_FAILS(fm_pictures_add_folder(list, "p/loose.png", FM_FOLDER_BY_PERSON, NULL, NULL),
                 FM_ERROR_IO, "Not a directory");
    fm_pictures_destroy(list);
}
END_TEST

START_TEST(a_folder_that_cannot_be_read_is_not_lost_in_silence)
{
    write_file("p/Ann/a.jpg", "");
    ck_assert(chmod(".", 0755) == 0 && chmod("p", 0755) == 0 && chmod("p/Ann", 0) == 0);
    const uid_t own = geteuid();
    ck_assert(own != 0 || seteuid(65534) == 0);
    fm_pictures_t *list = NULL;
    ASSERT_OK(fm_pictures_create(&list));
    ASSERT_OK(fm_pictures_add_folder(list, "p", FM_FOLDER_BY_PERSON, NULL, NULL));
    ck_assert(warned("cannot read the folder p/Ann") && !*fm_last_error());
    ck_assert_str_eq(fm_pictures_path(list, 0), "p/Ann");
    ck_assert(seteuid(own) == 0 && chmod("p/Ann", 0700) == 0);
    fm_pictures_destroy(list);
}
END_TEST

static fm_pictures_t *list_of(const char *const *paths, size_t count)
{
    fm_pictures_t *list = NULL;
    ASSERT_OK(fm_pictures_create(&list));
    for (size_t i = 0; i < count; i++)
        ASSERT_OK(fm_pictures_add_file(list, paths[i], NULL));
    return list;
}

static fm_results_t *embed(const fm_model_t *model, const fm_pictures_t *list,
                           fm_face_choice_t choice, const char *settings)
{
    fm_options_t *options = make_options(NULL, settings);
    fm_results_t *results = NULL;
    ASSERT_OK(fm_model_embed_pictures(model, list, choice, options, NULL, NULL, &results));
    ck_assert_ptr_null(fm_options_ignored(options, "batch detect", 0));
    fm_options_destroy(options);
    return results;
}

START_TEST(each_picture_has_its_own_status_and_faces)
{
    static const char *const PATHS[] = {"two.pgm", "absent.jpg", "twins.pgm", "wall.pgm"};
    static const struct {
        fm_status_t twins, wall;
        size_t faces;
    } EXPECTED[] = {[FM_FACE_LARGEST] = {FM_OK, FM_ERROR_NO_FACE, 1},
                    [FM_FACE_UNAMBIGUOUS] = {FM_ERROR_AMBIGUOUS, FM_ERROR_NO_FACE, 1},
                    [FM_FACE_ALL] = {FM_OK, FM_OK, 2}};
    write_photo("two.pgm", 100, 200);
    write_photo("twins.pgm", 150, 150);
    write_photo("wall.pgm", 0, 0);
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_model(TINY_PHOTO, &model));
    fm_pictures_t *list = list_of(PATHS, FM_COUNT_OF(PATHS));
    fm_results_t *results = embed(model, list, _i, "threads=3");
    fm_pictures_destroy(list);
    ASSERT_FAILS(fm_results_status(results, 1), FM_ERROR_NOT_FOUND, "absent.jpg");
    ck_assert_ptr_null(fm_results_faces(results, 1));
    ck_assert_int_eq(fm_results_status(results, 2), EXPECTED[_i].twins);
    ck_assert(warned("twins.pgm shows several faces") == (_i == FM_FACE_LARGEST));
    ASSERT_OK(fm_results_status(results, 0));
    ck_assert(!warned("several faces"));
    ck_assert_int_eq(fm_results_status(results, 3), EXPECTED[_i].wall);
    float listed[TINY_ROOM] = {0}, alone[TINY_ROOM] = {0};
    ck_assert_int_ne(fm_results_template(results, 3, 0, listed, TINY_ROOM), FM_OK);

    fm_image_t *image = NULL;
    fm_faces_t *faces = NULL;
    ASSERT_OK(fm_image_load("two.pgm", NULL, &image));
    ASSERT_OK(fm_model_detect(model, image, NULL, &faces));
    ck_assert_uint_eq(fm_faces_count(fm_results_faces(results, 0)), EXPECTED[_i].faces);
    for (size_t face = 0; face < EXPECTED[_i].faces; face++) {
        ASSERT_OK(fm_results_template(results, 0, face, listed, TINY_ROOM));
        ASSERT_OK(fm_model_embed_face(model, image, faces, face, alone, TINY_ROOM));
        ck_assert_mem_eq(listed, alone, sizeof alone);
        ASSERT_OK(fm_model_embed(model, image, alone, TINY_ROOM));
        /* NOLINTNEXTLINE: the very bits */
        ck_assert((memcmp(listed, alone, sizeof alone) == 0) == (face == 0));
    }
    fm_image_destroy(image);
    ASSERT_OK(tiny_picture(0, &image));
    ASSERT_FAILS(fm_model_embed_face(model, image, faces, 0, alone, TINY_ROOM), FM_ERROR_ARGUMENT,
                 "800 x 400");
    fm_image_destroy(image);
    fm_faces_destroy(faces);
    fm_results_destroy(results);
    fm_model_destroy(model);
}
END_TEST

START_TEST(a_files_coordinates_are_those_of_its_full_size)
{
    static const char *const PATHS[] = {"photo.pgm", "photo.pgm"};
    write_photo("photo.pgm", 0, 240);
    const fm_shape truth = fm_shape_in_pose(pose_at(600, 200, 240, 0.1F));
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_model(TINY_PHOTO, &model));
    fm_pictures_t *list = list_of(PATHS, 2);
    ASSERT_OK(fm_pictures_set_landmarks(list, 1, &truth.points->x, FM_LANDMARK_COUNT));
    fm_results_t *results = embed(model, list, FM_FACE_LARGEST, "image.max_side=400");
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(fm_results_status(results, i));
        const fm_detection *face = fm_results_faces(results, i)->faces;
        ck_assert(fm_results_scale(results, i) == 0.5 && (isnan(face->score) != 0) == (i == 1));
        ck_assert_float_lt(disagreement(face->shape.points, truth), 0.04F);
    }
    fm_results_destroy(results);
    fm_pictures_destroy(list);
    fm_model_destroy(model);
}
END_TEST

START_TEST(a_list_keeps_an_image_as_it_was_marked)
{
    static const float BOXES[][4] = {{0, 0, 20, 20}, {4, 4, 20, 20}};
    fm_model_t *model = NULL;
    fm_image_t *image = NULL;
    fm_pictures_t *list = list_of(NULL, 0);
    ASSERT_OK(tiny_model(TINY_RBM, &model));
    ASSERT_OK(tiny_picture(0, &image));
    float expected[2][TINY_ROOM] = {{0}}, listed[TINY_ROOM] = {0};
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(fm_image_set_box(image, BOXES[i][0], BOXES[i][1], BOXES[i][2], BOXES[i][3]));
        ASSERT_OK(fm_model_embed(model, image, expected[i], TINY_ROOM));
        ASSERT_OK(fm_pictures_add_image(list, image, NULL));
    }
    fm_image_destroy(image);
    fm_results_t *results = embed(model, list, FM_FACE_LARGEST, "");
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(fm_results_template(results, i, 0, listed, TINY_ROOM));
        ck_assert_mem_eq(listed, expected[i], sizeof listed);
    }
    ck_assert(expected[0][0] != expected[1][0]);
    fm_results_destroy(results);
    ASSERT_FAILS(fm_model_embed_pictures(model, list, FM_FACE_ALL, NULL, NULL, NULL, &results),
                 FM_ERROR_UNSUPPORTED, "input=photo");
    fm_pictures_destroy(list);
    fm_model_destroy(model);
}
END_TEST

static int stop_at_the_end(void *user, const char *stage, double fraction)
{
    (void)user, (void)stage;
    return fraction == 1;
}

START_TEST(a_trainer_numbers_those_that_succeed_and_keeps_none_when_cancelled)
{
    static const char *const PATHS[] = {"photo.pgm", "absent.jpg", "photo.pgm"};
    write_photo("photo.pgm", 330, 0);
    fm_trainer_t *trainer = NULL;
    fm_results_t *results = NULL;
    fm_pictures_t *list = list_of(PATHS, FM_COUNT_OF(PATHS));
    ASSERT_OK(tiny_trainer(TINY_RBM, &trainer));
    ASSERT_FAILS(fm_trainer_add_pictures(trainer, list, stop_at_the_end, NULL, &results),
                 FM_ERROR_CANCELLED, "reading pictures");
    ASSERT_OK(fm_trainer_add_pictures(trainer, list, NULL, NULL, &results));
    size_t sample = 0;
    ASSERT_FAILS(fm_results_sample(results, 1, &sample), FM_ERROR_NOT_FOUND, "absent.jpg");
    ASSERT_OK(fm_results_sample(results, 2, &sample));
    ck_assert_uint_eq(sample, TINY_SAMPLES + 1);
    fm_results_destroy(results);
    fm_pictures_destroy(list);
    fm_trainer_destroy(trainer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_awkward_folder_gives_its_people, 0, 2);
    tcase_add_test(tests, a_folder_that_cannot_be_read_is_not_lost_in_silence);
    if (run_if(tiny_is_supported(TINY_PHOTO), "the built-in finder")) {
        tcase_add_loop_test(tests, each_picture_has_its_own_status_and_faces, 0, FM_FACE_ALL + 1);
        tcase_add_test(tests, a_files_coordinates_are_those_of_its_full_size);
    }
    tcase_add_test(tests, a_list_keeps_an_image_as_it_was_marked);
    tcase_add_test(tests, a_trainer_numbers_those_that_succeed_and_keeps_none_when_cancelled);
}
