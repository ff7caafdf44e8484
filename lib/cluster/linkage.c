/*
 * 1. Faces that are almost equal are copies or a burst. They become one *shot*, which weighs as
 *    much as one face.
 * 2. The faces that the facts put into one group are joined.
 * 3. Groups are joined, the best link first, while the link is within the cut.
 * 4. Where a group has several faces of one photo, the most typical one stays.
 *
 * The cut is the score at a false-accept rate. Among N faces, a lone one has N chances to meet a
 * look-alike, so two lone faces are held to a rate of the order of 1 / N. A link between groups of
 * m and n shots is a mean over m n pairs, in which one lucky pair counts for little, so the rate
 * grows with m n, up to a limit. That limit falls where the library has room for a crowd of groups
 * as large as these, since each of them is another chance.
 *
 * The cut has the margin for strangers who share a camera (decision.h). Such strangers form tight
 * groups that lie apart, whereas the parts of one person *blend*: their faces are hardly farther
 * from each other's than from their own. Groups of good faces that blend get a looser cut.
 *
 * Pairs of neighbours wait in a heap, under their link as it was when last measured. The first is
 * measured again, and joins its groups if it is still the first. Groups that have grown may pass
 * where they failed, so this repeats. Where many near copies fill each other's lists, the graph
 * falls apart; so the groups then seek neighbours among each other.
 */
#include "cluster/linkage.h"

#include "cluster/neighbours.h"
#include "core/sort.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROUNDS = 4, MOST_PASSES = 6, REPORT_EVERY = 1 << 14, FEWEST_FACES = 100 };

/* docs/photo-libraries.md says what these were chosen on. */
static const double LONE_RATE = 0.005, GROWTH = 3, LOOSEST_RATE = 0.0005, CROWD = 500;
static const double BLENDING_RATE = 0.003, BLENDING_RATIO = 1.6, BLENDING_QUALITY = 0.8;

/*
 * Copies lie within this share of the strangers' median score. A model without a reference set may
 * have been trained on one camera, where all of a person's photos are that near.
 */
static const double COPY_SHARE = 0.1, COPY_SHARE_WITHOUT_REFERENCE = 0.02;

typedef struct {
    float link;
    uint32_t first, second;
} pair;

typedef struct {
    fm_forest forest;
    bool seeks_copies;
    double loosest; /* No pair beyond this can be joined. */

    uint32_t *members; /* the faces that take part, the new ones first */
    size_t member_count, new_count;
    fm_neighbours *neighbours; /* of the new ones */

    /* By face. */
    uint32_t *shots;   /* the root of its copies */
    uint32_t *refused; /* for a root: the latest group that it could not join, or itself */
    bool *has_grown;   /* for a root: since it last sought neighbours */

    pair *heap;
    size_t waiting, joins;
} linkage;

static uint32_t root_of(const linkage *all, uint32_t face)
{
    return fm_forest_root(&all->forest, face);
}

/* For a link that is a mean over so many pairs of shots. */
static double cut_for(const linkage *all, double pairs, bool blends)
{
    const fm_decider *decider = &all->forest.faces->decider;
    const double chances = (double)FM_MAX(all->member_count, FEWEST_FACES);
    const double rate = LONE_RATE * pow(1 + GROWTH * (pairs - 1), 2) / chances;
    const double crowding = fmax(chances / sqrt(pairs) / CROWD, 1);
    const fm_thresholds strict = fm_thresholds_at(decider, fmin(rate, LOOSEST_RATE / crowding));
    return blends ? fmax(strict.score,
                         fm_thresholds_at(decider, fmin(rate, BLENDING_RATE / crowding)).cautious)
                  : strict.cautious;
}

static bool blend_well(const fm_forest *forest, pair next)
{
    const fm_tree *a = &forest->trees[next.first], *b = &forest->trees[next.second];
    const double m = a->shots, n = b->shots;
    const double within = m + n > 2 ? 2 * (m * a->scatter + n * b->scatter) / (m + n - 2) : 0;
    const double between = fm_forest_distance(forest, next.first, next.second) +
                           fm_forest_shared_degradation(forest, next.first, next.second);
    return fminf(a->quality, b->quality) >= BLENDING_QUALITY && between <= BLENDING_RATIO * within;
}

