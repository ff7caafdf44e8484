/*
 * While FOLDER/NAME is saved it has up to three companions:
 *
 *     .NAME.lock   empty, and under flock(). NAME itself cannot bear the lock, as it gets replaced.
 *     .NAME.new    the new bytes, renamed to NAME once they are on the disk
 *     .NAME.old    a hard link to the earlier file, to go back to if the rename cannot be synced
 *
 * Only the lock's holder touches the last two, so any that it finds were left by a killed save.
 * The holder unlinks the lock's file before it lets go. A waiter may thus win a file that has no
 * name any more; it checks for that, and starts over.
 */
#include "core/file.h"

#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"

#include <errno.h>
#include <facemetric/save.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
    LARGEST_ACL = 8192,
    COMPANION_NAME_LENGTH = 240, /* of NAME, so that a companion's stays within NAME_MAX */
    COMPANION_SIZE = PATH_MAX + 8,
    SAVE_TIMEOUT_SECONDS = 60,
    PRIVATE_MODE = 0600,
    PUBLIC_MODE = 0666,
    MODE_BITS = 0777
};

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

size_t fm_file_peek(const char *path, void *start, size_t capacity)
{
    struct stat facts;
    const int file =
        stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    const ssize_t size = pread(file, start, capacity, 0);
    close(file);
    return size > 0 ? (size_t)size : 0;
}

bool fm_file_is_special(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && (!S_ISREG(facts.st_mode) || facts.st_nlink == 0);
}

static const char *name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Writes the folder of `path`, followed by `name`. */
static bool beside(const char *path, const char *name, char joined[PATH_MAX])
{
    errno = ENAMETOOLONG;
    const int folder_length = (int)(name_of(path) - path);
    return fm_format(joined, PATH_MAX, "%.*s%s", folder_length, path, name) < PATH_MAX;
}

/* realpath() cannot do this for a link to a file that is yet to be made. */
static bool follow_links(const char *path, char followed[PATH_MAX])
{
    if (!beside("", path, followed))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX] = "", next[PATH_MAX];
        if (readlink(followed, target, sizeof target - 1) < 0)
            return true;
        if (!beside(target[0] == '/' ? "" : followed, target, next))
            return false;
        memcpy(followed, next, strlen(next) + 1);
    }
    errno = ELOOP;
    return false;
}

fm_status_t fm_file_resolve(const char *path, char resolved[PATH_MAX])
{
    if (*name_of(path) == '\0')
        return FM_FAIL(FM_ERROR_ARGUMENT, "'%.600s' does not name a file", path);
    char followed[PATH_MAX], folder[PATH_MAX], real[PATH_MAX];
    if (!follow_links(path, followed) || !beside(followed, ".", folder) || !realpath(folder, real))
        return fm_fail_errno("reach", path);
    const char *separator = strcmp(real, "/") == 0 ? "" : "/";
    if (fm_format(resolved, PATH_MAX, "%s%s%s", real, separator, name_of(followed)) >= PATH_MAX)
        return FM_FAIL(FM_ERROR_IO, "the path of %.600s is too long", path);
    return FM_OK;
}

static void name_companion(const char *path, const char *suffix, char companion[COMPANION_SIZE])
{
    const char *name = name_of(path);
    fm_format(companion, COMPANION_SIZE, "%.*s.%.*s.%s", (int)(name - path), path,
              COMPANION_NAME_LENGTH, name, suffix);
}

/*
 * Under an ACL, a mode's group bits are the most that any named user or group has, so the bits
 * alone would hand that to the owning group. The folder's default ACL must not take its place
 * either.
 */
static bool copy_acl(const char *path, int companion)
{
    static const char NAME[] = "system.posix_acl_access";
    char acl[LARGEST_ACL];
    const ssize_t size = getxattr(path, NAME, acl, sizeof acl);
    if (size >= 0)
        return fsetxattr(companion, NAME, acl, (size_t)size, 0) == 0;
    return errno == ENOTSUP ||
           (errno == ENODATA && (fremovexattr(companion, NAME) == 0 || errno == ENODATA));
}

/* Gives a companion the permissions of the file at `path`, and its owners as far as we may. */
static bool copy_permissions(const char *path, int companion)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return true;
    const bool same_group = fchown(companion, facts.st_uid, facts.st_gid) == 0 ||
                            fchown(companion, (uid_t)-1, facts.st_gid) == 0;
    /* What one group was allowed must not pass to another. FAT has no permissions to set. */
    const bool keeps_group = same_group && copy_acl(path, companion);
    const mode_t mode = facts.st_mode & MODE_BITS & (keeps_group ? MODE_BITS : ~(mode_t)S_IRWXG);
    return fchmod(companion, mode) == 0 || errno == EPERM || errno == ENOTSUP;
}

