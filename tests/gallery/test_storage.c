/* What a stored gallery does, whether it is a file or a database. */
#include "fixture.h"

#include "core/container.h"
#include "core/file.h"
#include "support/children.h"

#include <stdlib.h>
#include <unistd.h>

#define COMPOSED "Jos\xC3\xA9"
#define DECOMPOSED "Jose\xCC\x81"

static const char OTHER[] = "other-" STORED;

static void store(fm_gallery_t *changed)
{
    ASSERT_OK(fm_gallery_save(changed, STORED));
}

static fm_gallery_t *load(const char *path)
{
    fm_gallery_t *loaded = NULL;
    ASSERT_OK(fm_gallery_load(path, NULL, &loaded));
    return loaded;
}

static void assert_stored(const char *labels)
{
    fm_gallery_t *loaded = load(STORED);
    ck_assert_str_eq(labels_of(loaded), labels);
    fm_gallery_destroy(loaded);
}

static void assert_named(const fm_gallery_t *in, size_t number, const char *label)
{
    fm_matches_t *matches = match(in, number, 1, FM_DEFAULT_RATE);
    ck_assert_pstr_eq(fm_matches_identity(matches), label);
    fm_matches_destroy(matches);
}

static fm_status_t remove_as_administrator(const char *label)
{
    fm_gallery_t *opened = NULL;
    fm_status_t status = fm_gallery_open(STORED, NULL, NULL, &opened);
    if (status == FM_OK)
        status = fm_gallery_remove(opened, label);
    if (status == FM_OK)
        status = fm_gallery_save(opened, STORED);
    fm_gallery_destroy(opened);
    return status;
}

static void save_new(const char *path, size_t number, const char *label)
{
    fm_gallery_t *made = NULL;
    ASSERT_OK(fm_gallery_create(model, NULL, &made));
    enroll(made, number, label, NULL);
    ASSERT_OK(fm_gallery_force_save(made, path));
    fm_gallery_destroy(made);
}

/* As `cp` does it: into the same file, without a lock. */
static void copy_in_place(const char *from, const char *to)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_file_read(from, PTRDIFF_MAX, "", &bytes, &size));
    FILE *file = fopen(to, "wb");
    ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    free(bytes);
}

START_TEST(no_save_replaces_what_it_has_not_seen)
{
    enroll(gallery, 1, "Ada", NULL);
    store(gallery);
    ASSERT_OK(fm_model_save(model, "model.db"));
    ASSERT_OK(fm_model_save(model, "model.db"));
    ASSERT_OK(fm_save_bytes("P5 1 1 255 x", 12, "photo.pgm", 0));
    fm_gallery_t *empty = NULL;
    ASSERT_OK(fm_gallery_create(model, NULL, &empty));
    static const char *const PATHS[] = {STORED, "photo.pgm", "model.db"};
    for (size_t i = 0; i < FM_COUNT_OF(PATHS); i++) {
        ASSERT_FAILS(fm_gallery_save(empty, PATHS[i]), FM_ERROR_CONFLICT, "was not replaced");
        if (!fm_path_is_model(PATHS[i]))
            ASSERT_FAILS(fm_model_save(model, PATHS[i]), FM_ERROR_CONFLICT, "is not a model");
    }
    assert_stored("Ada ");
    ck_assert(fm_path_is_gallery(STORED) && fm_path_is_model("model.db") &&
              !fm_path_is_gallery("photo.pgm") && !fm_path_is_model("photo.pgm"));

    ASSERT_OK(fm_gallery_force_save(empty, STORED));
    ck_assert_str_eq(labels_of(gallery), "");
    ASSERT_OK(fm_model_force_save(model, "photo.pgm"));
    ck_assert(fm_path_is_model("photo.pgm"));
    fm_gallery_destroy(empty);
}
END_TEST

/* The pause lets the file's time settle, after which a handle trusts it. */
START_TEST(a_file_that_is_copied_over_is_seen_at_the_next_call)
{
    ck_assert_int_eq(unlink(STORED), 0);
    save_new(STORED, 1, "Ada");
    save_new(OTHER, 2, "Bob");
    usleep(_i * 50000);
    assert_named(gallery, 1, "Ada");
    copy_in_place(OTHER, STORED);
    assert_named(gallery, 1, NULL);
    enroll(gallery, 3, "Cy", NULL);
    store(gallery);
    assert_named(gallery, 2, "Bob");
    assert_stored("Bob Cy ");
}
END_TEST

