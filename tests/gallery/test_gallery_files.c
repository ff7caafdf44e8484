#include "fixture.h"

#include "gallery/gallery.h"
#include "support/children.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(a_saved_gallery_is_private_and_answers_the_same)
{
    ASSERT_OK(fm_gallery_save(gallery, "people"));
    ck_assert_uint_eq(people_in("people"), 0);
    for (size_t number = 0; number < 30; number++)
        enroll(gallery, number, number % 2 ? "odd, \"quoted\"\n" : "\xff\xfe", "source");
    ASSERT_OK(fm_gallery_save(gallery, "people"));
    struct stat facts;
    ck_assert(stat("people", &facts) == 0 && (facts.st_mode & 0777) == 0600);

    fm_gallery_t *loaded = NULL;
    ASSERT_OK(fm_gallery_load("people", NULL, &loaded));
    fm_matches_t *before = match(gallery, 99, 2, 0.1), *after = match(loaded, 99, 2, 0.1);
    ck_assert_double_eq(fm_matches_threshold(before), fm_matches_threshold(after));
    ck_assert_str_eq(fm_matches_label(before, 1), fm_matches_label(after, 1));
    ck_assert_double_eq(fm_matches_distance(before, 1), fm_matches_distance(after, 1));
    fm_matches_destroy(before);
    fm_matches_destroy(after);
    fm_gallery_destroy(loaded);
}
END_TEST

static void remove_from_file(const char *path, const char *label)
{
    fm_gallery_t *opened = NULL;
    ASSERT_OK(fm_gallery_open(path, NULL, NULL, &opened));
    ASSERT_OK(fm_gallery_remove(opened, label));
    ASSERT_OK(fm_gallery_save(opened, path));
    fm_gallery_destroy(opened);
}

START_TEST(a_leaver_does_not_come_back)
{
    enroll(gallery, 1, "Leaver", NULL);
    ASSERT_OK(fm_gallery_save(gallery, "people"));
    ck_assert_int_eq(symlink("people", "link"), 0);
    void *bytes = NULL;
    size_t size = 0;
    fm_gallery_t *services[3] = {gallery};
    ASSERT_OK(fm_gallery_load("link", NULL, &services[1]));
    ASSERT_OK(fm_gallery_save_memory(gallery, &bytes, &size));
    ASSERT_OK(fm_gallery_load_memory(bytes, size, NULL, &services[2]));
    fm_free(bytes);

    remove_from_file("people", "Leaver");
    for (size_t i = 0; i < FM_COUNT_OF(services); i++) {
        ASSERT_OK(fm_gallery_force_save(services[i], "backup"));
        ASSERT_FAILS(fm_gallery_save(services[i], "./people"), FM_ERROR_CONFLICT, "load it again");
    }
    ck_assert_uint_eq(people_in("people"), 0);
    unlink("people");
    ASSERT_FAILS(fm_gallery_save(gallery, "people"), FM_ERROR_CONFLICT, "was deleted");
    fm_gallery_destroy(services[1]);
    fm_gallery_destroy(services[2]);
}
END_TEST

START_TEST(a_service_saves_only_changes_that_build_on_the_stored_file)
{
    enroll(gallery, 1, "First", NULL);
    enroll(gallery, 2, "Second", NULL);
    ASSERT_OK(fm_gallery_save(gallery, "people"));
    fm_gallery_t *service = NULL;
    ASSERT_OK(fm_gallery_load("people", NULL, &service));
    remove_from_file("people", "First");
    enroll(service, 3, "Third", NULL);
    ASSERT_OK(fm_gallery_save(service, "people"));
    enroll(service, 4, "Fourth", NULL);
    remove_from_file("people", "Second");
    enroll(service, 5, "Fifth", NULL);
    ASSERT_FAILS(fm_gallery_save(service, "people"), FM_ERROR_CONFLICT, "load it again");
    ck_assert(fm_gallery_unsaved(service) && people_in("people") == 1);
    ck_assert_int_eq(unlink("people"), 0);
    ck_assert_str_eq(labels_of(service), "Fifth Fourth Third ");
    ASSERT_OK(fm_model_save(model, "people"));
    ASSERT_OK(fm_gallery_force_save(service, "people"));
    ck_assert(!fm_gallery_unsaved(service) && people_in("people") == 3);
    fm_gallery_destroy(service);
}
END_TEST

START_TEST(opening_clears_what_a_killed_save_has_left)
{
    ASSERT_OK(fm_gallery_save(gallery, "people"));
    ck_assert(link("people", ".people.old") == 0 && link("people", ".people.new") == 0);
    fm_gallery_t *opened = NULL;
    ASSERT_OK(fm_gallery_open("people", NULL, NULL, &opened));
    ck_assert(access(".people.old", F_OK) != 0 && access(".people.new", F_OK) != 0);
    fm_gallery_destroy(opened);
}
END_TEST

