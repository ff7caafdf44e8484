#include "core/file.h"

#include "core/memory.h"
#include "core/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_DATABASE_PAGE = 512 };

static fm_status_t refuse_size(const char *path, size_t limit, const char *limit_key)
{
    return FM_FAIL(FM_ERROR_LIMIT, "%.600s is larger than %zu bytes; raise %s to read it", path,
                   limit, limit_key);
}

/* Leaves `*bytes` for the caller to free, whatever the outcome. */
static fm_status_t read_all(int file, const char *path, size_t limit, const char *limit_key,
                            uint8_t **bytes, size_t *size)
{
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return fm_fail_errno("read", path);
    const size_t expected = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    for (size_t capacity = 0; FM_MAX(expected, *size) <= limit;) {
        /* One byte more than there is, so that the end shows without growing again. */
        uint8_t *grown = fm_grow(*bytes, &capacity, FM_MAX(expected, *size) + 1, 1);
        if (!grown)
            return fm_error_context(FM_ERROR_MEMORY, path);
        *bytes = grown;
        const ssize_t count = read(file, grown + *size, capacity - *size);
        if (count == 0)
            return FM_OK;
        if (count > 0)
            *size += (size_t)count;
        else if (errno != EINTR)
            return fm_fail_errno("read", path);
    }
    return refuse_size(path, limit, limit_key);
}

fm_status_t fm_file_read(const char *path, size_t limit, const char *limit_key, void **bytes,
                         size_t *size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return fm_fail_errno("open", path);
    uint8_t *content = NULL;
    size_t length = 0;
    const fm_status_t status = read_all(file, path, limit, limit_key, &content, &length);
    close(file);
    if (status != FM_OK) {
        free(content);
        return status;
    }
    *bytes = content;
    *size = length;
    return FM_OK;
}

fm_status_t fm_file_read_end(const char *path, void *end, size_t size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fm_fail_errno("read", path);
    const bool failed = lseek(file, -(off_t)size, SEEK_END) >= 0 && read(file, end, size) < 0;
    const fm_status_t status = failed ? fm_fail_errno("read", path) : FM_OK;
    close(file);
    return status;
}

/*
 * Closing any descriptor of a file drops all of the process's POSIX locks on it. So a file that may
 * be a database is read through SQLite, which keeps its descriptors open for as long as it holds a
 * lock. The shared memory of a write-ahead log is locked too, and is left unread.
 */
size_t fm_file_peek(const char *path, void *start, size_t capacity)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return 0;
    if (facts.st_size % SMALLEST_DATABASE_PAGE == 0 && fm_sql_is_in_use()) {
        const char *suffix = strrchr(path, '-');
        const bool is_shared_memory = suffix && strcmp(suffix, "-shm") == 0;
        return !is_shared_memory && fm_sql_peek(path, start, capacity) ? capacity : 0;
    }
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t size = pread(file, start, capacity, 0);
    close(file);
    return size > 0 ? (size_t)size : 0;
}
