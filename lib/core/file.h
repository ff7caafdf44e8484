/* Reading files. */
#ifndef FM_CORE_FILE_H
#define FM_CORE_FILE_H

#include "core/status.h"

/*
 * Reads a whole file, or a pipe, into a block for free(). One of more than `limit` bytes is
 * FM_ERROR_LIMIT, and the message names the option `limit_key` that raises it.
 */
fm_status_t fm_file_read(const char *path, size_t limit, const char *limit_key, void **bytes,
                         size_t *size);

/* Reads a file's last `size` bytes. If it is shorter, `end` stays as it is. */
fm_status_t fm_file_read_end(const char *path, void *end, size_t size);

/*
 * Reads up to 512 bytes of a regular file's start, and gives their number: 0 for any other file,
 * or after a failure. The process keeps its locks on the file, which may be a database.
 */
size_t fm_file_peek(const char *path, void *start, size_t capacity);

#endif
