#include "gallery/storage/open.h"

#include "core/file.h"
#include "core/path.h"
#include "gallery/storage/database/database.h"
#include "gallery/storage/file.h"

#include <facemetric/gallery.h>
#include <string.h>
#include <strings.h>

static const char SQLITE_MAGIC[] = "SQLite format 3";

static bool is_named_as_database(const char *path)
{
    static const char *const SUFFIXES[] = {".db", ".sqlite", ".sqlite3"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < FM_COUNT_OF(SUFFIXES); i++)
        if (strcasecmp(dot, SUFFIXES[i]) == 0)
            return true;
    return false;
}

/* Until its first commit is through, a database is empty or starts with zeros. */
static bool is_database(const char *path, bool may_be_new)
{
    char start[sizeof SQLITE_MAGIC] = {0};
    fm_file_peek(path, start, sizeof start);
    return memcmp(start, SQLITE_MAGIC, sizeof start) == 0 ||
           (may_be_new && is_named_as_database(path) && !fm_path_is_special(path) &&
            memcmp(start, (char[sizeof start]){0}, sizeof start) == 0);
}

int fm_path_is_gallery(const char *path)
{
    return path && (fm_file_is_of_kind(path, &fm_gallery_file) || is_database(path, false));
}

fm_status_t fm_storage_open(const char *path, bool for_update, const fm_model_t *model,
                            const fm_options_t *options, fm_contents *contents,
                            fm_storage **storage)
{
    return is_database(path, true)
               ? fm_database_open(path, model, options, contents, storage)
               : fm_file_storage_open(path, for_update, model, options, contents, storage);
}

fm_status_t fm_storage_create(const fm_options_t *options, fm_storage **storage)
{
    return fm_file_storage_open(NULL, false, NULL, options, NULL, storage);
}

fm_status_t fm_storage_copy(const char *path, const fm_contents *contents, fm_overwrite rule,
                            const fm_options_t *options, fm_stamp *stamp)
{
    return is_database(path, true) ? fm_database_copy(path, contents, rule, options, stamp)
                                   : fm_file_storage_copy(path, contents, rule, options, stamp);
}
