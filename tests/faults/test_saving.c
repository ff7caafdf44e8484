/* A save that fails or is killed loses nothing. */
#include "faults.h"

#include "core/random.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { KILLS = 200, LONGEST_LIFE_NANOSECONDS = 5000000 };

static int files_in_folder(void)
{
    DIR *folder = opendir(".");
    ck_assert_ptr_nonnull(folder);
    int entries = 0;
    while (readdir(folder))
        entries++;
    closedir(folder);
    return entries - 2;
}

static void assert_only_file(const char *path, snapshot expected)
{
    ck_assert(still_is(expected, snapshot_of_file(path)));
    ck_assert_int_eq(files_in_folder(), 1);
}

START_TEST(a_failed_save_keeps_the_earlier_model)
{
    fm_model_t *models[2] = {0};
    ASSERT_OK(tiny_model(TINY_LINEAR, &models[0]));
    ASSERT_OK(tiny_model(TINY_RBM, &models[1]));
    FAIL_IN_TURN (_i, fm_model_save(models[0], "model"))
        ck_assert_int_eq(files_in_folder(), 0);
    const snapshot earlier = snapshot_of_model(models[0]);
    const snapshot later = snapshot_of_model(models[1]);
    FAIL_IN_TURN (_i, fm_model_save(models[1], "model"))
        assert_only_file("model", earlier);
    assert_only_file("model", later);
    fm_free(earlier.bytes);
    fm_free(later.bytes);
    fm_model_destroy(models[0]);
    fm_model_destroy(models[1]);
}
END_TEST

/* Nor does the failure make the next save look like a conflict. */
START_TEST(a_failed_save_keeps_the_earlier_gallery)
{
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_gallery(TINY_LINEAR, 9, &gallery));
    FAIL_IN_TURN (_i, fm_gallery_save(gallery, "gallery"))
        ck_assert_int_eq(files_in_folder(), 0);
    const snapshot earlier = snapshot_of_gallery(gallery);
    ASSERT_OK(fm_gallery_remove(gallery, tiny_label(0)));
    const snapshot later = snapshot_of_gallery(gallery);
    FAIL_IN_TURN (_i, fm_gallery_save(gallery, "gallery"))
        assert_only_file("gallery", earlier);
    assert_only_file("gallery", later);
    fm_free(earlier.bytes);
    fm_free(later.bytes);
    fm_gallery_destroy(gallery);
}
END_TEST

START_TEST(short_and_interrupted_writes_are_no_failure)
{
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_model(TINY_LINEAR, &model));
    arm(FAULT_SHORT_WRITES, 0);
    const fm_status_t status = fm_model_save(model, "model");
    ck_assert(disarm());
    ASSERT_OK(status);
    const snapshot expected = snapshot_of_model(model);
    assert_only_file("model", expected);
    fm_free(expected.bytes);
    fm_model_destroy(model);
}
END_TEST

/* Enrols and saves one person after another. It reports a byte before each save. */
static _Noreturn void enrol_until_killed(const float *face_template, size_t length, int reports)
{
    fm_gallery_t *gallery = NULL;
    fm_status_t status = fm_gallery_open("gallery", NULL, NULL, &gallery);
    while (status == FM_OK) {
        char label[32];
        snprintf(label, sizeof label, "%zu", fm_gallery_person_count(gallery));
        status = fm_gallery_enroll_template(gallery, face_template, length, label, NULL);
        if (status == FM_OK)
            status = write(reports, "", 1) == 1 ? fm_gallery_save(gallery, "gallery") : FM_ERROR_IO;
    }
    _exit(1);
}

/* Returns the saves that the child had begun. All but the last of them had returned. */
static size_t kill_while_saving(const float *face_template, size_t length, long nanoseconds)
{
    int reports[2];
    ck_assert_int_eq(pipe(reports), 0);
    const pid_t child = fork();
    if (child == 0)
        enrol_until_killed(face_template, length, reports[1]);
    close(reports[1]);
    char byte = 0;
    ck_assert(child > 0 && read(reports[0], &byte, 1) == 1);
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
    int ending = 0;
    ck_assert(kill(child, SIGKILL) == 0 && waitpid(child, &ending, 0) == child);
    ck_assert(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL);
    size_t begun = 1;
    while (read(reports[0], &byte, 1) == 1)
        begun++;
    close(reports[0]);
    return begun;
}

START_TEST(killed_saves_lose_nothing)
{
    fm_gallery_t *gallery = NULL;
    fm_model_t *model = NULL;
    float face_template[TINY_ROOM];
    ASSERT_OK(tiny_gallery(TINY_LINEAR, 1, &gallery));
    ASSERT_OK(fm_gallery_model(gallery, &model));
    ASSERT_OK(tiny_embed(model, 0, face_template));
    ASSERT_OK(fm_gallery_save(gallery, "gallery"));
    fm_random random = {1};
    for (int round = 0; round < KILLS; round++) {
        const size_t before = fm_gallery_person_count(gallery);
        const size_t begun =
            kill_while_saving(face_template, fm_model_template_length(model),
                              (long)fm_random_below(&random, LONGEST_LIFE_NANOSECONDS));
        const size_t most = before + begun;
        fm_gallery_destroy(gallery);
        ASSERT_OK(fm_gallery_load("gallery", NULL, &gallery));
        ck_assert_uint_ge(fm_gallery_person_count(gallery), most - 1);
        ck_assert_uint_le(fm_gallery_person_count(gallery), most);
    }
    ASSERT_OK(fm_gallery_save(gallery, "gallery"));
    ck_assert_int_eq(files_in_folder(), 1);
    struct stat facts;
    ck_assert(stat("gallery", &facts) == 0 && (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0);
    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
}
END_TEST

void add_tests(TCase *tests)
{
    forbid_leaks(tests);
    tcase_add_loop_test(tests, a_failed_save_keeps_the_earlier_model, FAULT_ALLOCATION,
                        FAULT_RENAME + 1);
    tcase_add_loop_test(tests, a_failed_save_keeps_the_earlier_gallery, FAULT_ALLOCATION,
                        FAULT_RENAME + 1);
    tcase_add_test(tests, short_and_interrupted_writes_are_no_failure);
    tcase_add_test(tests, killed_saves_lose_nothing);
}