/* The smaller group comes first. Degradation at most doubles the distance of two copies. */
static pair pair_of(const linkage *all, uint32_t first, uint32_t second)
{
    const fm_forest *forest = &all->forest;
    const bool swaps = forest->trees[second].size < forest->trees[first].size;
    double link = 0;
    if (all->seeks_copies) {
        link = fm_forest_distance(forest, first, second);
        link += link <= all->loosest
                    ? fmin(fm_forest_shared_degradation(forest, first, second), link)
                    : 0;
    } else {
        link = fm_forest_link(forest, first, second);
    }
    return (pair){(float)link, swaps ? second : first, swaps ? first : second};
}

static bool is_within_cut(const linkage *all, pair next)
{
    const fm_tree *a = &all->forest.trees[next.first], *b = &all->forest.trees[next.second];
    if (!(next.link <= all->loosest) || (a->id && b->id && a->id != b->id))
        return false;
    return all->seeks_copies ||
           next.link <= cut_for(all, (double)a->shots * b->shots, blend_well(&all->forest, next));
}

static void push(linkage *all, pair next)
{
    size_t place = all->waiting++;
    for (; place > 0 && all->heap[(place - 1) / 2].link > next.link; place = (place - 1) / 2)
        all->heap[place] = all->heap[(place - 1) / 2];
    all->heap[place] = next;
}

