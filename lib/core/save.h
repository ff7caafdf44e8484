/* Writing a file durably, whole or not at all, under its lock. */
#ifndef FM_CORE_SAVE_H
#define FM_CORE_SAVE_H

#include "core/container.h"
#include "core/path.h"
#include "core/timeout.h"

#include <sys/types.h>

typedef enum { FM_FILE_PUBLIC, FM_FILE_PRIVATE } fm_file_access;

/* The sole right to replace one file, among processes and threads. A zeroed one is not held. */
typedef struct {
    char path[PATH_MAX]; /* of that file, by fm_path_resolve() */
    int descriptor;
    pid_t holder;
} fm_file_lock;

/*
 * Replaces a file by way of a temporary one, fsync and rename, so that the earlier one stands after
 * any failure. Symbolic links and permissions stay; `access` is for a file that is new or empty. A
 * pipe or a device is simply written to. If `replaceable` is given, a file that holds anything of
 * another kind is FM_ERROR_CONFLICT.
 */
fm_status_t fm_file_write(const char *path, fm_blob contents, fm_file_access access,
                          const fm_file_kind *replaceable);

/*
 * Waits for a file's lock, and deletes what a killed save has left. It fails as fm_timeout_wait()
 * does.
 */
fm_status_t fm_file_lock_take(const char *path, fm_timeout timeout, fm_file_lock *lock);

/* False for the copy that a forked child has, and once somebody has deleted the lock's file. */
bool fm_file_lock_is_held(const fm_file_lock *lock);

/* The lock need not be held. A forked child's call leaves its parent's lock standing. */
void fm_file_lock_release(fm_file_lock *lock);

/* Replaces the file whose lock the caller holds, whatever is in it. */
fm_status_t fm_file_replace(const fm_file_lock *lock, fm_blob contents, fm_file_access access);

/* Makes an empty file that only its owner can read, unless one is there that holds something. */
fm_status_t fm_file_create_private(const char *path, bool *is_new);

void fm_file_delete_if_empty(const char *path);

#endif