START_TEST(a_changed_model_of_the_same_size_is_a_conflict)
{
    fm_model_t *models[] = {recalibrated(), recalibrated()};
    ((fm_calibration *)models[1]->decider.calibration)->midpoint *= 2;
    ASSERT_OK(fm_gallery_force_model(gallery, models[0]));
    ASSERT_OK(fm_gallery_save(gallery, "people"));
    fm_gallery_t *other = NULL;
    ASSERT_OK(fm_gallery_load("people", NULL, &other));
    ASSERT_OK(fm_gallery_force_model(other, models[1]));
    ASSERT_OK(fm_gallery_save(other, "people"));
    ASSERT_FAILS(fm_gallery_save(gallery, "people"), FM_ERROR_CONFLICT, "has changed");
    fm_gallery_destroy(other);
    fm_model_destroy(models[0]);
    fm_model_destroy(models[1]);
}
END_TEST

START_TEST(opening_checks_the_model_and_holds_the_lock)
{
    fm_options_t *hasty = make_options(NULL, "gallery.lock_timeout=0");
    fm_gallery_t *first = NULL, *second = NULL;
    ASSERT_FAILS(fm_gallery_open("people", NULL, hasty, &first), FM_ERROR_NOT_FOUND, "people");
    ASSERT_FAILS(fm_gallery_open(".", model, hasty, &first), FM_ERROR_IO, "not a regular file");
    ASSERT_OK(fm_gallery_open("people", model, hasty, &first));
    ASSERT_OK(fm_gallery_save(first, "people"));
    ASSERT_FAILS(fm_gallery_open("people", model, hasty, &second), FM_ERROR_CONFLICT, "locked");
    ASSERT_OK(fm_gallery_load("people", hasty, &second));
    ASSERT_FAILS(fm_gallery_save(second, "people"), FM_ERROR_CONFLICT, "locked");
    fm_gallery_destroy(first);
    ASSERT_OK(fm_gallery_save(second, "people"));
    fm_gallery_destroy(second);

    fm_model_t *other = make_plain_model(KIND, 10, "normalize=true");
    ASSERT_FAILS(fm_gallery_open("people", other, hasty, &first), FM_ERROR_CONFLICT,
                 "another model");
    ck_assert(!first && access(".people.lock", F_OK) != 0);
    fm_model_destroy(other);
    fm_options_destroy(hasty);
}
END_TEST

START_TEST(processes_that_enrol_at_once_lose_nothing)
{
    enum { PROCESSES = 4, EACH = 8 };
    pid_t children[PROCESSES];
    for (size_t child = 0; child < PROCESSES; child++) {
        if ((children[child] = fork()) != 0)
            continue;
        for (size_t i = 0; i < EACH; i++) {
            fm_gallery_t *opened = NULL;
            ASSERT_OK(fm_gallery_open("people", model, NULL, &opened));
            enroll_numbered(opened, child * EACH + i);
            ASSERT_OK(fm_gallery_save(opened, "people"));
            fm_gallery_destroy(opened);
        }
        _exit(0);
    }
    for (size_t child = 0; child < PROCESSES; child++)
        ck_assert_int_eq(exit_status_of(children[child]), 0);
    ck_assert_uint_eq(people_in("people"), PROCESSES * EACH);
}
END_TEST

/* To the child, a lock that is held at the fork is one of a thread that is gone. */
START_TEST(a_child_forked_during_a_call_does_not_hang)
{
    const fm_guard_use use = _i;
    const face newcomer = face_of(1);
    ASSERT_OK(fm_guard_enter(&gallery->guard, use));
    const pid_t child = fork();
    if (child == 0) {
        const fm_status_t status =
            fm_gallery_enroll_template(gallery, newcomer.values, LENGTH, "Ada", NULL);
        const fm_status_t saved = fm_gallery_save(gallery, "people");
        fm_gallery_destroy(gallery);
        _exit(status == saved ? (int)status : -1);
    }
    fm_guard_leave(&gallery->guard, use);
    ck_assert_int_eq(exit_status_of(child), use == FM_WRITING ? FM_ERROR_CONFLICT : FM_OK);
}
END_TEST

START_TEST(a_gallery_passes_through_a_pipe)
{
    enroll_numbered(gallery, 1);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(fm_gallery_save(gallery, "pipe"));
    ck_assert_uint_eq(people_in("pipe"), 1);
    ck_assert_int_eq(exit_status_of(child), 0);
}
END_TEST