static pair pop(linkage *all)
{
    pair *heap = all->heap;
    const pair first = heap[0], last = heap[--all->waiting];
    size_t place = 0;
    for (size_t child = 1; child < all->waiting; place = child, child = 2 * place + 1) {
        child += child + 1 < all->waiting && heap[child + 1].link < heap[child].link;
        if (heap[child].link >= last.link)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

/* Whether a face of a group without an id has been rejected from the other group. */
static bool is_rejected(const linkage *all, uint32_t root, uint32_t other)
{
    const fm_tree *trees = all->forest.trees;
    const uint32_t count = !trees[root].id && trees[other].id ? trees[root].size : 0;
    for (uint32_t i = 0, face = root; i < count; i++, face = trees[face].next)
        for (const fm_rejection *next = all->forest.faces->standings[face].rejections; next;
             next = next->next)
            if (next->id == trees[other].id)
                return true;
    return false;
}

/* The copies of a photo count once. */
static bool meet_often(const linkage *all, uint32_t small, uint32_t large)
{
    const fm_tree *trees = all->forest.trees;
    const uint32_t *siblings = all->forest.faces->siblings;
    size_t photos = 0;
    for (uint32_t i = 0, face = small; i < trees[small].size; i++, face = trees[face].next) {
        uint32_t other = siblings[face];
        while (other != face && root_of(all, other) != large)
            other = siblings[other];
        photos += other != face && all->shots[face] == face;
    }
    return fm_meet_often(photos, trees[small].shots);
}

static void join_unless_refused(linkage *all, uint32_t small, uint32_t large)
{
    if (root_of(all, all->refused[small]) == large || is_rejected(all, small, large) ||
        is_rejected(all, large, small) || meet_often(all, small, large)) {
        all->refused[small] = large;
        return;
    }
    fm_forest_join(&all->forest, small, large);
    all->has_grown[large] = true;
    all->joins++;
}

static fm_status_t join_waiting(linkage *all, fm_progress progress)
{
    const double total = (double)all->waiting;
    for (size_t step = 0; all->waiting > 0; step++) {
        if (step % REPORT_EVERY == 0)
            FM_TRY(fm_progress_report(progress, 1 - (double)all->waiting / total));
        const pair old = pop(all);
        const uint32_t a = root_of(all, old.first), b = root_of(all, old.second);
        if (a == b)
            continue;
        const pair now = pair_of(all, a, b);
        if (!is_within_cut(all, now))
            continue;
        if (all->waiting > 0 && now.link > all->heap->link)
            push(all, now);
        else
            join_unless_refused(all, now.first, now.second);
    }
    return FM_OK;
}

static fm_status_t join_neighbours(linkage *all, const uint32_t *probes,
                                   const fm_neighbours *neighbours, size_t count,
                                   fm_progress progress)
{
    for (size_t pass = 0, earlier = SIZE_MAX; pass < MOST_PASSES && all->joins != earlier; pass++) {
        earlier = all->joins;
        for (size_t i = 0; i < count; i++) {
            for (size_t k = 0; k < neighbours[i].count; k++) {
                const uint32_t a = root_of(all, probes[i]), b = root_of(all, neighbours[i].rows[k]);
                const pair next = a == b ? (pair){INFINITY} : pair_of(all, a, b);
                if (next.link <= all->loosest)
                    push(all, next);
            }
        }
        FM_TRY(join_waiting(all, fm_progress_step(progress, pass, MOST_PASSES)));
    }
    return FM_OK;
}

static fm_status_t join_copies(linkage *all, fm_progress progress)
{
    all->seeks_copies = true;
    const fm_decider *decider = &all->forest.faces->decider;
    all->loosest = (decider->reference ? COPY_SHARE : COPY_SHARE_WITHOUT_REFERENCE) *
                   fm_calibration_quantile(decider->calibration, 0.5);
    FM_TRY(join_neighbours(all, all->members, all->neighbours, all->new_count, progress));
    for (uint32_t face = 0; face < all->forest.centroids.rows; face++) {
        all->shots[face] = root_of(all, face);
        all->forest.trees[face].shots = 1;
    }
    all->seeks_copies = false;
    all->loosest = cut_for(all, INFINITY, true);
    return FM_OK;
}

static fm_status_t join_by_id(linkage *all, fm_arena *scratch)
{
    fm_keyed *order = FM_NEW(scratch, fm_keyed, all->member_count);
    if (!order)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < all->member_count; i++)
        order[i] = (fm_keyed){all->forest.faces->standings[all->members[i]].id, all->members[i]};
    qsort(order, all->member_count, sizeof *order, fm_by_key);
    for (size_t i = 1; i < all->member_count; i++) {
        const uint32_t from = root_of(all, order[i].item), to = root_of(all, order[i - 1].item);
        if (order[i].key && order[i].key == order[i - 1].key && from != to) {
            fm_forest_join(&all->forest, from, to);
            all->has_grown[to] |= all->has_grown[from];
        }
    }
    return FM_OK;
}

static fm_status_t seek_among_groups(linkage *all, fm_progress progress, fm_arena *scratch)
{
    uint32_t *roots = FM_NEW(scratch, uint32_t, all->member_count);
    float *biases = FM_NEW(scratch, float, all->member_count);
    fm_neighbours *found = FM_NEW(scratch, fm_neighbours, all->member_count / 2);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_neighbour_search search = {all->forest.centroids,     roots, 0, 0, biases,
                                  all->forest.faces->threads};
    for (int is_probe = 1; is_probe >= 0; is_probe--) {
        search.probe_count = search.member_count;
        for (const uint32_t *face = all->members; face < all->members + all->member_count; face++) {
            const fm_tree *tree = &all->forest.trees[*face];
            if (tree->parent != *face || all->has_grown[*face] != is_probe)
                continue;
            biases[search.member_count] =
                tree->scatter + tree->normalizer.offset / tree->normalizer.slope / 2;
            roots[search.member_count++] = *face;
        }
    }
    for (size_t i = 0; i < search.probe_count; i++)
        all->has_grown[roots[i]] = false;
    if (search.probe_count == 0)
        return FM_OK;
    FM_TRY(fm_find_neighbours(&search, fm_progress_step(progress, 0, 2), found));
    return join_neighbours(all, roots, found, search.probe_count, fm_progress_step(progress, 1, 2));
}

static fm_status_t grow(linkage *all, fm_progress progress, fm_arena *scratch)
{
    const fm_collection *faces = all->forest.faces;
    const fm_neighbour_search search = {faces->templates, all->members, all->member_count,
                                        all->new_count,   NULL,         faces->threads};
    FM_TRY(fm_find_neighbours(&search, fm_progress_part(progress, 0, 0.5, NULL), all->neighbours));
    FM_TRY(join_copies(all, fm_progress_part(progress, 0.5, 0.55, NULL)));
    FM_TRY(join_by_id(all, scratch));
    FM_TRY(join_neighbours(all, all->members, all->neighbours, all->new_count,
                           fm_progress_part(progress, 0.55, 0.7, NULL)));
    fm_status_t status = FM_OK;
    for (size_t round = 0; status == FM_OK && round < MOST_ROUNDS; round++) {
        fm_arena own = {0};
        status = seek_among_groups(
            all, fm_progress_step(fm_progress_part(progress, 0.7, 1, NULL), round, MOST_ROUNDS),
            &own);
        fm_arena_free(&own);
    }
    return status;
}

/* Less is more typical. A face that the facts put into the group comes before any other. */
static double oddness(const linkage *all, uint32_t face, uint32_t root)
{
    const fm_collection *faces = all->forest.faces;
    const fm_measure measure = faces->decider.measure;
    return faces->standings[face].id
               ? -1
               : measure.between(measure.context, fm_row(faces->templates, face),
                                 fm_row(all->forest.centroids, root));
}

static bool yields_to_a_sibling(const linkage *all, uint32_t face)
{
    const fm_collection *faces = all->forest.faces;
    const uint32_t root = root_of(all, face);
    if (faces->standings[face].id)
        return false;
    for (uint32_t other = faces->siblings[face]; other != face; other = faces->siblings[other]) {
        const double lead =
            root_of(all, other) == root ? oddness(all, face, root) - oddness(all, other, root) : -1;
        if (lead > 0 || (lead == 0 && other < face))
            return true;
    }
    return false;
}

/* A group without an id needs two shots. Its number becomes that of a face that has stayed. */
static void harvest(const linkage *all, uint32_t root, uint32_t *roots)
{
    const fm_tree *trees = all->forest.trees;
    uint32_t first = UINT32_MAX;
    bool stands = trees[root].id != 0;
    for (uint32_t i = 0, face = root; i < trees[root].size; i++, face = trees[face].next) {
        if (yields_to_a_sibling(all, face))
            continue;
        first = first == UINT32_MAX ? face : first;
        stands |= all->shots[face] != all->shots[first];
        roots[face] = first;
    }
    for (uint32_t i = 0, face = root; !stands && i < trees[root].size; i++, face = trees[face].next)
        roots[face] = face;
}

static void list_members(linkage *all)
{
    const fm_collection *faces = all->forest.faces;
    for (int is_old = 0; is_old < 2; is_old++) {
        all->new_count = all->member_count;
        for (uint32_t face = 0; face < faces->templates.rows; face++)
            if (!faces->standings[face].is_ignored && faces->standings[face].is_old == is_old)
                all->members[all->member_count++] = face;
    }
}

static fm_status_t link_all(const fm_collection *faces, fm_progress progress, fm_arena *scratch,
                            uint32_t *roots)
{
    const size_t count = faces->templates.rows;
    linkage all = {.members = FM_NEW(scratch, uint32_t, count),
                   .neighbours = FM_NEW(scratch, fm_neighbours, count),
                   .shots = FM_NEW(scratch, uint32_t, count),
                   .refused = FM_NEW(scratch, uint32_t, count),
                   .has_grown = FM_NEW(scratch, bool, count),
                   .heap = FM_NEW_MATRIX(scratch, pair, count, FM_NEIGHBOURS)};
    FM_TRY(fm_forest_plant(faces, fm_progress_part(progress, 0, 0.1, NULL), scratch, &all.forest));
    list_members(&all);
    for (uint32_t face = 0; face < count; face++)
        roots[face] = all.refused[face] = all.shots[face] = face;
    FM_TRY(grow(&all, fm_progress_part(progress, 0.1, 1, NULL), scratch));
    for (uint32_t face = 0; face < count; face++)
        if (all.forest.trees[face].parent == face)
            harvest(&all, face, roots);
    return FM_OK;
}

fm_status_t fm_link_faces(const fm_collection *faces, fm_progress progress, uint32_t *roots)
{
    fm_arena scratch = {0};
    const fm_status_t status = link_all(faces, progress, &scratch, roots);
    fm_arena_free(&scratch);
    return status;
}
