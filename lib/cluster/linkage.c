/*
 * The mean squared distance between two groups is that of their centroids plus each one's scatter,
 * so a link costs one distance. Other measures take the same sum as an estimate. To it is added the
 * degradation that the centroids share (degradation.h), which keeps poor faces from joining groups.
 * The link is the score of that distance (reference.h), under each group's mean normaliser.
 *
 * Pairs of neighbours wait in a heap, under their link as it was when last measured. The first is
 * measured again, and joins its groups if it is still the first. Where many near copies fill each
 * other's lists, the graph falls apart; so the groups then seek neighbours among each other.
 */
#include "cluster/linkage.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 4, REPORT_EVERY = 1 << 14 };

typedef struct {
    uint32_t parent, size;
    uint32_t next;    /* The members form a ring. */
    uint32_t refused; /* the latest group found to share a photo with it, or itself */
    float scatter;
    fm_normalizer normalizer;   /* with the shift in its offset */
    fm_coordinates degradation; /* about the mean of all the faces */
} group;

typedef struct {
    float link;
    uint32_t first, second;
} pair;

typedef struct {
    const fm_collection *faces;
    double cut;
    group *groups; /* by face; only a root's describes a group */
    fm_matrix centroids;
    pair *heap;
    size_t waiting, joins;
} forest;

static uint32_t root_of(const forest *all, uint32_t face)
{
    group *groups = all->groups;
    while (groups[face].parent != face)
        face = groups[face].parent = groups[groups[face].parent].parent;
    return face;
}

static float apart(const forest *all, uint32_t first, uint32_t second)
{
    const fm_measure measure = all->faces->decider.measure;
    return measure.between(measure.context, fm_row(all->centroids, first),
                           fm_row(all->centroids, second));
}

static pair pair_of(const forest *all, uint32_t first, uint32_t second)
{
    const group *a = &all->groups[first], *b = &all->groups[second];
    const fm_degradation *model = all->faces->decider.degradation;
    const double shared =
        model ? fm_degradation_shared(&a->degradation, &b->degradation, model->usual) : 0;
    const double distance = apart(all, first, second) + (a->scatter + b->scatter) + shared;
    return (pair){(float)fm_score(a->normalizer, b->normalizer, distance), first, second};
}

static void push(forest *all, pair next)
{
    if (!(next.link <= all->cut))
        return;
    size_t place = all->waiting++;
    for (; place > 0 && all->heap[(place - 1) / 2].link > next.link; place = (place - 1) / 2)
        all->heap[place] = all->heap[(place - 1) / 2];
    all->heap[place] = next;
}

static pair pop(forest *all)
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

static bool share_a_photo(const forest *all, uint32_t small, uint32_t large)
{
    const uint32_t *siblings = all->faces->siblings;
    bool shared = root_of(all, all->groups[small].refused) == large;
    for (uint32_t left = all->groups[small].size, face = small; !shared && left > 0; left--) {
        for (uint32_t other = siblings[face]; !shared && other != face; other = siblings[other])
            shared = root_of(all, other) == large;
        face = all->groups[face].next;
    }
    if (shared)
        all->groups[small].refused = large;
    return shared;
}

static void blend(float *values, const float *others, size_t count, float share)
{
    for (size_t i = 0; i < count; i++)
        values[i] += share * (others[i] - values[i]);
}

static void join(forest *all, uint32_t small, uint32_t large)
{
    group *from = &all->groups[small], *to = &all->groups[large];
    const float share = (float)from->size / (float)(from->size + to->size);
    to->scatter += share * (from->scatter - to->scatter + (1 - share) * apart(all, small, large));
    blend(&to->normalizer.slope, &from->normalizer.slope, 1, share);
    blend(&to->normalizer.offset, &from->normalizer.offset, 1, share);
    blend(fm_row(all->centroids, large), fm_row(all->centroids, small), all->centroids.columns,
          share);
    blend(to->degradation.values, from->degradation.values, FM_MOST_DIRECTIONS, share);
    const uint32_t next = to->next;
    to->next = from->next;
    from->next = next;
    to->size += from->size;
    from->parent = large;
    all->joins++;
}

