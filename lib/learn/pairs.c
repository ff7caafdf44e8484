#include "learn/pairs.h"

#include <stdlib.h>

fm_pair_kinds fm_pairs_present(const fm_dataset *data)
{
    size_t labelled = 0;
    for (size_t sample = 0; sample < data->samples; sample++)
        labelled += data->people[sample] != FM_NOBODY;
    fm_pair_kinds kinds = {labelled > data->person_count, data->person_count > 1};
    for (const fm_pair *pair = data->pairs; pair && pair < data->pairs + data->pair_count; pair++) {
        kinds.same |= pair->same && pair->first != pair->second;
        kinds.different |= !pair->same;
    }
    return kinds;
}

static size_t group_size(fm_members groups, size_t person)
{
    return groups.starts[person + 1] - groups.starts[person];
}

static size_t draw_member(fm_members groups, size_t person, fm_random *random)
{
    return groups
        .samples[groups.starts[person] + fm_random_below(random, group_size(groups, person))];
}

/* One of `count` things other than `taken`. */
static size_t draw_other(size_t taken, size_t count, fm_random *random)
{
    return (taken + 1 + fm_random_below(random, count - 1)) % count;
}

static void draw_same(fm_members groups, size_t people, size_t wanted, fm_random *random,
                      fm_pair_list *list)
{
    if (groups.starts[people] == people)
        return;
    const size_t end = list->count + wanted;
    for (size_t person = fm_random_below(random, people); list->count < end;
         person = (person + 1) % people) {
        const size_t size = group_size(groups, person);
        if (size < 2)
            continue;
        const size_t *members = groups.samples + groups.starts[person];
        const size_t first = fm_random_below(random, size);
        list->pairs[list->count++] =
            (fm_pair){members[first], members[draw_other(first, size, random)], true};
    }
}

static void draw_different(fm_members groups, size_t people, size_t wanted, fm_random *random,
                           fm_pair_list *list)
{
    for (size_t i = 0; people > 1 && i < wanted; i++) {
        const size_t person = fm_random_below(random, people);
        const size_t first = draw_member(groups, person, random);
        const size_t second = draw_member(groups, draw_other(person, people, random), random);
        list->pairs[list->count++] = (fm_pair){first, second, false};
    }
}

fm_pair_list fm_pairs_draw(const fm_dataset *data, size_t most, fm_random *random, fm_arena *arena)
{
    const fm_members groups =
        fm_group_by_person(data->people, data->samples, data->person_count, arena);
    const size_t listed = FM_MIN(data->pair_count, most);
    size_t *order = FM_NEW(arena, size_t, data->pair_count);
    fm_pair_list list = {FM_NEW(arena, fm_pair, listed + most), 0};
    if (arena->failed)
        return (fm_pair_list){0};
    fm_random_permutation(random, order, data->pair_count);
    for (size_t i = 0; i < listed; i++)
        list.pairs[list.count++] = data->pairs[order[i]];
    draw_same(groups, data->person_count, most / 2, random, &list);
    draw_different(groups, data->person_count, most / 2, random, &list);
    return list;
}

typedef struct {
    float distance;
    bool same;
} scored_pair;

static int by_distance(const void *a, const void *b)
{
    const float first = ((const scored_pair *)a)->distance;
    const float second = ((const scored_pair *)b)->distance;
    return (first > second) - (first < second);
}

fm_status_t fm_pairs_auc(fm_pair_list list, const float *distances, double *auc)
{
    scored_pair *sorted = fm_alloc(list.count, sizeof *sorted);
    if (!sorted)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < list.count; i++)
        sorted[i] = (scored_pair){distances[i], list.pairs[i].same};
    qsort(sorted, list.count, sizeof *sorted, by_distance);

    double same = 0, different = 0, ordered = 0;
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        double tied[2] = {0};
        for (; end < list.count && by_distance(&sorted[first], &sorted[end]) == 0; end++)
            tied[sorted[end].same]++;
        ordered += tied[false] * (same + tied[true] / 2);
        same += tied[true];
        different += tied[false];
    }
    free(sorted);
    *auc = same * different > 0 ? ordered / (same * different) : 0.5;
    return FM_OK;
}
