/* Thinning a large set out. */
#include "support/support.h"

#include "train/split.h"

enum { PEOPLE = 400, SHOTS = 5, NAMELESS = 1000, SAMPLES = PEOPLE * SHOTS + NAMELESS };

/* Tied by labels, or by a chain of same pairs. Each row's value is its person. */
static fm_dataset crowd(bool by_pairs, fm_arena *arena)
{
    const fm_matrix values = fm_matrix_new(arena, SAMPLES, 1);
    int32_t *people = FM_NEW(arena, int32_t, SAMPLES);
    fm_pair *pairs = FM_NEW(arena, fm_pair, SAMPLES);
    fm_dataset data = {fm_table_of(values, arena), SAMPLES, 1, people,
                       by_pairs ? 0 : PEOPLE,      pairs};
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        const int32_t person = sample < PEOPLE * SHOTS ? (int32_t)(sample / SHOTS) : FM_NOBODY;
        values.values[sample] = (float)person;
        people[sample] = by_pairs ? FM_NOBODY : person;
        if (by_pairs && person != FM_NOBODY && sample % SHOTS > 0)
            pairs[data.pair_count++] = (fm_pair){sample - 1, sample, true};
    }
    return data;
}

static const struct {
    size_t about, people, nameless;
} SIZES[] = {{100, 100, 0}, {1000, 200, 0}, {2500, PEOPLE, 500}, {SAMPLES, PEOPLE, NAMELESS}};

START_TEST(whole_people_are_kept_before_nameless_samples)
{
    fm_arena arena = {0};
    const fm_dataset data = crowd(_i % 2, &arena);
    fm_dataset thinned;
    ASSERT_OK(fm_dataset_thin(&data, SIZES[_i / 2].about, &(fm_random){1}, &arena, &thinned));
    size_t counts[1 + PEOPLE] = {0}, whole = 0;
    for (size_t sample = 0; sample < thinned.samples; sample++)
        counts[1 + (int)*(const float *)thinned.table.rows[sample]]++;
    for (size_t person = 0; person < PEOPLE; person++)
        whole += counts[1 + person] == SHOTS;
    ck_assert_uint_eq(whole, SIZES[_i / 2].people);
    ck_assert_uint_eq(counts[0], SIZES[_i / 2].nameless);
    ck_assert_uint_eq(thinned.samples, whole * SHOTS + counts[0]);
    ck_assert_uint_eq(thinned.pair_count, _i % 2 ? whole * (SHOTS - 1) : 0);
    fm_arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, whole_people_are_kept_before_nameless_samples, 0,
                        2 * FM_COUNT_OF(SIZES));
}
