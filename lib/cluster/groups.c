/* The public calls that group faces, and their result. */
#include "cluster/groups.h"

#include "cluster/names.h"
#include "core/sort.h"
#include "gallery/search/sweep.h"

#include <stdlib.h>

struct fm_groups {
    fm_arena arena;
    size_t face_count, count;
    uint32_t *of_face;
    size_t *sizes;       /* by group, from 0 */
    const char **labels; /* likewise */
    uint64_t *ids;       /* likewise */
};

static void ring_siblings(const size_t *photos, size_t count, fm_keyed *order, uint32_t *siblings)
{
    for (uint32_t face = 0; face < count; face++)
        order[face] = (fm_keyed){photos ? photos[face] : face, face};
    qsort(order, count, sizeof *order, fm_by_key);
    for (size_t i = 0, first = 0; i < count; i++) {
        const bool last = i + 1 == count || order[i + 1].key != order[i].key;
        siblings[order[i].item] = order[last ? first : i + 1].item;
        first = last ? i + 1 : first;
    }
}

/*
 * Groups of equal size are ordered by their first faces. `labels` and `ids` are by root, and
 * `numbers` is a workspace with an element for each face.
 */
static fm_status_t number_groups(const uint32_t *roots, const char *const *labels,
                                 const uint64_t *ids, uint64_t last_id, fm_keyed *order,
                                 uint32_t *numbers, fm_groups_t *groups)
{
    const size_t count = groups->face_count;
    for (uint32_t face = 0; face < count; face++)
        order[face] = (fm_keyed){count};
    for (uint32_t face = (uint32_t)count; face-- > 0;) {
        order[roots[face]] = (fm_keyed){order[roots[face]].key - 1, face};
        numbers[face] = 0;
    }
    qsort(order, count, sizeof *order, fm_by_key);
    groups->of_face = FM_NEW(&groups->arena, uint32_t, count);
    groups->sizes = FM_NEW(&groups->arena, size_t, count + 1);
    groups->labels = FM_NEW(&groups->arena, const char *, count + 1);
    groups->ids = FM_NEW(&groups->arena, uint64_t, count + 1);
    if (groups->arena.failed)
        return FM_ERROR_MEMORY;
    for (const fm_keyed *next = order; next < order + count && next->key < count; next++) {
        const uint32_t root = roots[next->item];
        if (count - next->key > 1 || labels[root] || ids[root]) {
            numbers[root] = (uint32_t)++groups->count;
            groups->labels[groups->count] = labels[root];
            groups->ids[groups->count] = ids[root] ? ids[root] : ++last_id;
        }
    }
    for (size_t face = 0; face < count; face++) {
        groups->of_face[face] = numbers[roots[face]];
        groups->sizes[groups->of_face[face]]++;
    }
    return FM_OK;
}

fm_status_t fm_check_can_group(const fm_model_t *model)
{
    if (!model->decider.calibration)
        return FM_FAIL(FM_ERROR_CALIBRATION,
                       "the model is not calibrated, so it cannot tell which faces belong "
                       "together; calibrate it on people that it was not trained on");
    return FM_OK;
}

static fm_status_t collect(const fm_grouping *asked, fm_arena *scratch, fm_collection *faces)
{
    const fm_matrix templates = asked->templates;
    if (templates.rows > INT32_MAX || templates.columns > FM_SWEEP_LONGEST)
        return FM_FAIL(FM_ERROR_LIMIT, "at most %d templates of %d values can be grouped",
                       INT32_MAX, FM_SWEEP_LONGEST);
    FM_TRY(fm_check_can_group(asked->model));
    *faces =
        (fm_collection){templates, .decider = asked->model->decider,
                        .threads = fm_option_count(asked->options, FM_KEY_THREADS, FM_WHOLE_MODEL)};
    FM_TRY(fm_facts_settle(asked->facts, templates.rows, scratch, &faces->standings));
    for (size_t face = 0; face < templates.rows; face++)
        if (!faces->standings[face].is_ignored)
            FM_TRY(fm_pipeline_check_own(asked->model->pipeline, fm_row(templates, face),
                                         templates.columns));
    return FM_OK;
}

