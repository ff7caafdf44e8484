/* Every kernel that this CPU runs gives the integers of the definition. */
#include "core/random.h"
#include "kernels/panel.h"
#include "support/support.h"

enum { ROWS = 23, LONGEST = 644 };

static const size_t LENGTHS[] = {4, 8, 60, 64, 128, 320, LONGEST};

static uint8_t codes[LONGEST / FM_PANEL_DEPTH][FM_PANEL_PROBES][FM_PANEL_DEPTH];
static int8_t packed[ROWS * LONGEST];

/* The first rows and probes have only extreme values, which would overflow a careless sum. */
static int draw(fm_random *random, size_t index, int most)
{
    return index < 2 ? (index ? most : -most)
                     : (int)fm_random_below(random, 2 * (size_t)most + 1) - most;
}

static int32_t product(size_t row, size_t probe, size_t length)
{
    int32_t sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += packed[row * length + i] *
               (codes[i / FM_PANEL_DEPTH][probe][i % FM_PANEL_DEPTH] - FM_PANEL_OFFSET);
    return sum;
}

static void fill(size_t length, fm_panel *panel, fm_panel_row *rows)
{
    fm_random random = {length};
    for (size_t probe = 0; probe < FM_PANEL_PROBES; probe++) {
        for (size_t i = 0; i < length; i++)
            codes[i / FM_PANEL_DEPTH][probe][i % FM_PANEL_DEPTH] =
                (uint8_t)(draw(&random, probe, FM_PANEL_LEVELS) + FM_PANEL_OFFSET);
        panel->steps[probe] = 1e-6F;
        panel->squared_norms[probe] = 1;
    }
    for (size_t row = 0; row < ROWS; row++) {
        rows[row] = (fm_panel_row){1e-6F, 1, row % 5 == 3 ? 0 : 2};
        for (size_t i = 0; i < length; i++) {
            packed[row * length + i] = (int8_t)draw(&random, row, INT8_MAX);
            rows[row].excess += FM_PANEL_OFFSET * packed[row * length + i];
        }
    }
}

START_TEST(kernels_give_exact_products_for_the_rows_within_reach)
{
    const size_t length = LENGTHS[_i];
    fm_panel panel = {&codes[0][0][0]};
    fm_panel_row rows[ROWS];
    fill(length, &panel, rows);
    for (size_t rank = 0; fm_panel_kernel_at(rank); rank++) {
        fm_panel_result results[ROWS] = {0};
        fm_panel_kernel_at(rank)(&panel, packed, rows, ROWS, length, results);
        for (size_t row = 0; row < ROWS; row++) {
            ck_assert_msg(!results[row].near == (rows[row].reach == 0), "kernel %zu, row %zu", rank,
                          row);
            int wrong = 0;
            for (size_t probe = 0; results[row].near && probe < FM_PANEL_PROBES; probe++)
                wrong +=
                    results[row].products[probe] != product(row, probe, length) ||
                    results[row].is_near[probe] !=
                        fm_panel_is_near(&panel, probe, rows[row], product(row, probe, length));
            ck_assert_msg(wrong == 0, "kernel %zu, row %zu", rank, row);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, kernels_give_exact_products_for_the_rows_within_reach, 0,
                        sizeof LENGTHS / sizeof *LENGTHS);
}
