/* Paths, and what the file system says of them. */
#ifndef FM_CORE_PATH_H
#define FM_CORE_PATH_H

#include "core/status.h"

#include <limits.h>
#include <sys/stat.h>

/* What follows the last slash. */
const char *fm_path_name(const char *path);

/* Writes the folder of `path`, followed by `name`. False, with errno set, if that is too long. */
bool fm_path_beside(const char *path, const char *name, char joined[PATH_MAX]);

/* The path from the root, with its symbolic links left in it. */
fm_status_t fm_path_absolute(const char *path, char absolute[PATH_MAX]);

/* The absolute path, free of symbolic links, of a file that need not exist yet. */
fm_status_t fm_path_resolve(const char *path, char resolved[PATH_MAX]);

/* Whether something other than a regular file is there: nothing to lock or to replace. */
bool fm_path_is_special(const char *path);

/* The file that a path names at one moment. A zeroed state matches no file. */
typedef struct {
    bool exists, is_absent; /* Neither holds where the path cannot be reached. */
    bool is_settled; /* The file's time is old enough that any further write will change it. */
    struct stat facts;
} fm_path_state;

fm_path_state fm_path_look(const char *path);

/* Whether both are one file, with the same size and time of its last write. */
bool fm_path_states_match(const fm_path_state *first, const fm_path_state *second);

/* True only if the path has certainly not been written, replaced or deleted since `earlier`. */
bool fm_path_is_unchanged(const char *path, const fm_path_state *earlier);

#endif
