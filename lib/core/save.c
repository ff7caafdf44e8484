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
#include "core/save.h"

#include "core/progress.h"
#include "core/text.h"

#include <errno.h>
#include <facemetric/save.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    LARGEST_ACL = 8192,
    COMPANION_NAME_LENGTH = 240, /* of NAME, so that a companion's stays within NAME_MAX */
    COMPANION_SIZE = PATH_MAX + 8,
    SAVE_TIMEOUT_SECONDS = 60,
    PRIVATE_MODE = 0600,
    PUBLIC_MODE = 0666,
    MODE_BITS = 0777
};

static void name_companion(const char *path, const char *suffix, char companion[COMPANION_SIZE])
{
    const char *name = fm_path_name(path);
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

static void delete_companions(const char *path)
{
    char companion[COMPANION_SIZE];
    name_companion(path, "new", companion);
    unlink(companion);
    name_companion(path, "old", companion);
    unlink(companion);
}

fm_status_t fm_file_lock_take(const char *path, fm_timeout timeout, fm_file_lock *lock)
{
    FM_TRY(fm_path_resolve(path, lock->path));
    char lock_path[COMPANION_SIZE];
    name_companion(lock->path, "lock", lock_path);
    const double start = fm_seconds_now();
    while ((lock->descriptor = try_lock(lock->path, lock_path)) < 0) {
        if (errno != EWOULDBLOCK)
            return fm_fail_errno("write in the folder of", path);
        const fm_status_t status = fm_timeout_wait(timeout, start);
        if (status == FM_ERROR_CANCELLED)
            return fm_fail_interrupted(path);
        if (status != FM_OK)
            return FM_FAIL(
                FM_ERROR_CONFLICT,
                "%.400s is still locked after %g s (by %s): another program or handle has it "
                "open for update; close that, or try again later",
                path, timeout.seconds, fm_path_name(lock_path));
    }
    lock->holder = getpid();
    delete_companions(lock->path);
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

static bool write_all(int file, fm_blob contents)
{
    for (size_t done = 0; done < contents.size;) {
        const ssize_t count =
            write(file, (const uint8_t *)contents.bytes + done, contents.size - done);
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

static bool write_companion(const char *path, const char *fresh, fm_blob contents, mode_t mode)
{
    const int file = open(fresh, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file >= 0 && close_after(file, copy_permissions(path, file) &&
                                              write_all(file, contents) && fsync(file) == 0);
}

/* Some folders cannot be read, and some file systems cannot sync one: neither is a failure. */
static bool sync_folder(const char *path)
{
    char folder[PATH_MAX];
    const int file = fm_path_beside(path, ".", folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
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

/*
 * An empty file that is open to all has the mode of the umask, as after `touch`, and not one that
 * was chosen for faces. One that is shared with a group alone stays so.
 */
static void make_private_if_empty(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size == 0 &&
        facts.st_mode & S_IRWXO && chmod(path, PRIVATE_MODE) != 0)
        fm_warn("others can read %.400s, and only its owner can change that", path);
}

fm_status_t fm_file_replace(const fm_file_lock *lock, fm_blob contents, fm_file_access access)
{
    if (access == FM_FILE_PRIVATE)
        make_private_if_empty(lock->path);
    char fresh[COMPANION_SIZE], earlier[COMPANION_SIZE];
    name_companion(lock->path, "new", fresh);
    name_companion(lock->path, "old", earlier);

    struct stat facts;
    const bool existed = stat(lock->path, &facts) == 0;
    const mode_t mode = existed || access == FM_FILE_PRIVATE ? PRIVATE_MODE : PUBLIC_MODE;
    const fm_status_t status = write_companion(lock->path, fresh, contents, mode)
                                   ? commit(lock->path, fresh, earlier, existed)
                                   : fm_fail_errno("write", lock->path);
    delete_companions(lock->path);
    return status;
}

static fm_status_t check_replaceable(const char *path, const fm_file_kind *kind)
{
    if (!kind || fm_path_look(path).facts.st_size == 0 || fm_file_is_of_kind(path, kind))
        return FM_OK;
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "%.600s exists and is not a %s, so it was not replaced; name another file, or "
                   "force the save",
                   path, kind->name);
}

fm_status_t fm_file_write(const char *path, fm_blob contents, fm_file_access access,
                          const fm_file_kind *replaceable)
{
    if (fm_path_is_special(path)) {
        const int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
        const bool written = file >= 0 && close_after(file, write_all(file, contents));
        return written ? FM_OK : fm_fail_errno("write", path);
    }
    fm_file_lock lock = {0};
    FM_TRY(fm_file_lock_take(path, (fm_timeout){SAVE_TIMEOUT_SECONDS}, &lock));
    fm_status_t status = check_replaceable(path, replaceable);
    if (status == FM_OK)
        status = fm_file_replace(&lock, contents, access);
    fm_file_lock_release(&lock);
    return status;
}

fm_status_t fm_file_create_private(const char *path, bool *is_new)
{
    const int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
    *is_new = file >= 0;
    if (file < 0 && errno != EEXIST)
        return fm_fail_errno("create", path);
    if (*is_new)
        close(file);
    else
        make_private_if_empty(path);
    return FM_OK;
}

void fm_file_delete_if_empty(const char *path)
{
    if (fm_path_look(path).facts.st_size == 0)
        unlink(path);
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
    return fm_file_write(path, (fm_blob){bytes, size},
                         flags & FM_SAVE_PRIVATE ? FM_FILE_PRIVATE : FM_FILE_PUBLIC, NULL);
}
