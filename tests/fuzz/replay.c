/* Runs a fuzz target on each file of its folder under corpus/, or of FUZZ_CORPUS, as a test. */
#include "fuzz.h"

#include "core/file.h"
#include "support/support.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static glob_t inputs;

START_TEST(replay)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_file_read(inputs.gl_pathv[_i], PTRDIFF_MAX, "nothing", &bytes, &size));
    /* A block of exactly this size, so that a sanitizer sees a read past its end. */
    uint8_t *exact = realloc(bytes, size ? size : 1);
    ck_assert_ptr_nonnull(exact);
    LLVMFuzzerTestOneInput(exact, size);
    free(exact);
}
END_TEST

void add_tests(TCase *tests)
{
    const char *other = getenv("FUZZ_CORPUS");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", other ? other : tests_path("fuzz/corpus/" TARGET));
    PROMISE(glob(pattern, 0, NULL, &inputs) == 0);
    tcase_add_loop_test(tests, replay, 0, (int)inputs.gl_pathc);
}