START_TEST(a_link_is_followed_anew)
{
    save_new(OTHER, 2, "Bob");
    ck_assert_int_eq(symlink(STORED, "link"), 0);
    fm_gallery_t *door = load("link");
    ck_assert(unlink("link") == 0 && symlink(OTHER, "link") == 0 && chdir("/") == 0);
    assert_named(door, 2, "Bob");
    fm_gallery_destroy(door);
}
END_TEST

START_TEST(a_replacement_of_another_model_names_nobody)
{
    fm_model_t *other = make_plain_model(KIND, 10, "normalize=true");
    fm_gallery_t *made = NULL;
    ASSERT_OK(fm_gallery_create(other, NULL, &made));
    ASSERT_OK(fm_gallery_force_save(made, STORED));
    fm_roster_t *roster = NULL;
    for (int call = 0; call < 2; call++)
        ASSERT_FAILS(fm_gallery_list(gallery, NULL, &roster), FM_ERROR_CONFLICT, "another model");
    fm_gallery_destroy(made);
    fm_model_destroy(other);
}
END_TEST

/* With _i, the door has changes of its own, to the leaver and to others. */
START_TEST(a_removed_person_is_not_named_by_the_next_search)
{
    enroll(gallery, 1, "Leaver", NULL);
    enroll(gallery, 2, "Stayer", NULL);
    enroll(gallery, 3, "Barred", NULL);
    store(gallery);
    if (_i) {
        enroll(gallery, 4, "Leaver", NULL);
        enroll(gallery, 5, "Guest", NULL);
        ASSERT_OK(fm_gallery_remove(gallery, "Barred"));
    }
    assert_named(gallery, 1, "Leaver");
    ASSERT_OK(remove_as_administrator("Leaver"));
    assert_named(gallery, 1, NULL);
    ck_assert_str_eq(labels_of(gallery), _i ? "Guest Stayer " : "Barred Stayer ");
}
END_TEST

/* The other handle sees the door's changes only if they are stored at once. */
START_TEST(unsaved_changes_bring_no_leaver_back)
{
    enroll(gallery, 1, "Ann", NULL);
    enroll(gallery, 2, "Bob", NULL);
    store(gallery);
    ASSERT_OK(fm_gallery_rename(gallery, "Ann", "Anna"));
    ASSERT_OK(fm_gallery_remove(gallery, "Bob"));
    fm_gallery_t *other = load(STORED);
    ck_assert(fm_gallery_remove(other, "Ann") == FM_OK ||
              fm_gallery_remove(other, "Anna") == FM_OK);
    fm_gallery_set_metadata(other, "Bob", "edited");
    store(other);
    ck_assert_str_eq(labels_of(gallery), "");
    fm_gallery_destroy(other);
}
END_TEST

START_TEST(a_forked_child_follows_and_changes_the_gallery)
{
    enroll(gallery, 1, "Leaver", NULL);
    store(gallery);
    int go[2];
    ck_assert_int_eq(pipe(go), 0);
    const pid_t child = fork();
    if (child == 0) {
        const face newcomer = face_of(2);
        _exit(read(go[0], &(char){0}, 1) != 1 || fm_gallery_person_count(gallery) != 0 ||
              fm_gallery_enroll_template(gallery, newcomer.values, LENGTH, "New", NULL) != FM_OK ||
              fm_gallery_save(gallery, STORED) != FM_OK);
    }
    ASSERT_OK(remove_as_administrator("Leaver"));
    ck_assert(write(go[1], "", 1) == 1 && exit_status_of(child) == 0);
    ck_assert_str_eq(labels_of(gallery), "New ");
}
END_TEST

START_TEST(a_child_forked_in_a_transaction_is_refused_and_spoils_nothing)
{
    ASSERT_OK(fm_gallery_begin(gallery));
    enroll(gallery, 1, "Ada", NULL);
    const pid_t child = fork();
    if (child == 0) {
        const fm_status_t status = fm_gallery_remove(gallery, "Ada");
        fm_gallery_destroy(gallery);
        _exit(status);
    }
    ck_assert_int_eq(exit_status_of(child), FM_ERROR_CONFLICT);
    ASSERT_OK(fm_gallery_commit(gallery));
    store(gallery);
    assert_stored("Ada ");
}
END_TEST

