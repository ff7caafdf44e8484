/*
 * A gallery's database. It alone is changed, and a store then follows it, whoever made the change.
 * One thread at a time, but for fm_database_is_current().
 */
#ifndef FM_GALLERY_DATABASE_DATABASE_H
#define FM_GALLERY_DATABASE_DATABASE_H

#include "core/file.h"
#include "gallery/database/sql.h"
#include "gallery/store.h"

/* A row of the table `changes`. Zeros are before the first. */
typedef struct {
    int64_t number, token;
} fm_revision;

typedef struct {
    fm_sql *sql;
    char path[PATH_MAX];
    fm_options_t *options; /* `limit.*` and `gallery.*` */
    pid_t process;         /* that made the connection */

    size_t depth; /* of fm_database_begin() */
    bool has_traces;

    /* What the store has. */
    fm_revision revision;
    bool has_templates, is_behind;
    fm_sql_state seen;
    fm_hash_table labels; /* by the people's ids */
    size_t excerpts;      /* made so far */
} fm_database;

/* database.c: the file, and transactions. */

/* Whether the file is an SQLite database, or is to become one. */
fm_status_t fm_path_is_database(const char *path, bool *is_database);

/* A new database gets the optional `model`. */
fm_status_t fm_database_open(const char *path, const fm_model_t *model, const fm_options_t *options,
                             fm_database **database);
void fm_database_close(fm_database *database);

/* These nest. The end keeps the changes if `status` is FM_OK, and returns it or its own failure. */
fm_status_t fm_database_begin(fm_database *database, bool to_write);
fm_status_t fm_database_end(fm_database *database, fm_status_t status);

/* The number that a query gives, or 0 if it has no row. */
fm_status_t fm_database_ask(fm_database *database, const fm_query *query, int64_t *number);

/* mirror.c: reading. All but the first need a transaction. */

/* True only if fm_database_follow() would change nothing. It is cheap, and takes no lock. */
bool fm_database_is_current(const fm_database *database, bool with_templates);

fm_status_t fm_database_revision(fm_database *database, fm_revision *revision);
fm_status_t fm_database_model(fm_database *database, fm_model_t **model);

/* Brings the store's model up to date, and its templates if it has them or they are wanted. */
fm_status_t fm_database_follow(fm_database *database, bool with_templates, fm_store *store);

/* These add one template, or all of one label, to any store of the database's model. */
fm_status_t fm_database_read_template(fm_database *database, int64_t id, fm_store *store);
fm_status_t fm_database_read_person(fm_database *database, const char *label, fm_store *store);

/* excerpt.c: answers without the templates in memory. */

fm_status_t fm_database_count(fm_database *database, bool of_people, size_t *count);

/*
 * Fills an empty store with what a search for this template needs: the nearest, by binary codes and
 * then exactly; a cohort; and the census. It leaves the store empty where reading all is better.
 */
fm_status_t fm_database_excerpt(fm_database *database, const float *probe, fm_store *excerpt);

/* edits.c: writing, in a transaction, with the contracts of store.h. */

fm_status_t fm_database_add(fm_database *database, const fm_pipeline *pipeline, fm_record record);
fm_status_t fm_database_edit(fm_database *database, fm_edit edit);
fm_status_t fm_database_set_model(fm_database *database, const fm_model_t *model);

/* Replaces the model and everybody. */
fm_status_t fm_database_fill(fm_database *database, const fm_store *store);

#endif
