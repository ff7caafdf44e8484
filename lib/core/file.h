/* Reading and durably writing whole files. */
#ifndef FM_CORE_FILE_H
#define FM_CORE_FILE_H

#include "core/status.h"

typedef enum {
    FM_FILE_PUBLIC,
    FM_FILE_PRIVATE
} fm_file_access;

/*
 * Reads a whole file into a block for free(). One of more than `limit` bytes is FM_ERROR_LIMIT,
 * and the message names the option `limit_key` that raises it.
 */
fm_status_t fm_file_read(const char *path, size_t limit, const char *limit_key, void **bytes,
                         size_t *size);

/*
 * Replaces a file by way of a temporary one, fsync and rename, so that it is whole after any
 * failure. Symbolic links and permissions stay; `access` is for a file that is new.
 */
fm_status_t fm_file_write(const char *path, const void *bytes, size_t size, fm_file_access access);

#endif