static fm_status_t find_groups(const fm_grouping *asked, fm_arena *scratch, fm_groups_t *groups)
{
    fm_collection faces;
    FM_TRY(collect(asked, scratch, &faces));
    const size_t count = groups->face_count = asked->templates.rows;
    fm_keyed *order = FM_NEW(scratch, fm_keyed, count);
    uint32_t *siblings = FM_NEW(scratch, uint32_t, count),
             *roots = FM_NEW(scratch, uint32_t, count);
    const char **labels = FM_NEW(scratch, const char *, count);
    uint64_t *ids = FM_NEW(scratch, uint64_t, count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    ring_siblings(asked->photos, count, order, siblings);
    faces.siblings = siblings;
    FM_TRY(fm_link_faces(&faces, fm_progress_part(asked->progress, 0, 0.95, "grouping"), roots));
    if (asked->gallery)
        FM_TRY(fm_name_groups(asked->gallery, &faces,
                              fm_progress_part(asked->progress, 0.95, 1, NULL), &groups->arena,
                              roots, labels));
    for (size_t face = 0; face < count; face++)
        ids[roots[face]] = FM_MAX(ids[roots[face]], faces.standings[face].id);
    FM_TRY(number_groups(roots, labels, ids, asked->facts ? asked->facts->last_id : 0, order,
                         siblings, groups));
    return fm_progress_report(asked->progress, 1);
}

fm_status_t fm_find_groups(fm_grouping asked, fm_groups_t **groups)
{
    if (!asked.templates.values && asked.templates.rows > 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`templates` must not be NULL");
    fm_groups_t *made = fm_alloc(1, sizeof *made);
    fm_arena scratch = {0};
    const fm_status_t status = made ? find_groups(&asked, &scratch, made) : FM_ERROR_MEMORY;
    fm_arena_free(&scratch);
    if (status == FM_OK)
        *groups = made;
    else
        fm_groups_destroy(made);
    return status;
}

static fm_status_t cluster(fm_grouping asked, fm_listener listener, fm_groups_t **groups)
{
    asked.progress = (fm_progress){&listener, "grouping", 0, 1};
    return fm_find_groups(asked, groups);
}

fm_status_t fm_model_cluster(const fm_model_t *model, const float *templates, size_t count,
                             size_t length, const size_t *photos, const fm_options_t *options,
                             fm_progress_fn progress, void *user, fm_groups_t **groups)
{
    FM_ENTER_MAKING(groups);
    FM_REQUIRE(model);
    const fm_matrix rows = fm_matrix_view((float *)templates, count, length);
    return cluster((fm_grouping){model, NULL, rows, photos, NULL, options},
                   (fm_listener){progress, user}, groups);
}

fm_status_t fm_model_regroup(const fm_model_t *model, const float *templates, size_t count,
                             size_t length, const size_t *photos, const fm_facts_t *facts,
                             const fm_options_t *options, fm_progress_fn progress, void *user,
                             fm_groups_t **groups)
{
    FM_ENTER_MAKING(groups);
    FM_REQUIRE(model);
    FM_REQUIRE(facts);
    const fm_matrix rows = fm_matrix_view((float *)templates, count, length);
    return cluster((fm_grouping){model, NULL, rows, photos, facts, options},
                   (fm_listener){progress, user}, groups);
}

fm_status_t fm_gallery_cluster(const fm_gallery_t *gallery, const float *templates, size_t count,
                               size_t length, const size_t *photos, const fm_options_t *options,
                               fm_progress_fn progress, void *user, fm_groups_t **groups)
{
    FM_ENTER_MAKING(groups);
    FM_REQUIRE(gallery);
    fm_model_t *model = NULL;
    FM_TRY(fm_gallery_retain_model(gallery, &model));
    const fm_matrix rows = fm_matrix_view((float *)templates, count, length);
    const fm_status_t status = cluster((fm_grouping){model, gallery, rows, photos, NULL, options},
                                       (fm_listener){progress, user}, groups);
    fm_model_destroy(model);
    return status;
}

void fm_groups_destroy(fm_groups_t *groups)
{
    if (groups)
        fm_arena_free(&groups->arena);
    free(groups);
}

size_t fm_groups_count(const fm_groups_t *groups)
{
    return groups ? groups->count : 0;
}

size_t fm_groups_of(const fm_groups_t *groups, size_t face)
{
    return groups && face < groups->face_count ? groups->of_face[face] : 0;
}

uint64_t fm_groups_id(const fm_groups_t *groups, size_t group)
{
    return groups && group <= groups->count ? groups->ids[group] : 0;
}

size_t fm_groups_size(const fm_groups_t *groups, size_t group)
{
    return groups && group <= groups->count ? groups->sizes[group] : 0;
}

const char *fm_groups_label(const fm_groups_t *groups, size_t group)
{
    return groups && group <= groups->count ? groups->labels[group] : NULL;
}
