/*
 * The exact search of a Euclidean model reads a quarter of the bytes. A probe q and a row x of n
 * values have quantised forms q' and x', each within e = FM_QUANTIZE_ERROR x its step x sqrt(n).
 * By the triangle inequality,
 *
 *     |q - x| >= |q' - x'| - e(q) - e(x),     |q' - x'|^2 = |q'|^2 + |x'|^2 - 2 q' . x'
 *
 * and q' . x' is a product of integers. A row is measured exactly only if that lower bound does not
 * rule it out of the ranking so far. Rounding is allowed for on both sides, so the result is that
 * of measuring every row, ties included.
 */
#include "gallery/search/search.h"

#include "kernels/scan.h"

#include <float.h>
#include <math.h>

/* With fewer probes, most of a sweep's work would go to the empty places of its panel. */
enum { BLOCK_ROWS = 256, FEWEST_TO_SWEEP = 12 };

/* After a failure the values mean nothing, and the ranking's status tells of it. */
static const float *template_at(const fm_contents *contents, size_t row, fm_ranking *ranking)
{
    const float *values = ranking->fetched;
    if (ranking->status == FM_OK)
        ranking->status = fm_contents_template(contents, row, ranking->fetched, &values);
    return values;
}

static void measure_row(const fm_contents *contents, const float *probe, size_t row,
                        fm_ranking *ranking)
{
    const float *values = template_at(contents, row, ranking);
    if (ranking->status == FM_OK)
        fm_ranking_offer(ranking, fm_contents_entry(contents, row),
                         fm_pipeline_distance(contents->model->pipeline, probe, values));
}

static void scan_floats(const fm_contents *contents, const float *probe, fm_ranking *ranking)
{
    for (size_t row = 0; row < contents->count; row++)
        measure_row(contents, probe, row, ranking);
}

/* The greatest true |q - x| whose square, summed in floats, can come out within the bound. */
static double radius_of(float bound, size_t length)
{
    const double roundings = (double)length + 2;
    return sqrt((bound + roundings * FLT_MIN) * exp(roundings * FLT_EPSILON));
}

/* A probe in 16 bits. */
typedef struct {
    int16_t *codes;
    fm_scale scale;
    double error_per_step;
    double radius; /* that of its ranking, or more */
} query;

static fm_status_t make_query(const fm_contents *contents, const float *probe, fm_arena *arena,
                              query *made)
{
    int16_t *codes = FM_NEW(arena, int16_t, contents->forms[FM_FORM_CODES].row_size);
    if (!codes)
        return FM_ERROR_MEMORY;
    *made = (query){codes, fm_quantize_query(probe, contents->length, codes),
                    FM_QUANTIZE_ERROR * sqrt((double)contents->length), INFINITY};
    return FM_OK;
}

static bool may_be_within(const query *asked, fm_scale row, int32_t product)
{
    const double norms = (double)asked->scale.squared_norm + row.squared_norm;
    const double coarse = norms * (1 - FLT_EPSILON) - 2.0 * asked->scale.step * row.step * product;
    const double reach =
        asked->radius + asked->error_per_step * ((double)asked->scale.step + row.step);
    return coarse <= reach * reach || norms == INFINITY;
}

/* Of at most BLOCK_ROWS rows, measures those that the bound does not rule out. */
static void scan_codes(const fm_contents *contents, const float *probe, query *asked, fm_span rows,
                       fm_ranking *ranking)
{
    int32_t products[BLOCK_ROWS];
    fm_scan()->products(fm_contents_row(contents, FM_FORM_CODES, rows.offset), rows.length,
                        contents->forms[FM_FORM_CODES].row_size, asked->codes, products);
    const fm_scale *scales = fm_contents_row(contents, FM_FORM_SCALE, rows.offset);
    for (size_t i = 0; i < rows.length; i++) {
        if (!may_be_within(asked, scales[i], products[i]))
            continue;
        const float bound = ranking->bound;
        measure_row(contents, probe, rows.offset + i, ranking);
        if (ranking->bound != bound)
            asked->radius = radius_of(ranking->bound, contents->length);
    }
}

static void scan_bits(const fm_contents *contents, const uint64_t *code, fm_ranking *shortlist)
{
    const fm_scan_kernels *kernels = fm_scan();
    const size_t words = contents->forms[FM_FORM_BITS].row_size / sizeof *code;
    for (size_t row = 0; row < contents->count; row++) {
        const size_t most = isinf(shortlist->bound) ? SIZE_MAX : (size_t)shortlist->bound;
        row += kernels->find_near(fm_contents_row(contents, FM_FORM_BITS, row),
                                  contents->count - row, words, code, most);
        if (row == contents->count)
            break;
        const size_t bits = fm_hamming(fm_contents_row(contents, FM_FORM_BITS, row), code, words);
        fm_ranking_offer(shortlist, fm_contents_entry(contents, row), (float)bits);
    }
    fm_ranking_settle(shortlist);
}

