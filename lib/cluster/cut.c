/*
 * Shifts. Strangers in one camera are nearer than the calibration expects. A face's scores against
 * a cohort of the others are sorted, and its shift is their shortfall at some ranks, as in
 * decision.c. But the cohort also holds the face's own person. So there are two passes. The first
 * reads a far rank, which shows a stranger unless one person makes up most of the collection, and
 * forms cautious groups. The second leaves the face's own group out, and reads a near rank and the
 * middle one, beyond those that the rest of a split person might take.
 *
 * The cut. Of P pairs, the calibration expects P rate(d) strangers within d. The cut is the
 * greatest d at which those are at most a given share of the pairs found within d (Benjamini and
 * Hochberg). A link averages many pairs, so far fewer than that share end up in one group.
 */
#include "cluster/cut.h"

#include "core/hash.h"
#include "core/parallel.h"
#include "core/sort.h"

#include <facemetric/model.h>
#include <math.h>

enum { COHORT_SIZE = 512 };

/* docs/photo-libraries.md says what these were chosen on. */
static const double MOST_SHIFT = 0.45; /* of the strangers' median score */
static const double LOOSEST_RATE = 0.002, FINEST_RATE = 1e-6;

/* A network's margin already allows for a shared camera, so the shifts would count that twice. */
static const double LOOSEST_RATE_UNDER_MARGIN = 0.006;

typedef struct {
    double ranks[2];    /* as shares of the cohort */
    double own_share;   /* of the face's group in the cohort: no nearer rank is read */
    double false_share; /* for the cut */
} pass;

static const pass FIRST_PASS = {{0.75, 0.75}, 0, 0.02}, SECOND_PASS = {{0.03, 0.5}, 0.5, 0.3};

typedef struct {
    uint64_t hash;
    uint32_t face;
} ticket;

typedef struct {
    const fm_collection *faces;
    const ticket *cohort;
    size_t cohort_size;
    const pass *rule;
    const uint32_t *roots;
    float *shifts;
    float *links; /* FM_NEIGHBOURS for each face */
} survey;

static float score(const fm_collection *faces, size_t first, size_t second)
{
    const fm_measure measure = faces->decider.measure;
    return (float)fm_score(faces->normalizers[first], faces->normalizers[second],
                           measure.between(measure.context, fm_row(faces->templates, first),
                                           fm_row(faces->templates, second)));
}

static int by_hash(const void *first, const void *second)
{
    const ticket *a = first, *b = second;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash)
                              : (a->face > b->face) - (a->face < b->face);
}

/* Faces are chosen by their hashes, so that their order does not matter. */
static void draw_cohort(fm_matrix templates, ticket *tickets)
{
    for (uint32_t face = 0; face < templates.rows; face++)
        tickets[face] = (ticket){
            fm_hash_bytes(0, fm_row(templates, face), templates.columns * sizeof(float)), face};
    qsort(tickets, templates.rows, sizeof *tickets, by_hash);
}

static double shortfall(const survey *job, size_t face)
{
    float others[COHORT_SIZE];
    size_t count = 0;
    for (const ticket *next = job->cohort; next < job->cohort + job->cohort_size; next++)
        if (job->roots[next->face] != job->roots[face])
            others[count++] = score(job->faces, face, next->face);
    fm_sort_floats(others, count);
    const fm_calibration *calibration = job->faces->decider.calibration;
    const double nearest = job->rule->own_share * (double)(job->cohort_size - count);
    double most = 0;
    for (size_t i = 0; i < FM_COUNT_OF(job->rule->ranks); i++) {
        const size_t rank = (size_t)fmax(job->rule->ranks[i] * (double)count, nearest);
        const double share = ((double)rank + 0.625) / ((double)count + 0.25);
        if (rank < count)
            most = fmax(most, fm_calibration_quantile(calibration, share) - others[rank]);
    }
    return fmin(most, MOST_SHIFT * fm_calibration_quantile(calibration, 0.5));
}

/*
 * A shared camera changes a network's scores little. With few people, even a far rank may belong to
 * the face's own person.
 */
static fm_status_t measure_shift(void *context, size_t face, size_t worker)
{
    (void)worker;
    const survey *job = context;
    job->shifts[face] =
        job->faces->by_network && job->rule == &FIRST_PASS ? 0 : (float)shortfall(job, face);
    return FM_OK;
}

