#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 4, RESIDENTS = 500, VISITORS = 40 };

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
    ASSERT_OK(fm_gallery_begin(gallery));
    for (size_t number = 0; number < RESIDENTS; number++)
        enroll_numbered(gallery, number);
    ASSERT_OK(fm_gallery_commit(gallery));
    run_threads(keep_searching, come_and_go);
    ck_assert_uint_eq(fm_gallery_person_count(gallery), RESIDENTS + VISITORS);
}
END_TEST

static void *enrol_and_save(void *number)
{
    for (size_t i = 0; i < 5; i++) {
        enroll_numbered(gallery, *(const size_t *)number + i * THREADS);
        ASSERT_OK(fm_gallery_save(gallery, "shared"));
        ASSERT_OK(fm_gallery_save(gallery, STORED));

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
    ck_assert_uint_eq(people_in(STORED), 5 * THREADS);
}
END_TEST

static void on_another_thread(void *(*work)(void *))
{
    pthread_t thread;
    ck_assert(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void *remove_and_enroll(void *unused)
{
    ASSERT_OK(fm_gallery_remove(gallery, "1"));
    ASSERT_FAILS(fm_gallery_remove(gallery, "6"), FM_ERROR_CONFLICT, "another thread");
    ASSERT_OK(fm_gallery_begin(gallery));
    enroll_numbered(gallery, 4);
    ASSERT_OK(fm_gallery_commit(gallery));
    ASSERT_OK(fm_gallery_begin(gallery));
    enroll_numbered(gallery, 5);
    ASSERT_OK(fm_gallery_rollback(gallery));
    return unused;
}

START_TEST(a_removal_outlasts_the_rollback_of_another_thread)
{
    enroll_numbered(gallery, 1);
    enroll_numbered(gallery, 2);
    ASSERT_OK(fm_gallery_begin(gallery));
    enroll_numbered(gallery, 3);
    ASSERT_OK(fm_gallery_rename(gallery, "3", "6"));
    on_another_thread(remove_and_enroll);
    ASSERT_OK(fm_gallery_remove(gallery, "2"));
    ASSERT_OK(fm_gallery_rollback(gallery));
    ASSERT_OK(fm_gallery_save(gallery, STORED));
    ck_assert_str_eq(labels_of(gallery), "2 4 ");
    ck_assert_uint_eq(people_in(STORED), 2);
}
END_TEST

static void *begin_and_enroll(void *unused)
{
    ASSERT_OK(fm_gallery_begin(gallery));
    enroll_numbered(gallery, 2);
    ASSERT_OK(fm_gallery_rename(gallery, "1", "one"));
    return unused;
}

START_TEST(transactions_that_overlap_end_one_by_one)
{
    ASSERT_OK(fm_gallery_begin(gallery));
    enroll_numbered(gallery, 1);
    on_another_thread(begin_and_enroll);
    ASSERT_OK(fm_gallery_rollback(gallery));
    ck_assert(warned("another thread"));
    ck_assert_str_eq(labels_of(gallery), "2 ");
    ASSERT_OK(fm_gallery_rollback(gallery));
    ck_assert_str_eq(labels_of(gallery), "");
}
END_TEST

void add_tests(TCase *tests)
{
    if (!storage_is_available())
        return;
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, searches_and_a_writer_share_a_gallery);
    tcase_add_test(tests, threads_that_save_at_once_lose_nothing);
    tcase_add_test(tests, a_removal_outlasts_the_rollback_of_another_thread);
    tcase_add_test(tests, transactions_that_overlap_end_one_by_one);
}
