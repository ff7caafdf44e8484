#include "support.h"

#include "core/name.h"
#include "core/sql.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 300, OPEN_FOLDERS = 16 };

static char data_folder[PATH_MAX], scratch_folder[PATH_MAX];
static int skipped;

bool warned(const char *words)
{
    for (size_t i = 0; fm_last_warning(i); i++)
        if (strstr(fm_last_warning(i), words))
            return true;
    return false;
}

static const char *join(const char *folder, const char *relative)
{
    static char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, relative);
    return path;
}

const char *data_path(const char *relative)
{
    return join(data_folder, relative);
}

const char *tests_path(const char *relative)
{
    return join(TESTS_FOLDER, relative);
}

bool run_if(bool condition, const char *reason)
{
    if (!condition) {
        printf("skipped: needs %s\n", reason);
        skipped++;
    }
    return condition;
}

bool run_with_databases(void)
{
    fm_sql *sql = NULL;
    const fm_status_t status = fm_sql_open(":memory:", (fm_timeout){0}, &sql);
    fm_sql_close(sql);
    return run_if(status != FM_ERROR_UNSUPPORTED, "no SQLite");
}

bool run_with_unicode(void)
{
    fm_name_buffer buffer;
    return run_if(fm_name_normalize("e\xCC\x81", &buffer).size == 2, "no utf8proc");
}

bool run_with_data(const char *relative)
{
    return run_if(data_folder[0] && access(data_path(relative), R_OK) == 0, relative);
}

void apply_settings(fm_options_t *options, const char *settings)
{
    char words[2048];
    ck_assert_int_lt(snprintf(words, sizeof words, "%s", settings), sizeof words);
    char *rest = NULL;
    for (char *key = strtok_r(words, " ", &rest); key; key = strtok_r(NULL, " ", &rest)) {
        char *equals = strchr(key, '=');
        ck_assert_ptr_nonnull(equals);
        *equals = '\0';
        ASSERT_OK(fm_options_set(options, key, equals + 1));
    }
}

fm_options_t *make_options(const char *preset, const char *settings)
{
    fm_options_t *options = NULL;
    ASSERT_OK(fm_options_create(preset, &options));
    apply_settings(options, settings);
    return options;
}

static void enter_empty_folder(void)
{
    char name[] = "test-XXXXXX";
    ck_assert(chdir(scratch_folder) == 0 && mkdtemp(name) && chdir(name) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    const char *data = getenv("FACEMETRIC_DATA"), *temporary = getenv("TMPDIR");
    if (!realpath(data ? data : TESTS_FOLDER "/../../shared", data_folder))
        data_folder[0] = '\0';
    snprintf(scratch_folder, sizeof scratch_folder, "%s/facemetric-XXXXXX",
             temporary ? temporary : "/tmp");
    if (argc != 1 || !mkdtemp(scratch_folder))
        return EXIT_FAILURE;

    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, enter_empty_folder, NULL);
    add_tests(tests);
    fflush(stdout);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    printf("tally %d %d %d\n", srunner_ntests_run(runner) - failed, failed, skipped);
    srunner_free(runner);
    nftw(scratch_folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
