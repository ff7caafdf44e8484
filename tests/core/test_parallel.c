#define _GNU_SOURCE /* NOLINT: the C library's own switch, for sched_setaffinity() */
#include "core/parallel.h"
#include "support/support.h"

#include <sched.h>

START_TEST(a_thread_for_each_cpu_means_those_that_are_allowed)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert(fm_thread_count(0) == 1 && fm_thread_count(3) == 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_thread_for_each_cpu_means_those_that_are_allowed);
}