static fm_status_t join_all(forest *all, fm_progress progress)
{
    const double total = (double)all->waiting;
    for (size_t step = 0; all->waiting > 0; step++) {
        if (step % REPORT_EVERY == 0)
            FM_TRY(fm_progress_report(progress, 1 - (double)all->waiting / total));
        const pair old = pop(all);
        const uint32_t a = root_of(all, old.first), b = root_of(all, old.second);
        if (a == b)
            continue;
        const pair now =
            all->groups[a].size < all->groups[b].size ? pair_of(all, a, b) : pair_of(all, b, a);
        if (!(now.link <= all->cut) || (all->waiting > 0 && now.link > all->heap->link))
            push(all, now);
        else if (!share_a_photo(all, now.first, now.second))
            join(all, now.first, now.second);
    }
    return FM_OK;
}

static void offer_neighbours(forest *all, uint32_t root, const fm_neighbours *list)
{
    for (size_t k = 0; k < list->count; k++)
        push(all, pair_of(all, root, list->rows[k]));
}

/*
 * The neighbours of single faces are known already, so only groups of several faces are searched
 * for.
 */
static fm_status_t seek_among_groups(forest *all, fm_progress progress, fm_arena *scratch)
{
    const size_t count = all->centroids.rows;
    uint32_t *roots = FM_NEW(scratch, uint32_t, count);
    float *biases = FM_NEW(scratch, float, count);
    fm_neighbours *found = FM_NEW(scratch, fm_neighbours, count / 2);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_neighbour_search search = {all->centroids, roots, 0, 0, biases, all->faces->threads};
    for (int lone = 0; lone < 2; lone++) {
        search.probe_count = search.member_count;
        for (uint32_t face = 0; face < count; face++) {
            const group *next = &all->groups[face];
            if (next->parent != face || (next->size == 1) != lone)
                continue;
            biases[search.member_count] =
                next->scatter + next->normalizer.offset / next->normalizer.slope / 2;
            roots[search.member_count++] = face;
        }
    }
    FM_TRY(fm_find_neighbours(&search, progress, found));
    for (size_t i = 0; i < search.probe_count; i++)
        offer_neighbours(all, roots[i], &found[i]);
    return FM_OK;
}

static void plant(forest *all, const float *shifts)
{
    const fm_matrix templates = all->faces->templates;
    const fm_degradation *model = all->faces->decider.degradation;
    fm_coordinates mean = {{0}};
    for (uint32_t face = 0; face < templates.rows; face++) {
        group *own = &all->groups[face];
        *own = (group){face, 1, face, face, 0, all->faces->normalizers[face]};
        own->normalizer.offset += shifts[face];
        memcpy(fm_row(all->centroids, face), fm_row(templates, face),
               templates.columns * sizeof(float));
        if (model)
            own->degradation = fm_degradation_of(model, fm_row(templates, face));
        blend(mean.values, own->degradation.values, FM_MOST_DIRECTIONS, 1 / (float)(face + 1));
    }
    for (size_t face = 0; face < templates.rows; face++)
        for (size_t i = 0; i < FM_MOST_DIRECTIONS; i++)
            all->groups[face].degradation.values[i] -= mean.values[i];
}

static fm_status_t grow(forest *all, fm_progress progress)
{
    for (uint32_t face = 0; face < all->centroids.rows; face++)
        offer_neighbours(all, face, &all->faces->neighbours[face]);
    FM_TRY(join_all(all, fm_progress_step(progress, 0, MOST_ROUNDS)));
    for (size_t round = 1; round < MOST_ROUNDS && all->joins > 0; round++) {
        const fm_progress part = fm_progress_step(progress, round, MOST_ROUNDS);
        fm_arena scratch = {0};
        const fm_status_t status = seek_among_groups(all, fm_progress_step(part, 0, 2), &scratch);
        fm_arena_free(&scratch);
        FM_TRY(status);
        all->joins = 0;
        FM_TRY(join_all(all, fm_progress_step(part, 1, 2)));
    }
    return FM_OK;
}

fm_status_t fm_link_faces(const fm_collection *faces, fm_linkage linkage, fm_progress progress,
                          uint32_t *roots)
{
    const size_t count = faces->templates.rows;
    fm_arena scratch = {0};
    forest all = {faces, linkage.cut, FM_NEW(&scratch, group, count),
                  fm_matrix_new(&scratch, count, faces->templates.columns),
                  FM_NEW_MATRIX(&scratch, pair, count, FM_NEIGHBOURS)};
    fm_status_t status = FM_ERROR_MEMORY;
    if (!scratch.failed) {
        plant(&all, linkage.shifts);
        status = grow(&all, progress);
    }
    for (uint32_t face = 0; status == FM_OK && face < count; face++)
        roots[face] = root_of(&all, face);
    fm_arena_free(&scratch);
    return status;
}
