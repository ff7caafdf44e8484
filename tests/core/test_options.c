#include "support/support.h"

#include "core/options.h"

static const char *get(const fm_options_t *options, const char *key)
{
    const char *value = NULL;
    ASSERT_OK(fm_options_get(options, key, &value));
    return value;
}

START_TEST(the_latest_setting_that_covers_a_place_wins)
{
    fm_options_t *options = make_options(NULL, "reduce=pca branch.1.reduce=none set.2.reduce=lda");
    ck_assert_str_eq(get(options, "branch.0.set.0.reduce"), "pca");
    ck_assert_str_eq(get(options, "branch.1.set.0.reduce"), "none");
    ck_assert_str_eq(get(options, "branch.1.set.2.reduce"), "lda");
    ASSERT_OK(fm_options_set(options, "reduce", "none"));
    ck_assert_str_eq(get(options, "branch.1.set.2.reduce"), "none");
    fm_options_destroy(options);
}
END_TEST

static const struct {
    const char *key, *value, *words;
} REFUSED[] = {
    {"mirorr", "true", "did you mean 'mirror'"},
    {"whiten", "1", "did you mean 'reduce.whiten'"},
    {"mirror", "perhaps", "true or false"},
    {"reduce", "ica", "none|pca|lda"},
    {"seed", "1.5", "whole number"},
    {"seed", "-1", "0..4294967295"},
    {"seed", "", "whole number"},
    {"reduce.whiten", "0,5", "decimal point"},
    {"reduce.whiten", "nan", "a number in 0..1"},
    {"face.size", "80x80x80", "WIDTHxHEIGHT"},
    {"face.size", "0x80", "WIDTHxHEIGHT"},
    {"vector.blocks", "4,,4", "commas"},
    {"features", "a\nseed=1", "one line"},
    {"branch.0.seed", "1", "no prefix"},
    {"layer.0.reduce", "pca", "set.S."},
    {"branch.99999999999999999999.metric", "rbm", "0 to 63"},
    {"branch.x.metric", "rbm", "unknown option"},
};

START_TEST(a_bad_setting_is_refused_with_the_remedy)
{
    fm_options_t *options = make_options(NULL, "");
    ASSERT_FAILS(fm_options_set(options, REFUSED[_i].key, REFUSED[_i].value), FM_ERROR_ARGUMENT,
                 REFUSED[_i].words);
    fm_options_destroy(options);
}
END_TEST

START_TEST(an_unknown_preset_is_refused)
{
    fm_options_t *options = (fm_options_t *)&options;
    ASSERT_FAILS(fm_options_create("best", &options), FM_ERROR_ARGUMENT, "isa-paper");
    ck_assert_ptr_null(options);
}
END_TEST

START_TEST(every_default_is_in_its_own_range)
{
    fm_options_t *options = make_options(NULL, "");
    size_t row = 0;
    for (; fm_options_describe(row, FM_OPTION_NAME); row++) {
        ASSERT_OK(fm_options_set(options, fm_options_describe(row, FM_OPTION_NAME),
                                 fm_options_describe(row, FM_OPTION_DEFAULT)));
        ck_assert_uint_gt(strlen(fm_options_describe(row, FM_OPTION_HELP)), 10);
    }
    ck_assert_uint_eq(row, FM_KEY_COUNT);
    ck_assert_ptr_null(fm_options_describe(0, (fm_option_field_t)(FM_OPTION_CALLS + 1)));
    fm_options_destroy(options);
}
END_TEST

START_TEST(typed_values_are_read)
{
    fm_options_t *options = make_options(NULL, "face.size=64x48 vector.blocks=3,4,5 seed=1e3");
    const fm_size size = fm_option_size(options, FM_KEY_FACE_SIZE, FM_WHOLE_MODEL);
    ck_assert(size.width == 64 && size.height == 48);
    double lengths[2];
    ck_assert_uint_eq(fm_option_numbers(options, FM_KEY_VECTOR_BLOCKS, FM_WHOLE_MODEL, lengths, 2),
                      3);
    ck_assert(lengths[0] == 3 && lengths[1] == 4);
    ck_assert_uint_eq(fm_option_count(options, FM_KEY_SEED, FM_WHOLE_MODEL), 1000);
    fm_options_destroy(options);
}
END_TEST

START_TEST(resolved_options_state_defaults_and_read_back)
{
    fm_options_t *options = make_options("isa", "branch.1.reduce=none set.2.reduce=lda threads=3");
    fm_arena arena = {0};
    const char *lines = fm_options_record(options, &arena);
    ck_assert_ptr_nonnull(strstr(lines, "\nseed=0\n"));
    ck_assert_ptr_null(strstr(lines, "threads"));
    fm_options_t *parsed = NULL;
    ASSERT_OK(fm_options_parse(lines, &parsed));
    ck_assert_str_eq(fm_options_record(parsed, &arena), lines);
    ck_assert_str_eq(get(parsed, "branch.1.set.2.reduce"), "lda");
    fm_options_destroy(parsed);
    fm_options_destroy(options);
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_latest_setting_that_covers_a_place_wins);
    tcase_add_loop_test(tests, a_bad_setting_is_refused_with_the_remedy, 0, FM_COUNT_OF(REFUSED));
    tcase_add_test(tests, an_unknown_preset_is_refused);
    tcase_add_test(tests, every_default_is_in_its_own_range);
    tcase_add_test(tests, typed_values_are_read);
    tcase_add_test(tests, resolved_options_state_defaults_and_read_back);
}
