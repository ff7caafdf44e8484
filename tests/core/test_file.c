#include "support/children.h"
#include "support/support.h"

#include "core/file.h"
#include "core/save.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static fm_status_t save(const char *path, const char *text)
{
    return fm_file_write(path, (fm_blob){text, strlen(text)}, FM_FILE_PRIVATE, NULL);
}

static bool holds(const char *path, const char *text)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_file_read(path, SIZE_MAX, "limit.test", &bytes, &size));
    const bool equal = size == strlen(text) && memcmp(bytes, text, size) == 0;
    free(bytes);
    return equal;
}

static mode_t mode_of(const char *path)
{
    struct stat facts;
    ck_assert_int_eq(lstat(path, &facts), 0);
    return facts.st_mode;
}

static int files_here(void)
{
    DIR *folder = opendir(".");
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

START_TEST(permissions_are_set_once_and_then_kept)
{
    umask(022);
    ASSERT_OK(save("private", "a"));
    ASSERT_OK(fm_file_write("public", (fm_blob){"", 0}, FM_FILE_PUBLIC, NULL));
    ck_assert_int_eq(mode_of("private"), S_IFREG | 0600);
    ck_assert_int_eq(mode_of("public"), S_IFREG | 0644);
    ck_assert_int_eq(chmod("private", 0660), 0);
    ASSERT_OK(save("private", "b"));
    ck_assert_int_eq(mode_of("private"), S_IFREG | 0660);
    ck_assert(holds("private", "b") && holds("public", "") && files_here() == 2);
}
END_TEST

START_TEST(symbolic_links_are_followed_and_kept)
{
    ck_assert(mkdir("real", 0700) == 0 && symlink("real/near", "far") == 0 &&
              symlink("file", "real/near") == 0 && symlink("loop", "loop") == 0);
    ASSERT_OK(save("far", "new"));
    ASSERT_OK(save("far", "newer"));
    ck_assert(S_ISLNK(mode_of("far")) && S_ISLNK(mode_of("real/near")));
    ck_assert(holds("real/file", "newer"));
    ASSERT_FAILS(save("loop", "a"), FM_ERROR_IO, "loop");
}
END_TEST

START_TEST(paths_that_cannot_be_written_are_named)
{
    char name[PATH_MAX + 2] = "";
    ASSERT_FAILS(save("absent/file", "a"), FM_ERROR_NOT_FOUND, "absent/file");
    ASSERT_FAILS(save(".", "a"), FM_ERROR_IO, "cannot write .");
    ASSERT_FAILS(save("", "a"), FM_ERROR_ARGUMENT, "does not name a file");
    ASSERT_OK(save(memset(name, 'n', NAME_MAX), "a"));
    ASSERT_FAILS(save(memset(name, 'n', PATH_MAX + 1), "a"), FM_ERROR_IO, "too long");
    ck_assert_int_eq(files_here(), 1);
}
END_TEST

START_TEST(reading_stops_at_the_limit)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(save("file", "12345"));
    ASSERT_FAILS(fm_file_read("file", 4, "limit.test", &bytes, &size), FM_ERROR_LIMIT,
                 "limit.test");
    ASSERT_FAILS(fm_file_read("none", 4, "", &bytes, &size), FM_ERROR_NOT_FOUND, "none");
    ASSERT_FAILS(fm_file_read(".", 4, "", &bytes, &size), FM_ERROR_IO, "cannot read .");
    ASSERT_OK(fm_file_read("file", 5, "", &bytes, &size));
    free(bytes);
}
END_TEST

START_TEST(a_pipe_is_written_and_read)
{
    static char text[200000];
    memset(text, 'p', sizeof text - 1);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(save("pipe", text));
    ck_assert(holds("pipe", text) && S_ISFIFO(mode_of("pipe")));
    ck_assert_int_eq(exit_status_of(child), 0);
}
END_TEST

START_TEST(a_full_disk_leaves_the_earlier_file)
{
    ASSERT_OK(save("file", "earlier"));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    const fm_status_t status = save("file", "more than four bytes");
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_FAILS(status, FM_ERROR_IO, "cannot write");
    ck_assert(holds("file", "earlier") && files_here() == 1);
}
END_TEST

START_TEST(killed_and_concurrent_saves_leave_a_whole_file)
{
    static char texts[2][100000];
    memset(texts[0], 'a', sizeof texts[0] - 1);
    memset(texts[1], 'b', sizeof texts[1] / 2);
    ASSERT_OK(save("file", texts[0]));
    for (unsigned round = 0; round < 20; round++) {
        pid_t savers[2];
        for (int i = 0; i < 2; i++) {
            if ((savers[i] = fork()) != 0)
                continue;
            while (save("file", texts[i]) == FM_OK) {
            }
            _exit(1);
        }
        usleep(500 * round);
        for (int i = 0; i < 2; i++) {
            kill(savers[i], SIGKILL);
            ck_assert_int_eq(exit_status_of(savers[i]), -1);
        }
        ck_assert(holds("file", texts[0]) || holds("file", texts[1]));
    }
    ASSERT_OK(save("file", "last"));
    ck_assert(holds("file", "last") && files_here() == 1);
}
END_TEST

START_TEST(a_lock_stays_with_the_process_that_took_it)
{
    fm_file_lock lock = {0}, other = {0};
    ASSERT_OK(fm_file_lock_take("file", (fm_timeout){0}, &lock));
    ASSERT_OK(fm_file_replace(&lock, (fm_blob){"a", 1}, FM_FILE_PUBLIC));
    const pid_t child = fork();
    if (child == 0) {
        const bool held = fm_file_lock_is_held(&lock);
        fm_file_lock_release(&lock);
        _exit(held);
    }
    ck_assert_int_eq(exit_status_of(child), 0);
    ASSERT_FAILS(fm_file_lock_take("./file", (fm_timeout){0.01}, &other), FM_ERROR_CONFLICT,
                 "still locked");

    const pid_t sleeper = fork();
    if (sleeper == 0)
        _exit(pause());
    fm_file_lock_release(&lock);
    const fm_status_t status = fm_file_lock_take("file", (fm_timeout){0}, &other);
    kill(sleeper, SIGKILL);
    ck_assert(exit_status_of(sleeper) == -1 && status == FM_OK);
    fm_file_lock_release(&other);
    ck_assert_int_eq(files_here(), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, permissions_are_set_once_and_then_kept);
    tcase_add_test(tests, symbolic_links_are_followed_and_kept);
    tcase_add_test(tests, paths_that_cannot_be_written_are_named);
    tcase_add_test(tests, reading_stops_at_the_limit);
    tcase_add_test(tests, a_pipe_is_written_and_read);
    tcase_add_test(tests, a_full_disk_leaves_the_earlier_file);
    tcase_add_test(tests, killed_and_concurrent_saves_leave_a_whole_file);
    tcase_add_test(tests, a_lock_stays_with_the_process_that_took_it);
}
