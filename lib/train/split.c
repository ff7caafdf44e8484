/*
 * Samples that a label or a same pair ties together form a cluster, which stays in one part. A
 * different pair is lost if its samples fall into two parts, so it joins their clusters as well,
 * as long as these stay small.
 */
#include "train/split.h"

/*
 * A pair of different people joins two clusters only if the result is at most this fraction of a
 * part.
 */
enum { CLUSTERS_IN_A_PART = 8 };

/* A thinned set keeps this many people, however many samples each has. */
enum { FEWEST_CLUSTERS = 100 };

typedef struct {
    size_t parent, size;
    bool supervised, has_same_pair;
} cluster;

fm_status_t fm_dataset_subset(const fm_dataset *data, const bool *keep, fm_arena *arena,
                              fm_dataset *subset)
{
    const void **rows = FM_NEW(arena, const void *, data->table.row_count);
    int32_t *people = FM_NEW(arena, int32_t, data->samples);
    int32_t *person_ranks = FM_NEW(arena, int32_t, data->person_count); /* from 1; 0 if absent */
    size_t *renumbered = FM_NEW(arena, size_t, data->samples);
    fm_pair *pairs = FM_NEW(arena, fm_pair, data->pair_count);
    const void **taught = FM_NEW(arena, const void *, data->taught.row_count);
    if (arena->failed)
        return FM_ERROR_MEMORY;

    fm_dataset kept = {
        .table = data->table, .views = data->views, .people = people, .pairs = pairs};
    kept.table.rows = rows;
    kept.table.row_count = 0;
    kept.taught = (fm_table){taught, 0, data->taught.columns};
    for (size_t sample = 0; sample < data->samples; sample++) {
        if (!keep[sample])
            continue;
        const int32_t person = data->people[sample];
        if (person != FM_NOBODY && person_ranks[person] == 0)
            person_ranks[person] = (int32_t)++kept.person_count;
        people[kept.samples] = person == FM_NOBODY ? FM_NOBODY : person_ranks[person] - 1;
        renumbered[sample] = kept.samples++;
        if (data->taught.row_count > 0)
            taught[kept.taught.row_count++] = data->taught.rows[sample];
        for (size_t view = 0; view < data->views; view++)
            rows[kept.table.row_count++] = data->table.rows[sample * data->views + view];
    }
    for (size_t p = 0; p < data->pair_count; p++) {
        const fm_pair pair = data->pairs[p];
        if (keep[pair.first] && keep[pair.second])
            pairs[kept.pair_count++] =
                (fm_pair){renumbered[pair.first], renumbered[pair.second], pair.same};
    }
    *subset = kept;
    return FM_OK;
}

static size_t root_of(cluster *clusters, size_t sample)
{
    while (clusters[sample].parent != sample)
        sample = clusters[sample].parent = clusters[clusters[sample].parent].parent;
    return sample;
}

static void join(cluster *clusters, fm_pair pair, size_t largest)
{
    const size_t root = root_of(clusters, pair.first);
    cluster *kept = &clusters[root], *joined = &clusters[root_of(clusters, pair.second)];
    kept->supervised = joined->supervised = true;
    if (kept == joined || kept->size + joined->size > largest)
        return;
    joined->parent = root;
    kept->size += joined->size;
    kept->has_same_pair |= joined->has_same_pair || pair.same;
}

/* One for each sample. A different pair makes none of more than `largest`. Check the arena. */
static cluster *find_clusters(const fm_dataset *data, size_t largest, fm_arena *arena)
{
    const fm_members people =
        fm_group_by_person(data->people, data->samples, data->person_count, arena);
    cluster *clusters = FM_NEW(arena, cluster, data->samples);
    if (arena->failed)
        return NULL;
    for (size_t sample = 0; sample < data->samples; sample++)
        clusters[sample] = (cluster){sample, 1};
    for (size_t sample = 0; sample < data->samples; sample++)
        if (data->people[sample] != FM_NOBODY)
            join(clusters,
                 (fm_pair){people.samples[people.starts[data->people[sample]]], sample, true},
                 SIZE_MAX);
    for (size_t p = 0; p < data->pair_count; p++)
        if (data->pairs[p].same)
            join(clusters, data->pairs[p], SIZE_MAX);
    for (size_t p = 0; p < data->pair_count; p++)
        if (!data->pairs[p].same)
            join(clusters, data->pairs[p], largest);
    return clusters;
}

fm_status_t fm_partition_people(const fm_dataset *data, size_t wanted, fm_random *random,
                                fm_arena *arena, fm_partition *partition)
{
    const size_t count = data->samples;
    cluster *clusters = find_clusters(data, count / wanted / CLUSTERS_IN_A_PART, arena);
    size_t *order = FM_NEW(arena, size_t, count);
    size_t *part_of = FM_NEW(arena, size_t, count);
    if (arena->failed)
        return FM_ERROR_MEMORY;

    size_t counted = 0;
    for (size_t sample = 0; sample < count; sample++)
        counted += clusters[sample].parent == sample &&
                   (clusters[sample].has_same_pair || data->taught.row_count > 0);
    const size_t parts = FM_CLAMP(counted / 2, 1, wanted);

    /* Clusters with and without same pairs are each spread evenly over the parts. */
    size_t assigned[2] = {0};
    fm_random_permutation(random, order, count);
    for (size_t i = 0; i < count; i++) {
        const cluster *next = &clusters[order[i]];
        if (next->parent == order[i])
            part_of[order[i]] = next->supervised ? assigned[next->has_same_pair]++ % parts : parts;
    }
    for (size_t sample = 0; sample < count; sample++)
        part_of[sample] = part_of[root_of(clusters, sample)];
    *partition = (fm_partition){part_of, parts};
    return FM_OK;
}

fm_status_t fm_dataset_thin(const fm_dataset *data, size_t about, fm_random *random,
                            fm_arena *arena, fm_dataset *thinned)
{
    const size_t count = data->samples;
    *thinned = *data;
    if (count <= about)
        return FM_OK;
    cluster *clusters = find_clusters(data, about / FEWEST_CLUSTERS, arena);
    size_t *order = FM_NEW(arena, size_t, count);
    bool *keep = FM_NEW(arena, bool, count);
    if (arena->failed)
        return FM_ERROR_MEMORY;

    /* Clusters that hold several samples of one person go first. */
    fm_random_permutation(random, order, count);
    size_t kept = 0, taken = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count && (kept < about || taken < FEWEST_CLUSTERS); i++) {
            const cluster *next = &clusters[order[i]];
            if (next->parent != order[i] || next->has_same_pair != (pass == 0))
                continue;
            keep[order[i]] = true;
            kept += next->size;
            taken++;
        }
    }
    for (size_t sample = 0; sample < count; sample++)
        keep[sample] = keep[root_of(clusters, sample)];
    return fm_dataset_subset(data, keep, arena, thinned);
}
