/* Reading and durably writing whole files. */
#ifndef FM_CORE_FILE_H
#define FM_CORE_FILE_H

#include "core/patience.h"
#include "core/status.h"

#include <limits.h>
#include <sys/types.h>

typedef enum { FM_FILE_PUBLIC, FM_FILE_PRIVATE } fm_file_access;

/* The sole right to replace one file, among processes and threads. A zeroed one is not held. */
typedef struct {
    char path[PATH_MAX]; /* of that file, by fm_file_resolve() */
    int descriptor;
    pid_t holder;
} fm_file_lock;

/*
 * Reads a whole file, or a pipe, into a block for free(). One of more than `limit` bytes is
 * FM_ERROR_LIMIT, and the message names the option `limit_key` that raises it.
 */
fm_status_t fm_file_read(const char *path, size_t limit, const char *limit_key, void **bytes,
                         size_t *size);

/* Reads the start of a regular file, and gives its size: 0 for any other, or after a failure. */
size_t fm_file_peek(const char *path, void *start, size_t capacity);

/*
 * Replaces a file by way of a temporary one, fsync and rename, so that the earlier one stands after
 * any failure. Symbolic links and permissions stay; `access` is for a file that is new. A pipe or
 * a device is simply written to.
 */
fm_status_t fm_file_write(const char *path, const void *bytes, size_t size, fm_file_access access);

/* Whether something other than a regular file is there: nothing to lock or to replace. */
bool fm_file_is_special(const char *path);

/* The absolute path, free of symbolic links, of a file that need not exist yet. */
fm_status_t fm_file_resolve(const char *path, char resolved[PATH_MAX]);

/* Waits for a file's lock. It fails as fm_patience_wait() does. */
fm_status_t fm_file_lock_take(const char *path, fm_patience patience, fm_file_lock *lock);

/* False for the copy that a forked child has, and once somebody has deleted the lock's file. */
bool fm_file_lock_is_held(const fm_file_lock *lock);

/* Takes a lock that is not held too. A forked child's call leaves its parent's lock standing. */
void fm_file_lock_release(fm_file_lock *lock);

/* fm_file_write(), for a caller that holds the lock. */
fm_status_t fm_file_replace(const fm_file_lock *lock, const void *bytes, size_t size,
                            fm_file_access access);

#endif
