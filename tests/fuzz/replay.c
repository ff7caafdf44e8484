/* Runs a fuzz target on each file of its folder under corpus/, as an ordinary test. */
#include "fuzz.h"

#include "core/file.h"
#include "support/support.h"

#include <glob.h>
#include <stdlib.h>

static glob_t inputs;

START_TEST(replay)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_file_read(inputs.gl_pathv[_i], PTRDIFF_MAX, "nothing", &bytes, &size));
    /* A block of exactly this size, so that a sanitizer sees a read past its end. */
    uint8_t *exact = realloc(bytes, size);
    ck_assert_ptr_nonnull(exact);
    LLVMFuzzerTestOneInput(exact, size);
    free(exact);
}
END_TEST

void add_tests(TCase *tests)
{
    PROMISE(glob(tests_path("fuzz/corpus/" TARGET "/*"), 0, NULL, &inputs) == 0);
    tcase_add_loop_test(tests, replay, 0, (int)inputs.gl_pathc);
}
