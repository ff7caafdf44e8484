/*
 * The mean squared distance between two groups is that of their centroids plus each one's scatter,
 * so a link costs one distance. Other measures take the same sum as an estimate. The degradation
 * that the centroids share (degradation.h) keeps poor faces from joining groups.
 */
#include "cluster/forest.h"

#include "core/parallel.h"

#include <string.h>

static void blend(float *values, const float *others, size_t count, float share)
{
    for (size_t i = 0; i < count; i++)
        values[i] += share * (others[i] - values[i]);
}

static fm_status_t plant_face(void *context, size_t face, size_t worker)
{
    (void)worker;
    const fm_forest *forest = context;
    const fm_collection *faces = forest->faces;
    const float *values = fm_row(faces->templates, face);
    fm_tree *tree = &forest->trees[face];
    *tree = (fm_tree){(uint32_t)face, 1, 1, (uint32_t)face, faces->standings[face].id};
    if (faces->standings[face].is_ignored)
        return FM_OK;
    memcpy(fm_row(forest->centroids, face), values, faces->templates.columns * sizeof *values);
    tree->normalizer = fm_normalizer_of(faces->decider.reference, values);
    const fm_degradation *model = faces->decider.degradation;
    tree->quality = model ? (float)fm_degradation_quality(model, values) : 1;
    if (model)
        tree->degradation = fm_degradation_of(model, values);
    return FM_OK;
}

fm_status_t fm_forest_plant(const fm_collection *faces, fm_progress progress, fm_arena *arena,
                            fm_forest *forest)
{
    const size_t count = faces->templates.rows;
    *forest = (fm_forest){faces, FM_NEW(arena, fm_tree, count),
                          fm_matrix_new(arena, count, faces->templates.columns)};
    if (arena->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_parallel_for(count, faces->threads, plant_face, forest, progress));
    fm_coordinates mean = {{0}};
    for (size_t face = 0, taken = 0; face < count; face++)
        if (!faces->standings[face].is_ignored)
            blend(mean.values, forest->trees[face].degradation.values, FM_MOST_DIRECTIONS,
                  1 / (float)++taken);
    for (size_t face = 0; face < count; face++)
        for (size_t i = 0; i < FM_MOST_DIRECTIONS; i++)
            forest->trees[face].degradation.values[i] -= mean.values[i];
    return FM_OK;
}

uint32_t fm_forest_root(const fm_forest *forest, uint32_t face)
{
    fm_tree *trees = forest->trees;
    while (trees[face].parent != face)
        face = trees[face].parent = trees[trees[face].parent].parent;
    return face;
}

static float apart(const fm_forest *forest, uint32_t first, uint32_t second)
{
    const fm_measure measure = forest->faces->decider.measure;
    return measure.between(measure.context, fm_row(forest->centroids, first),
                           fm_row(forest->centroids, second));
}

double fm_forest_distance(const fm_forest *forest, uint32_t first, uint32_t second)
{
    return apart(forest, first, second) +
           (forest->trees[first].scatter + forest->trees[second].scatter);
}

double fm_forest_shared_degradation(const fm_forest *forest, uint32_t first, uint32_t second)
{
    const fm_degradation *model = forest->faces->decider.degradation;
    return model ? fm_degradation_shared(&forest->trees[first].degradation,
                                         &forest->trees[second].degradation, model->usual)
                 : 0;
}

double fm_forest_link(const fm_forest *forest, uint32_t first, uint32_t second)
{
    return fm_score(forest->trees[first].normalizer, forest->trees[second].normalizer,
                    fm_forest_distance(forest, first, second) +
                        fm_forest_shared_degradation(forest, first, second));
}

void fm_forest_join(const fm_forest *forest, uint32_t from, uint32_t to)
{
    fm_tree *part = &forest->trees[from], *whole = &forest->trees[to];
    const float share = (float)part->shots / (float)(part->shots + whole->shots);
    whole->scatter +=
        share * (part->scatter - whole->scatter + (1 - share) * apart(forest, from, to));
    blend(&whole->quality, &part->quality, 1, share);
    blend(&whole->normalizer.slope, &part->normalizer.slope, 1, share);
    blend(&whole->normalizer.offset, &part->normalizer.offset, 1, share);
    blend(fm_row(forest->centroids, to), fm_row(forest->centroids, from), forest->centroids.columns,
          share);
    blend(whole->degradation.values, part->degradation.values, FM_MOST_DIRECTIONS, share);
    const uint32_t next = whole->next;
    whole->next = part->next;
    part->next = next;
    whole->size += part->size;
    whole->shots += part->shots;
    whole->id = FM_MAX(whole->id, part->id);
    part->parent = to;
}
