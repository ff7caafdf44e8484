/* Names and corrections. Each call is one transaction. */
#include "album/album.h"

#include "core/name.h"

#include <inttypes.h>

typedef struct {
    fm_name key;
    uint64_t group;
} name_search;

static fm_status_t compare_name(void *context, const fm_sql_value *columns)
{
    name_search *search = context;
    fm_name_buffer buffer;
    const fm_name key =
        fm_name_normalize(columns[1].type == FM_SQL_TEXT ? columns[1].bytes : "", &buffer);
    if (key.size == search->key.size && memcmp(key.bytes, search->key.bytes, key.size) == 0)
        search->group = (uint64_t)columns[0].number;
    return FM_OK;
}

/* Gives 0 for none. Keys are not stored, since a later release may unite more spellings. */
static fm_status_t look_up(fm_album_t *album, const char *name, uint64_t *group)
{
    fm_name_buffer buffer;
    name_search search = {fm_name_normalize(name, &buffer)};
    FM_TRY(fm_sql_run(album->sql, &(fm_query){"SELECT id, name FROM people WHERE name NOT NULL"},
                      compare_name, &search));
    *group = search.group;
    return FM_OK;
}

fm_status_t fm_album_find(fm_album_t *album, const char *name, uint64_t *group)
{
    fm_enter();
    FM_REQUIRE(group);
    *group = 0;
    FM_REQUIRE(album);
    FM_REQUIRE(name);
    FM_TRY(look_up(album, name, group));
    return *group ? FM_OK
                  : FM_FAIL(FM_ERROR_NOT_FOUND, "nobody is named '%.300s' in %.600s", name,
                            album->path);
}

static fm_status_t set_name(fm_album_t *album, uint64_t group, const char *name)
{
    FM_TRY(fm_album_require_group(album, group));
    fm_sql_value text = {0};
    if (name) {
        const fm_name trimmed = fm_name_trim(name);
        if (trimmed.size == 0)
            return FM_FAIL(FM_ERROR_ARGUMENT, "the name is empty");
        if (trimmed.size > album->name_limit)
            return FM_FAIL(FM_ERROR_LIMIT, "the name has %zu bytes; raise limit.label_bytes",
                           trimmed.size);
        uint64_t holder = 0;
        FM_TRY(look_up(album, name, &holder));
        if (holder && holder != group)
            return FM_FAIL(FM_ERROR_DUPLICATE,
                           "group %" PRIu64 " is named '%.300s' already; if this is the same "
                           "person, merge the two",
                           holder, name);
        text = (fm_sql_value){FM_SQL_TEXT, 0, trimmed.bytes, trimmed.size};
    }
    return FM_ALBUM_RUN(album, "UPDATE people SET name = ? WHERE id = ?", {text, fm_sql_id(group)});
}

fm_status_t fm_album_set_name(fm_album_t *album, uint64_t group, const char *name)
{
    fm_enter();
    FM_REQUIRE(album);
    FM_TRY(fm_album_begin(album, true));
    return fm_album_end(album, set_name(album, group, name));
}

static fm_status_t add_group(fm_album_t *album, const char *name, int64_t *id)
{
    FM_TRY(FM_ALBUM_RUN(album, "INSERT INTO people DEFAULT VALUES"));
    FM_TRY(fm_sql_ask(album->sql, &(fm_query){"SELECT last_insert_rowid()"}, id));
    return set_name(album, (uint64_t)*id, name);
}

fm_status_t fm_album_add_group(fm_album_t *album, const char *name, uint64_t *group)
{
    fm_enter();
    FM_REQUIRE(group);
    *group = 0;
    FM_REQUIRE(album);
    FM_REQUIRE(name);
    int64_t id = 0;
    FM_TRY(fm_album_begin(album, true));
    FM_TRY(fm_album_end(album, add_group(album, name, &id)));
    *group = (uint64_t)id;
    return FM_OK;
}

/* Runs statements whose arguments are ?1 and ?2, up to a NULL. */
static fm_status_t run_each(fm_album_t *album, const char *const *statements, uint64_t first,
                            uint64_t second)
{
    for (; *statements; statements++)
        FM_TRY(FM_ALBUM_RUN(album, *statements, {fm_sql_id(first), fm_sql_id(second)}));
    return FM_OK;
}

