/* Paths, and reading whole files. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdio.h>

/* A file's bytes, with a NUL after them. `name` is for messages. */
typedef struct {
    const char *name;
    const char *bytes;
    size_t size;
} contents;

/* Refuses more than `limit` bytes, and names the flag that raises it. "-" is standard input. */
bool read_file(arena *memory, const char *path, size_t limit, const char *limit_flag,
               contents *file);

/* Reads up to `capacity` bytes of a regular file's start, and gives their number. */
size_t peek_file(const char *path, char *bytes, size_t capacity);

bool path_exists(const char *path);
bool is_folder(const char *path);
bool same_file(const char *first, const char *second);

/* A path's last component, and the folder that it lies in. */
const char *base_name(const char *path);
const char *folder_of(arena *memory, const char *path);
const char *join_path(arena *memory, const char *folder, const char *name);
const char *absolute_path(arena *memory, const char *path);

/* Makes a folder with its parents, for their owner alone. */
bool make_folder(arena *memory, const char *path);

/* Finds out, before long work, that its result cannot be written. NULL passes. */
bool check_writable(arena *memory, const char *path);

#endif
