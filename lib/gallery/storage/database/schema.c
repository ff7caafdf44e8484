#include "gallery/storage/database/schema.h"

#include "gallery/storage/database/rows.h"

#include <inttypes.h>

#define APPLICATION_ID 1179469636 /* "FMGD" */
#define SCHEMA_VERSION 2
#define QUOTED(text) #text
#define DIGITS(number) QUOTED(number)

/* clang-format off */
static const char TABLES[] =
    "CREATE TABLE model (id INTEGER PRIMARY KEY CHECK (id = 1), file BLOB NOT NULL);"
    "CREATE TABLE people (id INTEGER PRIMARY KEY, label TEXT NOT NULL UNIQUE, metadata TEXT);"
    "CREATE TABLE templates (id INTEGER PRIMARY KEY, person INTEGER NOT NULL,\n"
    "  source TEXT NOT NULL, code BLOB NOT NULL, crc INTEGER NOT NULL, vector BLOB NOT NULL);"
    "CREATE INDEX templates_by_person ON templates (person);"
    "CREATE INDEX templates_by_code ON templates (code);";

/* The column is renamed so that release 1.1, if it still has the file open, can add no row. */
static const char TABLES_FROM_VERSION_1[] =
    "DROP TRIGGER IF EXISTS model_set; DROP TRIGGER IF EXISTS model_changed;"
    "DROP TRIGGER IF EXISTS person_changed; DROP TRIGGER IF EXISTS person_removed;"
    "DROP TRIGGER IF EXISTS template_added; DROP TRIGGER IF EXISTS template_changed;"
    "DROP TRIGGER IF EXISTS template_removed; DROP TABLE changes;"
    "DELETE FROM people WHERE id NOT IN (SELECT person FROM templates);"
    "ALTER TABLE templates RENAME COLUMN checksum TO crc;";

#define REFUSE_UPDATE \
    "  SELECT RAISE(ABORT, 'an UPDATE would break the checksums; make the change with facemetric');"

static const char BOOKKEEPING[] =
    "CREATE INDEX irregular_labels ON people (label) WHERE " FM_IRREGULAR_LABEL ";"
    "CREATE TABLE totals (people INTEGER NOT NULL, templates INTEGER NOT NULL);"
    "INSERT INTO totals SELECT (SELECT count(*) FROM people), count(*) FROM templates;"
    "CREATE TABLE changes (revision INTEGER PRIMARY KEY, person INTEGER,\n"
    "  token INTEGER NOT NULL DEFAULT (random()));"
    "INSERT INTO changes (person) VALUES (NULL);"
    "CREATE TRIGGER model_changed AFTER UPDATE ON model BEGIN\n"
    "  INSERT INTO changes (person) VALUES (NULL); END;"
    "CREATE TRIGGER person_added AFTER INSERT ON people BEGIN\n"
    "  UPDATE totals SET people = people + 1; END;"
    "CREATE TRIGGER person_changed BEFORE UPDATE ON people BEGIN\n" REFUSE_UPDATE " END;"
    "CREATE TRIGGER person_removed AFTER DELETE ON people BEGIN\n"
    "  UPDATE totals SET people = people - 1;\n"
    "  DELETE FROM templates WHERE person = old.id; END;"
    "CREATE TRIGGER template_added AFTER INSERT ON templates BEGIN\n"
    "  UPDATE totals SET templates = templates + 1;\n"
    "  INSERT INTO changes (person) VALUES (new.person); END;"
    "CREATE TRIGGER template_changed BEFORE UPDATE ON templates BEGIN\n" REFUSE_UPDATE " END;"
    "CREATE TRIGGER template_removed AFTER DELETE ON templates BEGIN\n"
    "  UPDATE totals SET templates = templates - 1;\n"
    "  INSERT INTO changes (person) VALUES (old.person);\n"
    "  DELETE FROM people WHERE id = old.person\n"
    "    AND NOT EXISTS (SELECT 1 FROM templates WHERE person = old.person); END;";

static const char IDENTITY[] =
    "PRAGMA application_id = " DIGITS(APPLICATION_ID) ";"
    "PRAGMA user_version = " DIGITS(SCHEMA_VERSION) ";";

/* Version 1 has the first four of these triggers, and version 2 all five. */
static const char VERSION_BY_TRIGGERS[] =
    "SELECT count(*) - 3 FROM sqlite_master WHERE type = 'trigger' AND name IN "
    "('model_changed', 'person_removed', 'template_added', 'template_removed', 'person_added')";
/* clang-format on */

static fm_status_t ask(const fm_connection *database, const char *statement, int64_t *number)
{
    return fm_sql_ask(database->sql, &(fm_query){statement}, number);
}

/* A database that was restored from `.dump` has lost both numbers of its header. */
fm_status_t fm_schema_identify(fm_connection *database)
{
    int64_t application = 0, parts = 0;
    FM_TRY(ask(database, "PRAGMA application_id", &application));
    FM_TRY(ask(database, "PRAGMA user_version", &database->version));
    const bool is_unmarked = application == 0 && database->version == 0;
    if (is_unmarked) {
        FM_TRY(ask(database, "SELECT count(*) FROM sqlite_master", &parts));
        if (parts == 0)
            return FM_OK;
        FM_TRY(ask(database, VERSION_BY_TRIGGERS, &database->version));
    }
    if (database->version < 1 || (!is_unmarked && application != APPLICATION_ID))
        return FM_FAIL(FM_ERROR_FORMAT,
                       "%.600s is no gallery, but a photo index or another program's database",
                       database->path);
    if (database->version > SCHEMA_VERSION)
        return FM_FAIL(FM_ERROR_VERSION,
                       "%.600s is a database of version %" PRId64 ", from a newer release; update "
                       "facemetric",
                       database->path, database->version);
    return FM_OK;
}

fm_status_t fm_schema_update(fm_connection *database)
{
    if (database->version == SCHEMA_VERSION)
        return FM_OK;
    FM_TRY(fm_sql_script(database->sql, database->version == 0 ? TABLES : TABLES_FROM_VERSION_1));
    FM_TRY(fm_rows_extend_checksums(database));
    FM_TRY(fm_sql_script(database->sql, BOOKKEEPING));
    database->version = SCHEMA_VERSION;
    return fm_sql_script(database->sql, IDENTITY);
}
