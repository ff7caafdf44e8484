#include "album/regroup.h"

#include "album/sightings.h"
#include "cluster/groups.h"

#include <stdlib.h>

/* The faces that take part, by rising id. There is room for one more, an example. */
typedef struct {
    fm_album_t *album;
    fm_arena arena;
    size_t count;
    int64_t *ids, *earlier_groups;
    size_t *photos;
    fm_matrix templates;
    fm_facts_t facts;
    fm_groups_t *groups;
} census;

enum { ID, PHOTO, GROUP, IS_NEW, TEMPLATE };

#define TAKING_PART "FROM faces WHERE state IN ('found', 'confirmed') AND template NOT NULL"

static fm_status_t read_face(void *context, const fm_sql_value *columns)
{
    census *all = context;
    const size_t face = all->count++;
    const int64_t group = columns[GROUP].number;
    if (all->count >= all->templates.rows || group < 0 ||
        columns[TEMPLATE].size != all->templates.columns * sizeof(float))
        return fm_album_fail_damaged(all->album, columns[ID].number);
    all->ids[face] = columns[ID].number;
    all->photos[face] = (size_t)columns[PHOTO].number;
    all->earlier_groups[face] = group;
    memcpy(fm_row(all->templates, face), columns[TEMPLATE].bytes, columns[TEMPLATE].size);
    const bool is_new = columns[IS_NEW].number != 0;
    if (is_new && !group)
        return FM_OK;
    return fm_facts_append(
        &all->facts,
        (fm_stated_fact){face, is_new ? FM_FACT_IS_IN : FM_FACT_WAS_IN, (uint64_t)group});
}

static int by_id(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

/* SIZE_MAX for a face that does not take part. */
static size_t place_of(const census *all, int64_t id)
{
    const int64_t *found = bsearch(&id, all->ids, all->count, sizeof id, by_id);
    return found ? (size_t)(found - all->ids) : SIZE_MAX;
}

static fm_status_t read_rejection(void *context, const fm_sql_value *columns)
{
    census *all = context;
    const fm_stated_fact fact = {place_of(all, columns[0].number), FM_FACT_NOT_IN,
                                 (uint64_t)columns[1].number};
    return fact.face == SIZE_MAX ? FM_OK : fm_facts_append(&all->facts, fact);
}

static fm_status_t take_census(census *all)
{
    fm_sql *sql = all->album->sql;
    int64_t count = 0, last_id = 0;
    FM_TRY(fm_sql_ask(sql, &(fm_query){"SELECT count(*) " TAKING_PART}, &count));
    FM_TRY(fm_sql_ask(sql, &(fm_query){"SELECT seq FROM sqlite_sequence WHERE name = 'people'"},
                      &last_id));
    const size_t room = (size_t)count + 1;
    all->ids = FM_NEW(&all->arena, int64_t, room);
    all->earlier_groups = FM_NEW(&all->arena, int64_t, room);
    all->photos = FM_NEW(&all->arena, size_t, room);
    all->templates = fm_matrix_new(&all->arena, room, all->album->model->pipeline->template_length);
    all->facts.last_id = (uint64_t)last_id;
    if (all->arena.failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_sql_run(
        sql, &(fm_query){"SELECT id, photo, person, is_new, template " TAKING_PART " ORDER BY id"},
        read_face, all));
    return fm_sql_run(sql, &(fm_query){"SELECT face, person FROM rejections"}, read_rejection, all);
}

static fm_status_t group(census *all, size_t count, const fm_options_t *options,
                         fm_progress progress)
{
    return fm_find_groups((fm_grouping){all->album->model, NULL,
                                        fm_matrix_rows(all->templates, 0, count), all->photos,
                                        &all->facts, options, progress},
                          &all->groups);
}

static void dismiss(census *all)
{
    fm_groups_destroy(all->groups);
    free(all->facts.items);
    fm_arena_free(&all->arena);
}

static fm_status_t regroup(census *all, const fm_options_t *options, fm_progress progress)
{
    FM_TRY(take_census(all));
    FM_TRY(group(all, all->count, options, progress));
    for (size_t face = 0; face < all->count; face++) {
        const uint64_t id = fm_groups_id(all->groups, fm_groups_of(all->groups, face));
        if (id == (uint64_t)all->earlier_groups[face])
            continue;
        if (id)
            FM_TRY(FM_ALBUM_RUN(all->album, "INSERT OR IGNORE INTO people (id) VALUES (?)",
                                {fm_sql_id(id)}));
        FM_TRY(FM_ALBUM_RUN(all->album, "UPDATE faces SET person = ? WHERE id = ?",
                            {fm_sql_id(id), fm_sql_number(all->ids[face])}));
    }
    return FM_ALBUM_RUN(all->album, "UPDATE faces SET is_new = 0 WHERE is_new");
}

fm_status_t fm_album_regroup(fm_album_t *album, const fm_options_t *options, fm_progress progress)
{
    int64_t has_new = 0;
    FM_TRY(
        fm_sql_ask(album->sql, &(fm_query){"SELECT 1 FROM faces WHERE is_new LIMIT 1"}, &has_new));
    census all = {album};
    const fm_status_t status = has_new ? regroup(&all, options, progress) : FM_OK;
    dismiss(&all);
    return status;
}

static bool is_with_example(const void *context, int64_t face)
{
    const census *all = context;
    const size_t wanted = fm_groups_of(all->groups, all->count);
    return wanted && fm_groups_of(all->groups, place_of(all, face)) == wanted;
}

static fm_status_t match(census *all, const fm_image_t *example, const fm_faces_t *faces,
                         const fm_options_t *options)
{
    FM_TRY(fm_album_begin(all->album, false));
    FM_TRY(fm_album_end(all->album, take_census(all)));
    FM_TRY(fm_pipeline_embed_face(all->album->model->pipeline, example, faces, 0,
                                  fm_row(all->templates, all->count)));
    return group(all, all->count + 1, options, FM_NO_PROGRESS);
}

fm_status_t fm_album_match(fm_album_t *album, const fm_image_t *example,
                           const fm_options_t *options, fm_sightings_t **sightings)
{
    FM_ENTER_MAKING(sightings);
    FM_REQUIRE(album);
    FM_REQUIRE(example);
    census all = {album};
    fm_faces_t *faces = NULL;
    fm_status_t status =
        fm_pipeline_find(album->model->pipeline, example, FM_FACE_LARGEST, options, &faces);
    if (status == FM_OK)
        status = match(&all, example, faces, options);
    if (status == FM_OK)
        status = fm_sightings_read(album, (fm_face_filter){0, is_with_example, &all}, sightings);
    free(faces);
    dismiss(&all);
    return status;
}