static bool is_named(int file, const char *path)
{
    struct stat opened, named;
    return fstat(file, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* The lock's descriptor; or -1, with errno at EWOULDBLOCK if it is worth trying again. */
static int try_lock(const char *path, const char *lock_path)
{
    const int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int file = open(lock_path, flags | O_RDWR | O_CREAT | O_EXCL, PUBLIC_MODE);
    if (file >= 0) {
        copy_permissions(path, file);
    } else if (errno == EEXIST) {
        /* NFS locks only what is open for writing. Elsewhere, reading is enough. */
        file = open(lock_path, flags | (access(lock_path, W_OK) == 0 ? O_RDWR : O_RDONLY));
        if (file < 0 && (errno == ENOENT || errno == EACCES))
            errno = EWOULDBLOCK;
    }
    if (file < 0)
        return -1;
    const int reason = flock(file, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (reason == 0 && is_named(file, lock_path))
        return file;
    close(file);
    errno = reason == 0 ? EWOULDBLOCK : reason;
    return -1;
}

fm_status_t fm_file_lock_take(const char *path, fm_patience patience, fm_file_lock *lock)
{
    FM_TRY(fm_file_resolve(path, lock->path));
    char lock_path[COMPANION_SIZE];
    name_companion(lock->path, "lock", lock_path);
    const double start = fm_seconds_now();
    while ((lock->descriptor = try_lock(lock->path, lock_path)) < 0) {
        if (errno != EWOULDBLOCK)
            return fm_fail_errno("write in the folder of", path);
        const fm_status_t status = fm_patience_wait(patience, start);
        if (status == FM_ERROR_CANCELLED)
            return fm_fail_interrupted(path);
        if (status != FM_OK)
            return FM_FAIL(
                FM_ERROR_CONFLICT,
                "%.400s is still locked after %g s (by %s): another program or handle has it "
                "open for update; close that, or try again later",
                path, patience.seconds, name_of(lock_path));
    }
    lock->holder = getpid();
    return FM_OK;
}

bool fm_file_lock_is_held(const fm_file_lock *lock)
{
    if (lock->holder != getpid())
        return false;
    char lock_path[COMPANION_SIZE];
    name_companion(lock->path, "lock", lock_path);
    return is_named(lock->descriptor, lock_path);
}

void fm_file_lock_release(fm_file_lock *lock)
{
    if (fm_file_lock_is_held(lock)) {
        char lock_path[COMPANION_SIZE];
        name_companion(lock->path, "lock", lock_path);
        unlink(lock_path);
        flock(lock->descriptor, LOCK_UN); /* a forked child may keep the descriptor open */
    }
    if (lock->holder != 0)
        close(lock->descriptor);
    lock->holder = 0;
}

static bool write_all(int file, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(file, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

/* Closes a file, keeping the errno of the earlier failure if there was one. */
static bool close_after(int file, bool succeeded)
{
    const int reason = errno;
    const bool closed = close(file) == 0;
    if (!succeeded)
        errno = reason;
    return succeeded && closed;
}

static bool write_companion(const char *path, const char *fresh, const void *bytes, size_t size,
                            mode_t mode)
{
    const int file = open(fresh, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file >= 0 && close_after(file, copy_permissions(path, file) &&
                                              write_all(file, bytes, size) && fsync(file) == 0);
}

/* Some folders cannot be read, and some file systems cannot sync one: neither is a failure. */
static bool sync_folder(const char *path)
{
    char folder[PATH_MAX];
    const int file = beside(path, ".", folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return errno == EACCES;
    return close_after(file, fsync(file) == 0 || errno == EINVAL);
}

static fm_status_t commit(const char *path, const char *fresh, const char *earlier, bool existed)
{
    const bool kept = existed && link(path, earlier) == 0;
    if (rename(fresh, path) != 0)
        return errno == EBUSY ? FM_FAIL(FM_ERROR_IO,
                                        "%.600s is mounted as a single file, and so cannot be "
                                        "replaced safely; mount its folder instead",
                                        path)
                              : fm_fail_errno("replace", path);
    if (sync_folder(path))
        return FM_OK;
    const fm_status_t status = fm_fail_errno("sync the folder of", path);
    if (!existed)
        unlink(path);
    else if (!kept || rename(earlier, path) != 0)
        fm_warn("%.400s holds the new contents, which may not outlast a power cut", path);
    return status;
}

fm_status_t fm_file_replace(const fm_file_lock *lock, const void *bytes, size_t size,
                            fm_file_access access)
{
    char fresh[COMPANION_SIZE], earlier[COMPANION_SIZE];
    name_companion(lock->path, "new", fresh);
    name_companion(lock->path, "old", earlier);
    unlink(fresh);
    unlink(earlier);

    struct stat facts;
    const bool existed = stat(lock->path, &facts) == 0;
    const mode_t mode = existed || access == FM_FILE_PRIVATE ? PRIVATE_MODE : PUBLIC_MODE;
    const fm_status_t status = write_companion(lock->path, fresh, bytes, size, mode)
                                   ? commit(lock->path, fresh, earlier, existed)
                                   : fm_fail_errno("write", lock->path);
    unlink(fresh);
    unlink(earlier);
    return status;
}

fm_status_t fm_file_write(const char *path, const void *bytes, size_t size, fm_file_access access)
{
    if (fm_file_is_special(path)) {
        const int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
        const bool written = file >= 0 && close_after(file, write_all(file, bytes, size));
        return written ? FM_OK : fm_fail_errno("write", path);
    }
    fm_file_lock lock = {0};
    FM_TRY(fm_file_lock_take(path, (fm_patience){SAVE_TIMEOUT_SECONDS}, &lock));
    const fm_status_t status = fm_file_replace(&lock, bytes, size, access);
    fm_file_lock_release(&lock);
    return status;
}

fm_status_t fm_save_bytes(const void *bytes, size_t size, const char *path, unsigned flags)
{
    fm_enter();
    FM_REQUIRE(path);
    if (size > 0)
        FM_REQUIRE(bytes);
    if (flags & ~(unsigned)FM_SAVE_PRIVATE)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`flags` is %#x, which this release does not know",
                       flags);
    return fm_file_write(path, bytes, size,
                         flags & FM_SAVE_PRIVATE ? FM_FILE_PRIVATE : FM_FILE_PUBLIC);
}