static fm_blob bytes_of(const fm_gallery_t *of)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_gallery_save_memory(of, &bytes, &size));
    return (fm_blob){bytes, size};
}

static void assert_holds(const fm_gallery_t *in, fm_blob expected)
{
    const fm_blob now = bytes_of(in);
    ck_assert(now.size == expected.size && memcmp(now.bytes, expected.bytes, now.size) == 0);
    fm_free((void *)now.bytes);
}

/* With _i, the handle is fresh, so a database's has read nobody yet. */
START_TEST(a_rollback_undoes_every_kind_of_change)
{
    for (size_t number = 0; number < 200; number++)
        enroll(gallery, number, (char[]){(char)('a' + number % 8), 0}, number < 8 ? "old" : NULL);
    ASSERT_OK(fm_gallery_set_metadata(gallery, "c", "3"));
    store(gallery);
    const fm_blob before = bytes_of(gallery);
    fm_matches_t *earlier = match(gallery, 999, 1, FM_DEFAULT_RATE);
    if (_i) {
        fm_gallery_destroy(gallery);
        ASSERT_OK(fm_gallery_open(STORED, NULL, NULL, &gallery));
    }
    fm_model_t *coarse = recalibrated();
    ASSERT_OK(fm_gallery_begin(gallery));
    enroll(gallery, 500, "a", NULL);
    enroll(gallery, 501, "new", NULL);
    ASSERT_OK(fm_gallery_remove(gallery, "b"));
    ASSERT_OK(fm_gallery_rename(gallery, "c", "b"));
    ASSERT_OK(fm_gallery_merge(gallery, "d", "b"));
    ASSERT_OK(fm_gallery_remove_source(gallery, "e", "old"));
    ASSERT_OK(fm_gallery_set_metadata(gallery, "b", "4"));
    ASSERT_OK(fm_gallery_force_model(gallery, coarse));
    ck_assert(fm_gallery_person_count(gallery) == 7 && fm_gallery_template_count(gallery) == 176);
    fm_matches_destroy(match(gallery, 1, 1, FM_CLOSED_SET));
    store(gallery);
    ASSERT_OK(fm_gallery_rollback(gallery));
    ck_assert_uint_eq(people_in(STORED), 8);

    ck_assert(!fm_gallery_unsaved(gallery));
    assert_holds(gallery, before);
    fm_matches_t *later = match(gallery, 999, 1, FM_DEFAULT_RATE);
    ck_assert_double_eq(fm_matches_threshold(later), fm_matches_threshold(earlier));
    fm_matches_destroy(earlier);
    fm_matches_destroy(later);
    fm_model_destroy(coarse);
    fm_free((void *)before.bytes);
}
END_TEST

START_TEST(a_change_is_stored_or_else_its_loss_is_told)
{
    enroll(gallery, 1, "Ada", NULL);
    const bool unsaved = fm_gallery_unsaved(gallery);
    fm_gallery_destroy(gallery);
    gallery = NULL;
    ck_assert(warned("without its changes") == unsaved);
    assert_stored(unsaved ? "" : "Ada ");
}
END_TEST

/* Each step has a fresh handle, as each command has. */
static fm_gallery_t *reopened(void)
{
    store(gallery);
    fm_gallery_destroy(gallery);
    ASSERT_OK(fm_gallery_open(STORED, NULL, NULL, &gallery));
    return gallery;
}

START_TEST(the_spellings_of_a_name_are_one_person)
{
    static const char *const SPELLINGS[][2] = {{COMPOSED, DECOMPOSED},
                                               {DECOMPOSED, COMPOSED},
                                               {"O\xE2\x80\x99Hara", "O'Hara"},
                                               {"O'Hara", "O\xE2\x80\x99Hara\xC2\xA0"}};
    const char *first = SPELLINGS[_i][0], *second = SPELLINGS[_i][1];
    for (size_t number = 10; number < 20; number++)
        enroll_numbered(gallery, number);
    enroll(gallery, 1, first, NULL);
    enroll(reopened(), 2, second, NULL);
    assert_named(gallery, 2, first);
    ASSERT_FAILS(fm_gallery_rename(reopened(), "10", second), FM_ERROR_DUPLICATE, first);
    ASSERT_OK(fm_gallery_remove(reopened(), second));
    ck_assert_uint_eq(fm_gallery_template_count(reopened()), 10);
}
END_TEST