static fm_status_t search_binary(const fm_contents *contents, const float *probe, size_t people,
                                 fm_arena *arena, fm_ranking *ranking)
{
    uint64_t *code = fm_arena_alloc(arena, 1, contents->forms[FM_FORM_BITS].row_size);
    fm_ranking shortlist = fm_ranking_new(people, arena);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    fm_pipeline_binary_code(contents->model->pipeline, probe, (uint8_t *)code);
    scan_bits(contents, code, &shortlist);
    for (size_t i = 0; i < shortlist.count; i++)
        for (const fm_entry *entry = shortlist.hits[i].entry->person->entries; entry;
             entry = entry->next)
            measure_row(contents, probe, entry->row, ranking);
    return FM_OK;
}

static fm_status_t search_exact(const fm_contents *contents, const float *probe, fm_arena *arena,
                                fm_ranking *ranking)
{
    if (!contents->quantized) {
        scan_floats(contents, probe, ranking);
        return FM_OK;
    }
    query asked;
    FM_TRY(make_query(contents, probe, arena, &asked));
    for (size_t first = 0; first < contents->count; first += BLOCK_ROWS)
        scan_codes(contents, probe, &asked,
                   (fm_span){first, FM_MIN(contents->count - first, BLOCK_ROWS)}, ranking);
    return FM_OK;
}

typedef struct {
    const fm_contents *contents;
    fm_matrix probes;
    fm_ranking *rankings;
    query *queries;
} batch;

/* The sweep's probes are coarse. The finer bound costs less than a template from memory. */
static double measure_pair(void *context, size_t probe, size_t row, float coarse)
{
    (void)coarse;
    const batch *all = context;
    scan_codes(all->contents, fm_row(all->probes, probe), &all->queries[probe], (fm_span){row, 1},
               &all->rankings[probe]);
    return all->queries[probe].radius;
}

static fm_status_t search_together(const fm_contents *contents, fm_matrix probes, fm_arena *arena,
                                   fm_ranking *rankings)
{
    query *queries = FM_NEW(arena, query, probes.rows);
    if (!queries)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < probes.rows; i++)
        FM_TRY(make_query(contents, fm_row(probes, i), arena, &queries[i]));
    const fm_sweep sweep = {fm_contents_row(contents, FM_FORM_CODES, 0),
                            fm_contents_row(contents, FM_FORM_SCALE, 0),
                            contents->count,
                            contents->forms[FM_FORM_CODES].row_size,
                            true,
                            measure_pair,
                            &(batch){contents, probes, rankings, queries}};
    return fm_sweep_run(&sweep, probes);
}

fm_status_t fm_search(const fm_contents *contents, fm_matrix probes, size_t top,
                      const fm_options_t *options, fm_arena *arena, fm_ranking *rankings)
{
    const size_t people = contents->people.count;
    float *fetched = FM_NEW(arena, float, contents->length);
    for (size_t i = 0; i < probes.rows; i++) {
        rankings[i] = fm_ranking_new(FM_CLAMP(people, 1, top), arena);
        rankings[i].fetched = fetched;
    }
    if (arena->failed)
        return FM_ERROR_MEMORY;
    size_t shortlist = people;
    if (fm_option_choice(options, FM_KEY_SEARCH_METHOD, FM_WHOLE_MODEL) == FM_SEARCH_BINARY)
        shortlist = FM_MAX(fm_option_count(options, FM_KEY_SEARCH_SHORTLIST, FM_WHOLE_MODEL), top);
    const bool together = shortlist >= people && contents->quantized &&
                          contents->count > BLOCK_ROWS && probes.rows >= FEWEST_TO_SWEEP &&
                          contents->length <= FM_SWEEP_LONGEST;
    if (together)
        FM_TRY(search_together(contents, probes, arena, rankings));
    for (size_t i = 0; i < probes.rows; i++) {
        const float *probe = fm_row(probes, i);
        if (!together)
            FM_TRY(shortlist < people
                       ? search_binary(contents, probe, shortlist, arena, &rankings[i])
                       : search_exact(contents, probe, arena, &rankings[i]));
        FM_TRY(rankings[i].status);
        fm_ranking_settle(&rankings[i]);
    }
    return FM_OK;
}

fm_status_t fm_trial_at(const fm_contents *contents, fm_ranking *ranking, size_t rank,
                        fm_trial *trial)
{
    const fm_hit hit = ranking->hits[rank];
    trial->candidate = template_at(contents, hit.entry->row, ranking);
    trial->distance = hit.distance + trial->scatter;
    return ranking->status;
}

fm_verdict_t fm_judge_nearest(const fm_contents *contents, fm_trial trial, const fm_person *nearest)
{
    const fm_cohort cohort = fm_contents_cohort(contents, nearest->label);
    return fm_decide_search(&contents->model->decider, trial, &cohort);
}
