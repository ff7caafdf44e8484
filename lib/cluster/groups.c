/* The public calls that group faces, and their result. */
#include "cluster/cut.h"
#include "cluster/names.h"
#include "core/parallel.h"
#include "gallery/search/sweep.h"

#include <facemetric/groups.h>
#include <stdlib.h>

/* Sorts by `key`, and then by face. */
typedef struct {
    size_t key;
    uint32_t face;
} keyed_face;

struct fm_groups {
    fm_arena arena;
    size_t face_count, count;
    uint32_t *of_face;
    size_t *sizes;       /* by group, from 0 */
    const char **labels; /* likewise */
};

typedef struct {
    const fm_model_t *model;
    const fm_gallery_t *gallery; /* or NULL */
    fm_matrix templates;
    const size_t *photos;
    const fm_options_t *options;
    fm_listener listener;
} request;

static int by_key(const void *first, const void *second)
{
    const keyed_face *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->face > b->face) - (a->face < b->face);
}

static void ring_siblings(const size_t *photos, size_t count, keyed_face *order, uint32_t *siblings)
{
    for (uint32_t face = 0; face < count; face++)
        order[face] = (keyed_face){photos ? photos[face] : face, face};
    qsort(order, count, sizeof *order, by_key);
    for (size_t i = 0, first = 0; i < count; i++) {
        const bool last = i + 1 == count || order[i + 1].key != order[i].key;
        siblings[order[i].face] = order[last ? first : i + 1].face;
        first = last ? i + 1 : first;
    }
}

/*
 * Groups of equal size are ordered by their first faces. `numbers` is a workspace with an element
 * for each face.
 */
static fm_status_t number_groups(const uint32_t *roots, const char *const *labels,
                                 keyed_face *order, uint32_t *numbers, fm_groups_t *groups)
{
    const size_t count = groups->face_count;
    for (uint32_t face = 0; face < count; face++)
        order[face] = (keyed_face){count};
    for (uint32_t face = (uint32_t)count; face-- > 0;) {
        order[roots[face]] = (keyed_face){order[roots[face]].key - 1, face};
        numbers[face] = 0;
    }
    qsort(order, count, sizeof *order, by_key);
    groups->of_face = FM_NEW(&groups->arena, uint32_t, count);
    groups->sizes = FM_NEW(&groups->arena, size_t, count + 1);
    groups->labels = FM_NEW(&groups->arena, const char *, count + 1);
    if (groups->arena.failed)
        return FM_ERROR_MEMORY;
    for (const keyed_face *next = order; next < order + count && next->key < count; next++) {
        const uint32_t root = roots[next->face];
        if (count - next->key > 1 || labels[root]) {
            numbers[root] = (uint32_t)++groups->count;
            groups->labels[groups->count] = labels[root];
        }
    }
    for (size_t face = 0; face < count; face++) {
        groups->of_face[face] = numbers[roots[face]];
        groups->sizes[groups->of_face[face]]++;
    }
    return FM_OK;
}

static fm_status_t check_request(const request *asked)
{
    const fm_matrix templates = asked->templates;
    if (templates.rows > INT32_MAX || templates.columns > FM_SWEEP_LONGEST)
        return FM_FAIL(FM_ERROR_LIMIT, "at most %d templates of %d values can be grouped",
                       INT32_MAX, FM_SWEEP_LONGEST);
    if (!asked->model->decider.calibration)
        return FM_FAIL(FM_ERROR_CALIBRATION,
                       "the model is not calibrated, so it cannot tell which faces belong "
                       "together; calibrate it on people that it was not trained on");
    for (size_t face = 0; face < templates.rows; face++)
        FM_TRY(fm_pipeline_check_own(asked->model->pipeline, fm_row(templates, face),
                                     templates.columns));
    return FM_OK;
}

static fm_status_t normalize(void *context, size_t face, size_t worker)
{
    (void)worker;
    const fm_collection *faces = context;
    ((fm_normalizer *)faces->normalizers)[face] =
        fm_normalizer_of(faces->decider.reference, fm_row(faces->templates, face));
    return FM_OK;
}

static fm_status_t find_groups(request *asked, fm_arena *scratch, fm_groups_t *groups)
{
    FM_TRY(check_request(asked));
    const size_t count = groups->face_count = asked->templates.rows;
    keyed_face *order = FM_NEW(scratch, keyed_face, count);
    uint32_t *siblings = FM_NEW(scratch, uint32_t, count),
             *roots = FM_NEW(scratch, uint32_t, count);
    fm_neighbours *neighbours = FM_NEW(scratch, fm_neighbours, count);
    fm_normalizer *normalizers = FM_NEW(scratch, fm_normalizer, count);
    const char **labels = FM_NEW(scratch, const char *, count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_collection faces = {asked->templates,
                           siblings,
                           neighbours,
                           normalizers,
                           asked->model->decider,
                           fm_option_count(asked->options, FM_KEY_THREADS, FM_WHOLE_MODEL),
                           fm_pipeline_reads_network(asked->model->pipeline)};
    const fm_progress progress = {&asked->listener, "grouping", 0, 1};
    ring_siblings(asked->photos, count, order, siblings);
    for (uint32_t face = 0; face < count; face++)
        roots[face] = face;
    FM_TRY(fm_parallel_for(count, faces.threads, normalize, &faces,
                           fm_progress_part(progress, 0, 0.1, NULL)));
    FM_TRY(fm_find_neighbours(
        &(fm_neighbour_search){faces.templates, roots, count, count, NULL, faces.threads},
        fm_progress_part(progress, 0.1, 0.5, NULL), neighbours));
    bool alike = false;
    FM_TRY(fm_group_faces(&faces, fm_progress_part(progress, 0.5, 0.95, NULL), roots, &alike));
    if (alike)
        fm_warn("most of the faces look alike, as those of one person do, but also those of "
                "strangers in one light, so few were grouped; add photos of other people%s",
                faces.by_network ? "" : ", or use a network model");
    if (asked->gallery)
        FM_TRY(fm_name_groups(asked->gallery, &faces, fm_progress_part(progress, 0.95, 1, NULL),
                              &groups->arena, roots, labels));
    FM_TRY(number_groups(roots, labels, order, siblings, groups));
    return fm_progress_report(progress, 1);
}

static fm_status_t cluster(request asked, fm_groups_t **groups)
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

fm_status_t fm_model_cluster(const fm_model_t *model, const float *templates, size_t count,
                             size_t length, const size_t *photos, const fm_options_t *options,
                             fm_progress_fn progress, void *user, fm_groups_t **groups)
{
    FM_ENTER_MAKING(groups);
    FM_REQUIRE(model);
    const fm_matrix rows = fm_matrix_view((float *)templates, count, length);
    return cluster((request){model, NULL, rows, photos, options, {progress, user}}, groups);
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
    const fm_status_t status =
        cluster((request){model, gallery, rows, photos, options, {progress, user}}, groups);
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

size_t fm_groups_size(const fm_groups_t *groups, size_t group)
{
    return groups && group <= groups->count ? groups->sizes[group] : 0;
}

const char *fm_groups_label(const fm_groups_t *groups, size_t group)
{
    return groups && group <= groups->count ? groups->labels[group] : NULL;
}