static fm_status_t try_loading(const void *bytes, size_t size, const char *settings)
{
    fm_options_t *options = make_options(NULL, settings);
    fm_gallery_t *loaded = NULL;
    const fm_status_t status = fm_gallery_load_memory(bytes, size, options, &loaded);
    ck_assert((status == FM_OK) == (loaded != NULL));
    fm_gallery_destroy(loaded);
    fm_options_destroy(options);
    return status;
}

START_TEST(a_file_that_is_cut_flipped_or_too_large_says_which)
{
    enroll(gallery, 1, "Ada", NULL);
    uint8_t *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_gallery_save_memory(gallery, (void **)&bytes, &size));
    ASSERT_FAILS(try_loading(bytes, 0, ""), FM_ERROR_FORMAT, "cut off");
    ASSERT_FAILS(try_loading(bytes, size - 1, ""), FM_ERROR_FORMAT, "cut off");
    ASSERT_FAILS(try_loading(bytes, size, "limit.gallery_bytes=99"), FM_ERROR_LIMIT,
                 "gallery_bytes");
    ASSERT_FAILS(try_loading(bytes, size, "limit.label_bytes=2"), FM_ERROR_LIMIT, "label_bytes");
    for (size_t at = 20; at < size; at += 37) {
        bytes[at] ^= 4;
        ASSERT_FAILS(try_loading(bytes, size, ""), FM_ERROR_FORMAT, "damaged");
        bytes[at] ^= 4;
    }
    fm_free(bytes);

    fm_gallery_t *loaded = NULL;
    ASSERT_OK(fm_model_save(model, "model"));
    ASSERT_FAILS(fm_gallery_load("model", NULL, &loaded), FM_ERROR_FORMAT, "this is a model");
}
END_TEST

/* Files with a good checksum. Each holds two records, the first of them sound. */
static const struct {
    uint32_t version;
    fm_status_t status;
    const char *model_tag;
    uint64_t count;
    const char *label;
    float value;
} FORGED[] = {
    {1, FM_OK, "MODL", 2, "Bo", 1},
    {3, FM_ERROR_VERSION, "MODL", 2, "Bo", 1},
    {1, FM_ERROR_FORMAT, "NONE", 2, "Bo", 1},
    {1, FM_ERROR_FORMAT, "MODL", 1, "Bo", 1},
    {1, FM_ERROR_FORMAT, "MODL", UINT64_MAX / 2, "Bo", 1},
    {1, FM_ERROR_FORMAT, "MODL", 2, "", 1},
    {1, FM_ERROR_FORMAT, "MODL", 2, "Ada", 0},
    {1, FM_ERROR_FORMAT, "MODL", 2, "Bo", NAN},
    {1, FM_ERROR_FORMAT, "MODL", 2, "Bo", 3e38F},
};

START_TEST(a_forged_file_is_checked_like_an_enrolment)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_model_save_memory(model, &bytes, &size));
    fm_writer writer = fm_writer_open(&(fm_file_kind){"FMGALLRY", "", FORGED[_i].version});
    size_t mark = fm_write_section(&writer, FORGED[_i].model_tag);
    fm_write_bytes(&writer, bytes, size);
    fm_write_section_end(&writer, mark);
    fm_free(bytes);
    mark = fm_write_section(&writer, "TMPL");
    fm_write_u64(&writer, FORGED[_i].count);
    for (int record = 0; record < 2; record++) {
        fm_write_string(&writer, record ? FORGED[_i].label : "Ada");
        fm_write_string(&writer, "");
        fm_write_floats(&writer, (float[LENGTH]){record ? FORGED[_i].value : 0}, LENGTH);
    }
    fm_write_section_end(&writer, mark);
    ASSERT_OK(fm_writer_close(&writer, &bytes, &size));
    ck_assert_int_eq(try_loading(bytes, size, ""), FORGED[_i].status);
    free(bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_saved_gallery_is_private_and_answers_the_same);
    tcase_add_test(tests, a_leaver_does_not_come_back);
    tcase_add_test(tests, a_service_saves_only_changes_that_build_on_the_stored_file);
    tcase_add_test(tests, opening_clears_what_a_killed_save_has_left);
    tcase_add_test(tests, a_changed_model_of_the_same_size_is_a_conflict);
    tcase_add_test(tests, opening_checks_the_model_and_holds_the_lock);
    tcase_add_test(tests, processes_that_enrol_at_once_lose_nothing);
    tcase_add_loop_test(tests, a_child_forked_during_a_call_does_not_hang, FM_READING,
                        FM_SAVING + 1);
    tcase_add_test(tests, a_gallery_passes_through_a_pipe);
    tcase_add_test(tests, a_file_that_is_cut_flipped_or_too_large_says_which);
    tcase_add_loop_test(tests, a_forged_file_is_checked_like_an_enrolment, 0, FM_COUNT_OF(FORGED));
}