static bool lists(const fm_neighbours *list, size_t face)
{
    for (size_t k = 0; k < list->count; k++)
        if (list->rows[k] == face)
            return true;
    return false;
}

/* Each pair is measured once, and the other places are infinite. */
static fm_status_t measure_links(void *context, size_t face, size_t worker)
{
    (void)worker;
    const survey *job = context;
    const fm_neighbours *all = job->faces->neighbours;
    for (size_t k = 0; k < FM_NEIGHBOURS; k++) {
        const size_t other = all[face].rows[k];
        const bool counts = k < all[face].count && (face < other || !lists(&all[other], face));
        job->links[face * FM_NEIGHBOURS + k] =
            counts ? score(job->faces, face, other) + (job->shifts[face] + job->shifts[other]) / 2
                   : INFINITY;
    }
    return FM_OK;
}

static double choose_cut(const survey *job)
{
    const fm_calibration *calibration = job->faces->decider.calibration;
    const size_t count = job->faces->templates.rows;
    const double pairs = (double)count * (double)(count - 1) / 2;
    const bool has_margin = job->faces->by_network && job->faces->decider.margin > 0;
    const double loosest_rate = has_margin ? LOOSEST_RATE_UNDER_MARGIN : LOOSEST_RATE;
    const double loosest = fm_calibration_quantile(calibration, loosest_rate);
    size_t found = 0;
    for (size_t i = 0; i < count * FM_NEIGHBOURS; i++)
        if (job->links[i] <= loosest)
            job->links[found++] = job->links[i];
    fm_sort_floats(job->links, found);
    for (; found > 0; found--) {
        const double share = job->rule->false_share * (double)found / pairs;
        const double cut = fm_calibration_quantile(calibration, fmin(share, loosest_rate));
        if (job->links[found - 1] <= cut)
            return cut;
    }
    return fm_calibration_quantile(calibration, FINEST_RATE);
}

static fm_status_t run_pass(survey *job, const pass *rule, fm_progress progress, uint32_t *roots)
{
    const fm_collection *faces = job->faces;
    job->rule = rule;
    FM_TRY(fm_parallel_for(faces->templates.rows, faces->threads, measure_shift, job,
                           fm_progress_part(progress, 0, 0.3, NULL)));
    FM_TRY(fm_parallel_for(faces->templates.rows, faces->threads, measure_links, job,
                           fm_progress_part(progress, 0.3, 0.35, NULL)));
    return fm_link_faces(faces, (fm_linkage){job->shifts, choose_cut(job)},
                         fm_progress_part(progress, 0.35, 1, NULL), roots);
}

/* By pairs from the two halves of the cohort. */
static bool is_alike_but_apart(const survey *job)
{
    const double near = fm_calibration_quantile(job->faces->decider.calibration, LOOSEST_RATE);
    const size_t half = job->cohort_size / 2;
    size_t doubtful = 0;
    for (const ticket *next = job->cohort; next < job->cohort + half; next++)
        doubtful += job->roots[next->face] != job->roots[next[half].face] &&
                    score(job->faces, next->face, next[half].face) <= near;
    return 2 * doubtful > half;
}

static fm_status_t group(const fm_collection *faces, fm_progress progress, fm_arena *scratch,
                         uint32_t *roots, bool *alike)
{
    const size_t count = faces->templates.rows;
    ticket *tickets = FM_NEW(scratch, ticket, count);
    survey job = {faces,
                  tickets,
                  FM_MIN(count, COHORT_SIZE),
                  NULL,
                  roots,
                  FM_NEW(scratch, float, count),
                  FM_NEW_MATRIX(scratch, float, count, FM_NEIGHBOURS)};
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    draw_cohort(faces->templates, tickets);
    for (uint32_t face = 0; face < count; face++)
        roots[face] = face;
    FM_TRY(run_pass(&job, &FIRST_PASS, fm_progress_step(progress, 0, 2), roots));
    FM_TRY(run_pass(&job, &SECOND_PASS, fm_progress_step(progress, 1, 2), roots));
    *alike = is_alike_but_apart(&job);
    return FM_OK;
}

fm_status_t fm_group_faces(const fm_collection *faces, fm_progress progress, uint32_t *roots,
                           bool *alike)
{
    fm_arena scratch = {0};
    const fm_status_t status = group(faces, progress, &scratch, roots, alike);
    fm_arena_free(&scratch);
    return status;
}
