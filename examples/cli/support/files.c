#include "support/files.h"

#include "support/console.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ_BYTES = 4096 };

/* Gives false, perhaps without reading, if there are more than `limit` bytes. */
static bool read_stream(arena *memory, FILE *stream, size_t limit, contents *file)
{
    struct stat facts;
    const size_t known = fstat(fileno(stream), &facts) == 0 ? (size_t)facts.st_size : 0;
    TRY(known <= limit);
    char *bytes = NULL;
    for (size_t capacity = LARGER(known + 1, FIRST_READ_BYTES);; capacity *= 2) {
        file->bytes = bytes = arena_resize(memory, bytes, capacity + 1, 1);
        file->size += fread(bytes + file->size, 1, capacity - file->size, stream);
        bytes[file->size] = '\0';
        if (file->size < capacity || file->size > limit)
            return file->size <= limit;
    }
}

bool read_file(arena *memory, const char *path, size_t limit, const char *limit_flag,
               contents *file)
{
    const bool piped = strcmp(path, "-") == 0;
    *file = (contents){piped ? "standard input" : path, "", 0};
    FILE *stream = piped ? stdin : fopen(path, "rb");
    const bool fits = !stream || read_stream(memory, stream, limit, file);
    const bool read =
        (stream && !ferror(stream)) || FAIL("cannot read '%s': %s", path, strerror(errno));
    if (stream && !piped)
        fclose(stream);
    return read && (fits || FAIL("'%s' is larger than %zu bytes; raise %s if it is meant",
                                 file->name, limit, limit_flag));
}

size_t peek_file(const char *path, char *bytes, size_t capacity)
{
    struct stat facts;
    FILE *stream = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    if (!stream)
        return 0;
    const size_t size = fread(bytes, 1, capacity, stream);
    fclose(stream);
    return size;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool same_file(const char *first, const char *second)
{
    struct stat one;
    struct stat other;
    return stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *folder_of(arena *memory, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_format(memory, "%.*s", (int)(slash - path), path);
}

const char *join_path(arena *memory, const char *folder, const char *name)
{
    if (name[0] == '/' || !*folder || strcmp(folder, ".") == 0)
        return arena_format(memory, "%s", name);
    return arena_format(memory, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                        name);
}

const char *absolute_path(arena *memory, const char *path)
{
    char here[PATH_MAX];
    return path[0] != '/' && getcwd(here, sizeof here) ? join_path(memory, here, path) : path;
}

bool make_folder(arena *memory, const char *path)
{
    char *prefix = arena_format(memory, "%s/", path);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!is_folder(prefix) && mkdir(prefix, S_IRWXU) != 0 && errno != EEXIST)
            return FAIL("cannot make the folder '%s': %s", prefix, strerror(errno));
        *slash = '/';
    }
    return is_folder(path) || FAIL("'%s' is not a folder", path);
}

bool check_writable(arena *memory, const char *path)
{
    if (!path)
        return true;
    if (!*path || is_folder(path))
        return FAIL("cannot write '%s': name a file, not a folder", path);
    if (access(path_exists(path) ? path : folder_of(memory, path), W_OK) != 0)
        return FAIL("cannot write '%s': %s", path, strerror(errno));
    return true;
}