/* A face that was rejected from either group is rejected from the whole, unless it is in that. */
static fm_status_t merge(fm_album_t *album, uint64_t group, uint64_t into)
{
    static const char *const STEPS[] = {
        "UPDATE faces SET person = ?2 WHERE person = ?1",
        "UPDATE OR IGNORE rejections SET person = ?2 WHERE person = ?1",
        "DELETE FROM rejections WHERE person = ?2 AND face IN (SELECT id FROM faces WHERE person = "
        "?2)",
        "UPDATE people SET name = coalesce(name, (SELECT name FROM people WHERE id = ?1)) WHERE id "
        "= ?2",
        "DELETE FROM people WHERE id = ?1",
        NULL};
    FM_TRY(fm_album_require_group(album, group));
    FM_TRY(fm_album_require_group(album, into));
    return run_each(album, STEPS, group, into);
}

fm_status_t fm_album_merge(fm_album_t *album, uint64_t group, uint64_t into)
{
    fm_enter();
    FM_REQUIRE(album);
    if (group == into)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a group cannot be merged into itself");
    FM_TRY(fm_album_begin(album, true));
    return fm_album_end(album, merge(album, group, into));
}

static fm_status_t correct(fm_album_t *album, uint64_t face, fm_fact_t fact, uint64_t group)
{
    static const char *const STEPS[][4] = {
        [FM_FACT_IS_IN] =
            {"INSERT OR IGNORE INTO rejections SELECT id, person FROM faces WHERE id = ?1",
             "DELETE FROM rejections WHERE face = ?1 AND person = ?2",
             "UPDATE faces SET person = ?2, state = 'confirmed', is_new = 1 WHERE id = ?1"},
        [FM_FACT_NOT_IN] = {"INSERT OR IGNORE INTO rejections VALUES (?1, ?2)",
                            "UPDATE faces SET person = NULL, state = 'found', is_new = 1 WHERE id "
                            "= ?1 AND person = ?2"},
        [FM_FACT_IGNORED] = {
            "UPDATE faces SET person = NULL, state = 'ignored', is_new = 0 WHERE id = ?1"}};
    int64_t present = 0; /* -1 for none */
    FM_TRY(fm_sql_ask(
        album->sql,
        &(fm_query){"SELECT coalesce(person, -1) FROM faces WHERE id = ? AND state != 'forgotten'",
                    {fm_sql_id(face)}},
        &present));
    if (present == 0)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "%.600s has no face %" PRIu64, album->path, face);
    if (fact == FM_FACT_NOT_IN && group == 0 && present < 0)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "face %" PRIu64 " is in no group to reject it from",
                       face);
    if (fact == FM_FACT_NOT_IN && group == 0)
        group = (uint64_t)present;
    if (fact != FM_FACT_IGNORED)
        FM_TRY(fm_album_require_group(album, group));
    return run_each(album, STEPS[fact], face, group);
}

fm_status_t fm_album_correct(fm_album_t *album, uint64_t face, fm_fact_t fact, uint64_t group)
{
    fm_enter();
    FM_REQUIRE(album);
    if (fact == FM_FACT_WAS_IN || (unsigned)fact > FM_FACT_IGNORED)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the fact %d is no correction", (int)fact);
    if (fact == FM_FACT_IGNORED && group != 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a face is ignored in all groups, so give the id 0");
    FM_TRY(fm_album_begin(album, true));
    return fm_album_end(album, correct(album, face, fact, group));
}

static fm_status_t forget(fm_album_t *album, uint64_t group)
{
    static const char *const STEPS[] = {
        "DELETE FROM rejections WHERE face IN (SELECT id FROM faces WHERE person = ?1)",
        "UPDATE faces SET person = NULL, state = 'forgotten', is_new = 0, points = NULL, template "
        "= NULL WHERE person = ?1",
        "DELETE FROM people WHERE id = ?1", NULL};
    FM_TRY(fm_album_require_group(album, group));
    return run_each(album, STEPS, group, 0);
}

/* Deleted rows are overwritten, but a page may hold stale copies of rows that were moved. */
fm_status_t fm_album_forget(fm_album_t *album, uint64_t group)
{
    fm_enter();
    FM_REQUIRE(album);
    FM_TRY(fm_album_begin(album, true));
    FM_TRY(fm_album_end(album, forget(album, group)));
    return fm_error_context(fm_sql_script(album->sql, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"),
                            "the person is forgotten, but traces stay until a VACUUM in sqlite3");
}
