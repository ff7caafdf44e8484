#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 4, RESIDENTS = 500, VISITORS = 100 };

static atomic_bool finished;
static atomic_size_t searches;

static void run_threads(void *(*work)(void *), void (*meanwhile)(void))
{
    pthread_t threads[THREADS];
    size_t numbers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &numbers[i]), 0);
    }
    meanwhile();
    finished = true;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Never pauses, so a writer that had to wait for a gap between readers would not finish. */
static void *keep_searching(void *number)
{
    const size_t own = *(const size_t *)number;
    const face probe = face_of(own);
    while (!finished) {
        fm_matches_t *matches = NULL;
        fm_gallery_match_template(gallery, probe.values, LENGTH, RESIDENTS, 0.1, NULL, &matches);
        const char *name = fm_matches_identity(matches);
        if (!name || name[0] != (char)('0' + own) || name[1] != '\0')
            ck_abort_msg("thread %zu found %s", own, name ? name : "nobody");
        fm_matches_destroy(matches);
        searches++;
    }
    return NULL;
}

static void come_and_go(void)
{
    while (searches < THREADS)
        usleep(100);
    for (size_t number = RESIDENTS; number < RESIDENTS + VISITORS; number++) {
        enroll_numbered(gallery, number);
        enroll(gallery, number, "visitor", NULL);
        ASSERT_OK(fm_gallery_remove(gallery, "visitor"));
        ASSERT_OK(fm_gallery_set_model(gallery, model));
    }
}

START_TEST(searches_and_a_writer_share_a_gallery)
{
    for (size_t number = 0; number < RESIDENTS; number++)
        enroll_numbered(gallery, number);
    run_threads(keep_searching, come_and_go);
    ck_assert_uint_eq(fm_gallery_person_count(gallery), RESIDENTS + VISITORS);
}
END_TEST

static void *enrol_and_save(void *number)
{
    for (size_t i = 0; i < 5; i++) {
        enroll_numbered(gallery, *(const size_t *)number + i * THREADS);
        ASSERT_OK(fm_gallery_save(gallery, "shared"));

        fm_gallery_t *own = NULL;
        ASSERT_OK(fm_gallery_open("opened", model, NULL, &own));
        enroll_numbered(own, *(const size_t *)number + i * THREADS);
        ASSERT_OK(fm_gallery_save(own, "opened"));
        fm_gallery_destroy(own);
    }
    return NULL;
}

static void do_nothing(void)
{
}

START_TEST(threads_that_save_at_once_lose_nothing)
{
    run_threads(enrol_and_save, do_nothing);
    ck_assert_uint_eq(people_in("shared"), 5 * THREADS);
    ck_assert_uint_eq(people_in("opened"), 5 * THREADS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, searches_and_a_writer_share_a_gallery);
    tcase_add_test(tests, threads_that_save_at_once_lose_nothing);
}