START_TEST(names_are_trimmed)
{
    enroll(gallery, 1, " Ada\t", NULL);
    enroll(gallery, 2, "Bo", NULL);
    const face drawn = face_of(3);
    ASSERT_FAILS(fm_gallery_rename(reopened(), "Bo", "Ada "), FM_ERROR_DUPLICATE, "'Ada'");
    ASSERT_FAILS(fm_gallery_rename(gallery, "Bo", " "), FM_ERROR_ARGUMENT, "white space");
    ASSERT_FAILS(fm_gallery_enroll_template(gallery, drawn.values, LENGTH, " ", NULL),
                 FM_ERROR_ARGUMENT, "white space");
    ASSERT_OK(fm_gallery_rename(gallery, "Bo ", " Cy "));
    ck_assert_str_eq(labels_of(reopened()), "Ada Cy ");
}
END_TEST

static void assert_metadata(const char *label, const char *text)
{
    fm_roster_t *roster = NULL;
    ASSERT_OK(fm_gallery_list(reopened(), label, &roster));
    ck_assert_pstr_eq(fm_roster_metadata(roster, 0), text);
    fm_roster_destroy(roster);
}

START_TEST(metadata_is_lost_only_by_force)
{
    enroll(gallery, 1, "John Smith", NULL);
    enroll(gallery, 2, "J. Smith", NULL);
    ASSERT_OK(fm_gallery_ensure_metadata(gallery, "John Smith", "17"));
    ASSERT_OK(fm_gallery_ensure_metadata(gallery, "John Smith", "17"));
    ASSERT_OK(fm_gallery_ensure_metadata(gallery, "John Smith", NULL));
    ASSERT_OK(fm_gallery_ensure_metadata(gallery, "J. Smith", "42"));
    ASSERT_FAILS(fm_gallery_ensure_metadata(reopened(), "John Smith", "42"), FM_ERROR_DUPLICATE,
                 "other metadata");
    ASSERT_FAILS(fm_gallery_merge(reopened(), "J. Smith", "John Smith"), FM_ERROR_CONFLICT,
                 "force");
    assert_metadata("J. Smith", "42");
    ASSERT_OK(fm_gallery_force_merge(gallery, "J. Smith", "John Smith"));
    assert_metadata("John Smith", "17");
    ck_assert_str_eq(labels_of(gallery), "John Smith John Smith ");
}
END_TEST

START_TEST(a_name_that_starts_like_a_uri_is_a_path)
{
    save_new("file:" STORED "?mode=ro", 1, "Ada");
    ck_assert_uint_eq(people_in("file:" STORED "?mode=ro"), 1);
    assert_stored("");
}
END_TEST

void add_tests(TCase *tests)
{
    if (!storage_is_available())
        return;
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, no_save_replaces_what_it_has_not_seen);
    tcase_add_loop_test(tests, a_file_that_is_copied_over_is_seen_at_the_next_call, 0, 2);
    tcase_add_test(tests, a_link_is_followed_anew);
    tcase_add_test(tests, a_replacement_of_another_model_names_nobody);
    tcase_add_loop_test(tests, a_removed_person_is_not_named_by_the_next_search, 0, 2);
    tcase_add_test(tests, unsaved_changes_bring_no_leaver_back);
    tcase_add_test(tests, a_forked_child_follows_and_changes_the_gallery);
    tcase_add_test(tests, a_child_forked_in_a_transaction_is_refused_and_spoils_nothing);
    tcase_add_loop_test(tests, a_rollback_undoes_every_kind_of_change, 0, 2);
    tcase_add_test(tests, a_change_is_stored_or_else_its_loss_is_told);
    if (run_with_unicode())
        tcase_add_loop_test(tests, the_spellings_of_a_name_are_one_person, 0, 4);
    tcase_add_test(tests, names_are_trimmed);
    tcase_add_test(tests, metadata_is_lost_only_by_force);
    tcase_add_test(tests, a_name_that_starts_like_a_uri_is_a_path);
}
