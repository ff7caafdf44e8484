/* A damaged database is refused or read unchanged, and a bad row can be removed. */
#include "fixture.h"

#include "core/file.h"

#include <stdlib.h>

enum { PEOPLE = 60, PHOTOS = 3, COPIES = 5000, PARTS = 4 };

static const char PATH[] = "people.db";

typedef struct {
    uint8_t *bytes;
    size_t size;
} buffer;

static buffer stored_database(void)
{
    for (size_t number = 0; number < PEOPLE * PHOTOS; number++) {
        char label[32], source[32];
        snprintf(label, sizeof label, "person %zu", number / PHOTOS);
        snprintf(source, sizeof source, "photo-%zu.jpg", number);
        enroll(gallery, number, label, source);
        if (number % (2 * PHOTOS) == 0)
            ASSERT_OK(fm_gallery_set_metadata(gallery, label, source));
    }
    ASSERT_OK(fm_gallery_save(gallery, PATH));
    buffer file = {0};
    ASSERT_OK(fm_file_read(PATH, PTRDIFF_MAX, "", (void **)&file.bytes, &file.size));
    return file;
}

static void write_database(buffer contents)
{
    FILE *file = fopen(PATH, "wb");
    ck_assert(file && fwrite(contents.bytes, 1, contents.size, file) == contents.size &&
              fclose(file) == 0);
}

static buffer as_file(const fm_gallery_t *of)
{
    buffer file = {0};
    ASSERT_OK(fm_gallery_save_memory(of, (void **)&file.bytes, &file.size));
    return file;
}

/* One to three bits flip. Half of the flips go to the start of a page, where its structure is. */
START_TEST(damaged_copies_are_refused_or_read_unchanged)
{
    enum { PAGE = 4096, PAGE_START = 128 };
    const buffer original = stored_database(), expected = as_file(gallery);
    const buffer copy = {malloc(original.size), original.size};
    fm_random random = {(uint64_t)_i};
    size_t refused = 0;
    for (size_t trial = 0; trial < COPIES / PARTS; trial++) {
        memcpy(copy.bytes, original.bytes, copy.size);
        for (size_t flip = 0; flip <= trial % 3; flip++) {
            size_t at = fm_random_below(&random, copy.size);
            at = trial % 2 ? at : at / PAGE * PAGE + at % PAGE_START;
            copy.bytes[at] ^= (uint8_t)(1U << fm_random_below(&random, 8));
        }
        write_database(copy);
        fm_gallery_t *loaded = NULL;
        if (fm_gallery_load(PATH, NULL, &loaded) != FM_OK) {
            refused++;
            continue;
        }
        const buffer read = as_file(loaded);
        ck_assert_msg(read.size == expected.size &&
                          memcmp(read.bytes, expected.bytes, read.size) == 0,
                      "copy %zu was read with other contents", trial);
        fm_free(read.bytes);
        fm_gallery_destroy(loaded);
    }
    ck_assert(refused > COPIES / PARTS / 10 && refused < COPIES / PARTS);
    free(copy.bytes);
    free(original.bytes);
    fm_free(expected.bytes);
}
END_TEST

static uint8_t *find(buffer in, const void *wanted, size_t size)
{
    for (size_t at = 0; at + size <= in.size; at++)
        if (memcmp(in.bytes + at, wanted, size) == 0)
            return in.bytes + at;
    ck_abort_msg("the database does not hold these bytes");
    return NULL;
}

/* In a row, the person's id is the byte before the source. A person's metadata follows the label.
 */
static const struct {
    const char *near;
    int offset;
    const char *label, *source; /* as the error gives them. Without a source, the person must go. */
    size_t templates_left;
} DAMAGE[] = {
    {"photo-31.jpg", 30, "person 10", "photo-31.jpg", 179},
    {"photo-31.jpg", 0, "person 10", "qhoto-31.jpg", 179},
    {"photo-31.jpg", -1, "person 9", "photo-31.jpg", 179},
    {"person 10photo-30.jpg", 0, "qerson 10", NULL, 177},
    {"person 10photo-30.jpg", 9, "person 10", NULL, 177},
};

START_TEST(a_bad_row_is_named_and_can_be_removed)
{
    const buffer file = stored_database();
    find(file, DAMAGE[_i].near, strlen(DAMAGE[_i].near))[DAMAGE[_i].offset] ^= 1;
    write_database(file);
    free(file.bytes);
    const char *label = DAMAGE[_i].label, *source = DAMAGE[_i].source;
    fm_gallery_t *opened = NULL;
    ASSERT_FAILS(fm_gallery_load(PATH, NULL, &opened), FM_ERROR_FORMAT, label);
    ck_assert(!source || strstr(fm_last_error(), source));

    ASSERT_OK(fm_gallery_open(PATH, NULL, NULL, &opened));
    ASSERT_OK(fm_gallery_begin(opened));
    ASSERT_OK(fm_gallery_begin(opened));
    ASSERT_OK(fm_gallery_remove(opened, label));
    ASSERT_OK(fm_gallery_rollback(opened));
    ASSERT_OK(fm_gallery_set_metadata(opened, label, "This must not give the row a new checksum."));
    ASSERT_FAILS(fm_gallery_commit(opened), FM_ERROR_FORMAT, "bad template");
    fm_roster_t *roster = NULL;
    ASSERT_FAILS(fm_gallery_list(opened, NULL, &roster), FM_ERROR_FORMAT, label);
    ASSERT_OK(source ? fm_gallery_remove_source(opened, label, source)
                     : fm_gallery_remove(opened, label));
    ASSERT_OK(fm_gallery_list(opened, NULL, &roster));
    ck_assert_uint_eq(fm_roster_count(roster), DAMAGE[_i].templates_left);
    fm_roster_destroy(roster);
    fm_gallery_destroy(opened);
}
END_TEST

void add_tests(TCase *tests)
{
    if (!run_with_databases())
        return;
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, damaged_copies_are_refused_or_read_unchanged, 0, PARTS);
    tcase_add_loop_test(tests, a_bad_row_is_named_and_can_be_removed, 0, FM_COUNT_OF(DAMAGE));
}
