#include "album/sightings.h"

#include "batch/pictures.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint64_t id, group;
    const char *name, *path;
    bool is_confirmed;
    const fm_faces_t *faces;
} sighting;

struct fm_sightings {
    sighting *items;
    size_t count, capacity;
    fm_arena arena;
};

typedef struct {
    const fm_album_t *album;
    fm_face_filter filter;
    fm_sightings_t *list;
} reading;

enum { ID, GROUP, NAME, PATH, IS_CONFIRMED, WIDTH, HEIGHT, ORIENTATION, POINTS };

/* A photo without a path has been dropped. */
static const char QUERY[] =
    "SELECT faces.id, person, name, path, state = 'confirmed', width, height, orientation, points "
    "FROM faces JOIN photos ON photos.id = photo LEFT JOIN people ON people.id = person "
    "WHERE state IN ('found', 'confirmed') AND path NOT NULL AND (?1 IS NULL OR person = ?1) "
    "ORDER BY path, faces.id";

static bool is_side(fm_sql_value value)
{
    return value.number > 0 && value.number <= INT_MAX;
}

static fm_status_t read_row(void *context, const fm_sql_value *columns)
{
    const reading *job = context;
    fm_sightings_t *list = job->list;
    if (job->filter.wants && !job->filter.wants(job->filter.context, columns[ID].number))
        return FM_OK;
    fm_stored_points points;
    if (columns[POINTS].size != sizeof points || columns[PATH].type != FM_SQL_TEXT ||
        !is_side(columns[WIDTH]) || !is_side(columns[HEIGHT]))
        return fm_album_fail_damaged(job->album, columns[ID].number);
    memcpy(&points, columns[POINTS].bytes, sizeof points);
    sighting *grown = fm_grow(list->items, &list->capacity, list->count + 1, sizeof *grown);
    if (!grown)
        return FM_ERROR_MEMORY;
    list->items = grown;
    fm_faces_t *faces = fm_arena_alloc(&list->arena, 1, sizeof *faces + sizeof *faces->faces);
    if (!faces)
        return FM_ERROR_MEMORY;
    const fm_size size = {(int)columns[WIDTH].number, (int)columns[HEIGHT].number};
    *faces = (fm_faces_t){size, size,
                          .orientation = fm_orientation_of_tag((size_t)columns[ORIENTATION].number),
                          .count = 1};
    faces->faces[0] = (fm_detection){points.box, points.score, points.shape};
    grown[list->count++] = (sighting){(uint64_t)columns[ID].number,
                                      (uint64_t)columns[GROUP].number,
                                      columns[NAME].type == FM_SQL_TEXT
                                          ? fm_arena_string(&list->arena, columns[NAME].bytes)
                                          : NULL,
                                      fm_arena_string(&list->arena, columns[PATH].bytes),
                                      columns[IS_CONFIRMED].number != 0,
                                      faces};
    return list->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

fm_status_t fm_sightings_read(fm_album_t *album, fm_face_filter filter, fm_sightings_t **sightings)
{
    reading job = {album, filter, fm_alloc(1, sizeof **sightings)};
    const fm_status_t status =
        job.list
            ? fm_sql_run(album->sql, &(fm_query){QUERY, {fm_sql_id(filter.group)}}, read_row, &job)
            : FM_ERROR_MEMORY;
    if (status == FM_OK)
        *sightings = job.list;
    else
        fm_sightings_destroy(job.list);
    return status;
}

fm_status_t fm_album_list(fm_album_t *album, uint64_t group, fm_sightings_t **sightings)
{
    FM_ENTER_MAKING(sightings);
    FM_REQUIRE(album);
    if (group)
        FM_TRY(fm_album_require_group(album, group));
    return fm_sightings_read(album, (fm_face_filter){group}, sightings);
}

static fm_status_t add_path(void *photos, const fm_sql_value *columns)
{
    return columns->type == FM_SQL_TEXT ? fm_pictures_append(photos, columns->bytes, NULL) : FM_OK;
}

fm_status_t fm_album_unnamed_again(fm_album_t *album, fm_pictures_t **photos)
{
    FM_ENTER_MAKING(photos);
    FM_REQUIRE(album);
    const fm_query query = {
        "SELECT path FROM photos WHERE was_named AND id NOT IN (SELECT photo FROM faces "
        "JOIN people ON people.id = person WHERE name NOT NULL AND state IN ('found', "
        "'confirmed')) "
        "ORDER BY path"};
    fm_pictures_t *list = fm_alloc(1, sizeof *list);
    const fm_status_t status =
        list ? fm_sql_run(album->sql, &query, add_path, list) : FM_ERROR_MEMORY;
    if (status == FM_OK)
        *photos = list;
    else
        fm_pictures_destroy(list);
    return status;
}

void fm_sightings_destroy(fm_sightings_t *sightings)
{
    if (!sightings)
        return;
    fm_arena_free(&sightings->arena);
    free(sightings->items);
    free(sightings);
}

size_t fm_sightings_count(const fm_sightings_t *sightings)
{
    return sightings ? sightings->count : 0;
}

static sighting item_at(const fm_sightings_t *sightings, size_t index)
{
    return index < fm_sightings_count(sightings) ? sightings->items[index] : (sighting){0};
}

uint64_t fm_sightings_id(const fm_sightings_t *sightings, size_t index)
{
    return item_at(sightings, index).id;
}

uint64_t fm_sightings_group(const fm_sightings_t *sightings, size_t index)
{
    return item_at(sightings, index).group;
}

const char *fm_sightings_name(const fm_sightings_t *sightings, size_t index)
{
    return item_at(sightings, index).name;
}

int fm_sightings_confirmed(const fm_sightings_t *sightings, size_t index)
{
    return item_at(sightings, index).is_confirmed;
}

const char *fm_sightings_path(const fm_sightings_t *sightings, size_t index)
{
    return item_at(sightings, index).path;
}

const fm_faces_t *fm_sightings_faces(const fm_sightings_t *sightings, size_t index)
{
    return item_at(sightings, index).faces;
}

/* A region along one axis of a picture. */
typedef struct {
    double pixels, centre, length;
} extent;

static extent extent_of(double start, double length, double pixels)
{
    const double from = fmin(fmax(start / pixels, 0), 1),
                 to = fmin(fmax((start + length) / pixels, 0), 1);
    return (extent){pixels, (from + to) / 2, to - from};
}

fm_status_t fm_sightings_region(const fm_sightings_t *sightings, size_t index, double *region,
                                size_t capacity)
{
    fm_enter();
    FM_REQUIRE(sightings);
    FM_REQUIRE(region);
    const fm_faces_t *faces = item_at(sightings, index).faces;
    if (!faces)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no face %zu among %zu", index,
                       sightings->count);
    FM_TRY(fm_check_capacity(capacity, FM_REGION_VALUES));
    const fm_box box = faces->faces->box;
    const fm_orientation turn = faces->orientation;
    const extent upright[2] = {extent_of(box.x, box.width, faces->frame.width),
                               extent_of(box.y, box.height, faces->frame.height)};
    const extent x = upright[turn.transpose], y = upright[!turn.transpose];
    const double values[FM_REGION_VALUES] = {x.pixels,
                                             y.pixels,
                                             turn.mirror_x ? 1 - x.centre : x.centre,
                                             turn.mirror_y ? 1 - y.centre : y.centre,
                                             x.length,
                                             y.length};
    memcpy(region, values, sizeof values);
    return FM_OK;
}
