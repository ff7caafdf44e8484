/* A database answers as a file does, whoever has changed it, and outlasts kills. */
#include "fixture.h"
#include "support/children.h"

#include "core/file.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { KILLS = 200, WRITERS = 2, LONGEST_LIFE_NANOSECONDS = 20000000, LABEL_SIZE = 48 };

static const char PATH[] = "people.db";

static fm_gallery_t *open_database(const char *settings)
{
    fm_options_t *options = make_options(NULL, settings);
    fm_gallery_t *opened = NULL;
    ASSERT_OK(fm_gallery_open(PATH, model, options, &opened));
    fm_options_destroy(options);
    return opened;
}

static bool same_text(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static void assert_alike(const fm_gallery_t *one, const fm_gallery_t *other, size_t probe)
{
    fm_roster_t *a = NULL, *b = NULL;
    bool alike = fm_gallery_person_count(one) == fm_gallery_person_count(other);
    ASSERT_OK(fm_gallery_list(one, NULL, &a));
    ASSERT_OK(fm_gallery_list(other, NULL, &b));
    alike &= fm_roster_count(a) == fm_roster_count(b);
    for (size_t i = 0; i < fm_roster_count(a); i++)
        alike &= same_text(fm_roster_label(a, i), fm_roster_label(b, i)) &&
                 same_text(fm_roster_source(a, i), fm_roster_source(b, i)) &&
                 same_text(fm_roster_metadata(a, i), fm_roster_metadata(b, i));
    fm_matches_t *x = match(one, probe, 3, FM_DEFAULT_RATE),
                 *y = match(other, probe, 3, FM_DEFAULT_RATE);
    ck_assert(alike && same_text(fm_matches_identity(x), fm_matches_identity(y)) &&
              same_text(fm_matches_metadata(x), fm_matches_metadata(y)) &&
              same_text(fm_matches_label(x, 2), fm_matches_label(y, 2)) &&
              fm_matches_threshold(x) == fm_matches_threshold(y));
    fm_matches_destroy(x);
    fm_matches_destroy(y);
    fm_roster_destroy(a);
    fm_roster_destroy(b);
}

static fm_status_t change_at_random(fm_gallery_t *in, fm_random random)
{
    static const char *const WORDS[] = {
        "a",    "b", "c",  "d",  "e",        "'; DROP TABLE people; --",
        "\xFF", "1", "01", " b", "\xC3\xA9", "e\xCC\x81"};
    const size_t words = sizeof WORDS / sizeof *WORDS;
    const char *label = WORDS[fm_random_below(&random, words)];
    const char *text = WORDS[fm_random_below(&random, words)];
    const face drawn = face_of(fm_random_below(&random, 30));
    switch (fm_random_below(&random, 12)) {
    case 0:
        return fm_gallery_remove(in, label);
    case 1:
        return fm_gallery_remove_source(in, label, text);
    case 2:
        return fm_gallery_rename(in, label, text);
    case 3:
        return fm_gallery_merge(in, label, text);
    case 4:
    case 5:
        return fm_gallery_set_metadata(in, label, *text == 'a' ? NULL : text);
    default:
        return fm_gallery_enroll_template(in, drawn.values, LENGTH, label, text);
    }
}

/* One change, or a transaction of several, which may be rolled back. Gives a digest of the
 * outcomes. */
static int change_several(fm_gallery_t *in, fm_random random)
{
    const size_t count = fm_random_below(&random, 5);
    if (count == 0)
        return change_at_random(in, random);
    int outcomes = 0;
    ASSERT_OK(fm_gallery_begin(in));
    for (size_t i = 0; i < count; i++)
        outcomes = 32 * outcomes + (int)change_at_random(in, (fm_random){fm_random_bits(&random)});
    outcomes += (int)fm_gallery_template_count(in) + (int)fm_gallery_person_count(in);
    ASSERT_OK(fm_random_below(&random, 4) ? fm_gallery_commit(in) : fm_gallery_rollback(in));
    return outcomes;
}

START_TEST(two_handles_follow_each_other_and_agree_with_a_file)
{
    fm_gallery_t *handles[] = {open_database(""), open_database("")};
    fm_random random = {3};
    for (size_t step = 0; step < 400; step++) {
        const fm_random seed = {fm_random_below(&random, SIZE_MAX)};
        fm_gallery_t *fresh = open_database("");
        const size_t who = fm_random_below(&random, 3);
        ck_assert_int_eq(change_several(who < 2 ? handles[who] : fresh, seed),
                         change_several(gallery, seed));
        fm_gallery_destroy(fresh);
        assert_alike(handles[step % 7 == 0], gallery, step % 30);
    }
    ASSERT_OK(fm_gallery_save(handles[0], "copy.fmg"));
    fm_gallery_t *file = NULL, *again = NULL;
    ASSERT_OK(fm_gallery_load("copy.fmg", NULL, &file));
    ASSERT_OK(fm_gallery_save(file, "copy.db"));
    ck_assert_int_eq(rename("copy.db", "renamed"), 0);
    ASSERT_OK(fm_gallery_load("renamed", NULL, &again));
    assert_alike(again, gallery, 1);
    fm_gallery_destroy(again);
    fm_gallery_destroy(file);
    fm_gallery_destroy(handles[0]);
    fm_gallery_destroy(handles[1]);
}
END_TEST

START_TEST(a_transaction_is_seen_whole_or_not_at_all)
{
    fm_gallery_t *writer = open_database(""), *other = open_database("gallery.lock_timeout=0.01");
    ASSERT_OK(fm_gallery_begin(writer));
    enroll_numbered(writer, 1);
    ASSERT_OK(fm_gallery_begin(writer));
    enroll_numbered(writer, 2);
    fm_matches_destroy(match(writer, 2, 1, FM_CLOSED_SET));
    ASSERT_OK(fm_gallery_rollback(writer));
    ASSERT_FAILS(fm_gallery_remove(writer, "2"), FM_ERROR_NOT_FOUND, "2");
    ck_assert(fm_gallery_person_count(writer) == 1 && fm_gallery_person_count(other) == 0);
    ASSERT_FAILS(fm_gallery_begin(other), FM_ERROR_CONFLICT, "locked");
    ASSERT_OK(fm_gallery_commit(writer));
    ASSERT_FAILS(fm_gallery_commit(writer), FM_ERROR_ARGUMENT, "no transaction");
    ASSERT_OK(fm_gallery_begin(writer));
    enroll_numbered(writer, 3);
    fm_gallery_destroy(writer);
    ck_assert_uint_eq(fm_gallery_person_count(other), 1);
    fm_gallery_destroy(other);
}
END_TEST

START_TEST(another_process_removes_and_recalibrates)
{
    fm_gallery_t *door = open_database("");
    enroll_numbered(door, 1);
    enroll_numbered(door, 2);
    fm_matches_t *before = match(door, 1, 1, FM_DEFAULT_RATE);
    fm_model_t *stricter = recalibrated(), *now = NULL;
    const pid_t child = fork();
    if (child == 0)
        _exit(fm_gallery_remove(door, "1") != FM_OK ||
              fm_gallery_force_model(door, stricter) != FM_OK);
    ck_assert_int_eq(exit_status_of(child), 0);
    fm_matches_t *after = match(door, 1, 1, FM_CLOSED_SET);
    ck_assert_str_eq(fm_matches_identity(before), "1");
    ck_assert_str_eq(fm_matches_identity(after), "2");
    ASSERT_OK(fm_gallery_model(door, &now));
    ck_assert_str_eq(fm_model_info(now, "finest_rate"), fm_model_info(stricter, "finest_rate"));
    ck_assert_int_eq(unlink(PATH), 0);
    ASSERT_FAILS(fm_gallery_remove(door, "2"), FM_ERROR_CONFLICT, "was deleted");
    fm_model_destroy(now);
    fm_model_destroy(stricter);
    fm_matches_destroy(before);
    fm_matches_destroy(after);
    fm_gallery_destroy(door);
}
END_TEST

static bool file_holds(const void *wanted, size_t length)
{
    void *bytes = NULL;
    size_t size = 0, at = 0;
    ASSERT_OK(fm_file_read(PATH, PTRDIFF_MAX, "", &bytes, &size));
    while (at + length <= size && memcmp((char *)bytes + at, wanted, length) != 0)
        at++;
    free(bytes);
    return at + length <= size;
}

START_TEST(a_removed_person_leaves_no_trace)
{
    fm_gallery_t *database = open_database("");
    const face secret = face_of(5000);
    enroll(database, 5000, "Wilhelmina", "passport.jpg");
    ASSERT_OK(fm_gallery_set_metadata(database, "Wilhelmina", "badge-4711"));
    ASSERT_OK(fm_gallery_begin(database));
    for (size_t number = 0; number < 1000; number++)
        enroll_numbered(database, number);
    ASSERT_OK(fm_gallery_commit(database));
    for (int held = 1; held >= 0; held--) {
        ck_assert_int_eq(file_holds("Wilhelmina", 10) + file_holds("passport", 8) +
                             file_holds("badge-4711", 10) + file_holds(secret.values, 16),
                         4 * held);
        ck_assert_int_eq(fm_gallery_remove(database, "Wilhelmina"),
                         held ? FM_OK : FM_ERROR_NOT_FOUND);
    }
    struct stat facts;
    ck_assert(access("people.db-journal", F_OK) != 0 && access("people.db-wal", F_OK) != 0);
    ck_assert(stat(PATH, &facts) == 0 && (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0);
    fm_gallery_destroy(database);
}
END_TEST

START_TEST(the_log_of_changes_is_bounded)
{
    fm_gallery_t *writer = open_database(""), *door = open_database("");
    for (size_t number = 0; number < 50; number++)
        enroll_numbered(writer, number);
    struct stat before, after;
    ck_assert_int_eq(stat(PATH, &before), 0);
    fm_matches_destroy(match(door, 1, 1, FM_CLOSED_SET));
    for (size_t round = 0; round < 200; round++) {
        ASSERT_OK(fm_gallery_begin(writer));
        for (size_t number = 0; number < 50; number++) {
            char label[LABEL_SIZE];
            snprintf(label, sizeof label, "%zu", number);
            ASSERT_OK(fm_gallery_remove(writer, label));
            enroll(writer, number + round, label, NULL);
        }
        ASSERT_OK(fm_gallery_commit(writer));
    }
    ck_assert(stat(PATH, &after) == 0 && after.st_size <= before.st_size + 8192);
    assert_alike(door, writer, 220);
    fm_gallery_destroy(writer);
    fm_gallery_destroy(door);
}
END_TEST

/* A writer's step 3n enrols its person 2n, step 3n + 1 enrols 2n + 1, and the next removes 2n. */
static void name_person(size_t writer, size_t step, char label[LABEL_SIZE])
{
    snprintf(label, LABEL_SIZE, "%zu-%zu", writer, step / 3 * 2 + step % 3 % 2);
}

static fm_status_t take_step(fm_gallery_t *database, size_t writer, size_t step)
{
    char label[LABEL_SIZE];
    name_person(writer, step, label);
    if (step % 3 == 2)
        return fm_gallery_remove(database, label);
    fm_status_t status = fm_gallery_begin(database);
    for (size_t photo = 0; status == FM_OK && photo < 2; photo++) {
        const face drawn = face_of(photo);
        status = fm_gallery_enroll_template(database, drawn.values, LENGTH, label, NULL);
    }
    return status == FM_OK ? fm_gallery_commit(database) : status;
}

static _Noreturn void write_until_killed(size_t writer, size_t step, int acknowledgements)
{
    fm_gallery_t *database = NULL;
    if (fm_gallery_open(PATH, NULL, NULL, &database) == FM_OK)
        while (take_step(database, writer, step++) == FM_OK && write(acknowledgements, "", 1) == 1)
            continue;
    _exit(1);
}

static size_t photos_of(const fm_gallery_t *database, size_t writer, size_t step)
{
    char label[LABEL_SIZE];
    name_person(writer, step, label);
    fm_roster_t *roster = NULL;
    fm_gallery_list(database, label, &roster);
    const size_t count = fm_roster_count(roster);
    fm_roster_destroy(roster);
    return count;
}

/* The step under way may have been done or not. Returns the writer's people. */
static size_t check_steps(const fm_gallery_t *database, size_t writer, size_t *done)
{
    *done += (photos_of(database, writer, *done) == 0) == (*done % 3 == 2);
    size_t people = 0, wrong = 0;
    for (size_t step = 0; step < *done; step++) {
        const bool stays = step % 3 == 1 || (step % 3 == 0 && step + 2 >= *done);
        wrong += photos_of(database, writer, step) != (stays ? 2 : 0);
        people += stays;
    }
    ck_assert_uint_eq(wrong, 0);
    return people;
}

START_TEST(kills_lose_no_acknowledged_change_and_leave_no_half)
{
    fm_gallery_destroy(open_database(""));
    fm_random random = {1};
    size_t done[WRITERS] = {0};
    for (int round = 0; round < KILLS / WRITERS; round++) {
        int pipes[WRITERS][2];
        pid_t children[WRITERS];
        for (size_t writer = 0; writer < WRITERS; writer++) {
            ck_assert_int_eq(pipe(pipes[writer]), 0);
            children[writer] = fork();
            if (children[writer] == 0)
                write_until_killed(writer, done[writer], pipes[writer][1]);
            close(pipes[writer][1]);
        }
        char byte = 0;
        done[round % WRITERS] += read(pipes[round % WRITERS][0], &byte, 1) == 1;
        for (size_t writer = 0; writer < WRITERS; writer++) {
            nanosleep(&(struct timespec){.tv_nsec = (long)fm_random_below(
                                             &random, LONGEST_LIFE_NANOSECONDS)},
                      NULL);
            ck_assert(kill(children[writer], SIGKILL) == 0 &&
                      exit_status_of(children[writer]) == -1);
            while (read(pipes[writer][0], &byte, 1) == 1)
                done[writer]++;
            close(pipes[writer][0]);
        }
        fm_gallery_t *database = NULL;
        ASSERT_OK(fm_gallery_load(PATH, NULL, &database));
        const size_t people =
            check_steps(database, 0, &done[0]) + check_steps(database, 1, &done[1]);
        ck_assert(fm_gallery_person_count(database) == people &&
                  fm_gallery_template_count(database) == 2 * people);
        fm_gallery_destroy(database);
    }
    ck_assert_uint_ge(FM_MIN(done[0], done[1]), KILLS / WRITERS / WRITERS);
}
END_TEST

void add_tests(TCase *tests)
{
    if (!run_with_databases())
        return;
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, two_handles_follow_each_other_and_agree_with_a_file);
    tcase_add_test(tests, a_transaction_is_seen_whole_or_not_at_all);
    tcase_add_test(tests, another_process_removes_and_recalibrates);
    tcase_add_test(tests, a_removed_person_leaves_no_trace);
    tcase_add_test(tests, the_log_of_changes_is_bounded);
    tcase_add_test(tests, kills_lose_no_acknowledged_change_and_leave_no_half);
}
