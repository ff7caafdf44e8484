/*
 * What the Check suites share. Each test_*.c is a program of its own, and defines add_tests().
 * Every test runs in its own process, inside an empty folder that is removed afterwards.
 */
#ifndef FM_TESTS_SUPPORT_H
#define FM_TESTS_SUPPORT_H

#include <facemetric/facemetric.h>

#include <check.h>
#include <stdbool.h>
#include <string.h>

/* Calls tcase_add_test() or tcase_add_loop_test() for each test of the file. */
void add_tests(TCase *tests);

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        const fm_status_t outcome = (call);                                                        \
        ck_assert_msg(outcome == FM_OK, "status %d: %s", (int)outcome, fm_last_error());           \
    } while (0)

/* The call fails with `expected`, and its message holds `words`. */
#define ASSERT_FAILS(call, expected, words)                                                        \
    do {                                                                                           \
        const fm_status_t outcome = (call);                                                        \
        ck_assert_msg(outcome == (expected) && strstr(fm_last_error(), words), "status %d: %s",    \
                      (int)outcome, fm_last_error());                                              \
    } while (0)

/* Whether one of the latest call's warnings holds `words`. */
bool warned(const char *words);

/* For add_tests(): true if `condition` holds; or else reports one skipped test, and why. */
bool run_if(bool condition, const char *reason);

/* For add_tests(): as run_if(), where the data folder has this path. */
bool run_with_data(const char *relative);

/* For add_tests(): as run_if(), where this build and machine have databases. */
bool run_with_databases(void);
bool run_with_unicode(void);

/* A path in the data folder, valid until the next call. */
const char *data_path(const char *relative);

/* A path in the source tree's tests/ folder, valid until the next call. */
const char *tests_path(const char *relative);

/* Sets each "key=value" of `settings`, which has spaces between them. */
void apply_settings(fm_options_t *options, const char *settings);

/* Options from a preset (or NULL), and then such settings. */
fm_options_t *make_options(const char *preset, const char *settings);

#endif
