#include "support/support.h"

#include "train/join.h"

enum { SETS = 2, SIDE = 3, BLOCKS = SETS * SIDE * SIDE, LENGTH = 5 };

/* The group of each block, on two grids of 3 x 3 whose columns are their components. */
static const char *const EXPECTED[] = {
    [FM_JOIN_BLOCK] = "abcdefghijklmnopqr",      [FM_JOIN_ROW] = "aaabbbcccdddeeefff",
    [FM_JOIN_NEIGHBOURS] = "aabaabccdeefeefggh", [FM_JOIN_COMPONENT] = "abcabcabcdefdefdef",
    [FM_JOIN_SET] = "aaaaaaaaabbbbbbbbb",        [FM_JOIN_ALL] = "aaaaaaaaaaaaaaaaaa",
};

START_TEST(each_block_is_in_the_right_group)
{
    fm_block blocks[BLOCKS];
    for (size_t b = 0; b < BLOCKS; b++)
        blocks[b] = (fm_block){b * LENGTH,
                               LENGTH,
                               b / SIDE / SIDE,
                               .component = b % SIDE,
                               .row = b / SIDE % SIDE,
                               .column = b % SIDE};
    fm_arena arena = {0};
    const fm_block_groups groups =
        fm_join_blocks((fm_layout){blocks, BLOCKS, BLOCKS * LENGTH}, _i, &arena);

    char found[BLOCKS + 1] = "";
    for (size_t g = 0; g < groups.count; g++) {
        for (size_t s = groups.starts[g]; s < groups.starts[g + 1]; s++) {
            const fm_span span = groups.spans[s];
            for (size_t b = span.offset / LENGTH; b < (span.offset + span.length) / LENGTH; b++) {
                ck_assert_int_eq(found[b], 0);
                found[b] = (char)('a' + g);
            }
        }
    }
    ck_assert_str_eq(found, EXPECTED[_i]);
    fm_arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_block_is_in_the_right_group, 0, FM_COUNT_OF(EXPECTED));
}
