#include "core/path.h"

#include "core/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

/* File times advance in steps: of the kernel's tick, or of two seconds where they have no fraction.
 */
static const double FINE_STEP_SECONDS = 0.02, COARSE_STEP_SECONDS = 2;

bool fm_path_is_special(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && (!S_ISREG(facts.st_mode) || facts.st_nlink == 0);
}

const char *fm_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool fm_path_beside(const char *path, const char *name, char joined[PATH_MAX])
{
    errno = ENAMETOOLONG;
    const int folder_length = (int)(fm_path_name(path) - path);
    return fm_format(joined, PATH_MAX, "%.*s%s", folder_length, path, name) < PATH_MAX;
}

/* realpath() cannot do this for a link to a file that is yet to be made. */
static bool follow_links(const char *path, char followed[PATH_MAX])
{
    if (!fm_path_beside("", path, followed))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX] = "", next[PATH_MAX];
        if (readlink(followed, target, sizeof target - 1) < 0)
            return true;
        if (!fm_path_beside(target[0] == '/' ? "" : followed, target, next))
            return false;
        memcpy(followed, next, strlen(next) + 1);
    }
    errno = ELOOP;
    return false;
}

fm_status_t fm_path_resolve(const char *path, char resolved[PATH_MAX])
{
    if (*fm_path_name(path) == '\0')
        return FM_FAIL(FM_ERROR_ARGUMENT, "'%.600s' does not name a file", path);
    char followed[PATH_MAX], folder[PATH_MAX], real[PATH_MAX];
    if (!follow_links(path, followed) || !fm_path_beside(followed, ".", folder) ||
        !realpath(folder, real))
        return fm_fail_errno("reach", path);
    const char *separator = strcmp(real, "/") == 0 ? "" : "/";
    if (fm_format(resolved, PATH_MAX, "%s%s%s", real, separator, fm_path_name(followed)) >=
        PATH_MAX)
        return FM_FAIL(FM_ERROR_IO, "the path of %.600s is too long", path);
    return FM_OK;
}

fm_status_t fm_path_absolute(const char *path, char absolute[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder))
        return fm_fail_errno("reach", path);
    if (fm_format(absolute, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path) >= PATH_MAX)
        return FM_FAIL(FM_ERROR_IO, "the path of %.600s is too long", path);
    return FM_OK;
}

fm_path_state fm_path_look(const char *path)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    fm_path_state state = {0};
    state.exists = stat(path, &state.facts) == 0;
    state.is_absent = !state.exists && (errno == ENOENT || errno == ENOTDIR);
    const struct timespec changed = state.facts.st_ctim;
    const double age =
        difftime(now.tv_sec, changed.tv_sec) + 1e-9 * (double)(now.tv_nsec - changed.tv_nsec);
    state.is_settled = fabs(age) > (changed.tv_nsec ? FINE_STEP_SECONDS : COARSE_STEP_SECONDS);
    return state;
}

static bool same_time(struct timespec first, struct timespec second)
{
    return first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec;
}

bool fm_path_states_match(const fm_path_state *first, const fm_path_state *second)
{
    const struct stat *a = &first->facts, *b = &second->facts;
    return first->is_absent == second->is_absent && a->st_dev == b->st_dev &&
           a->st_ino == b->st_ino && a->st_size == b->st_size && same_time(a->st_mtim, b->st_mtim);
}

/* `cp -p` can put back the time of the last write, but not that of the last change. */
bool fm_path_is_unchanged(const char *path, const fm_path_state *earlier)
{
    const fm_path_state now = fm_path_look(path);
    return earlier->is_settled && fm_path_states_match(earlier, &now) &&
           same_time(earlier->facts.st_ctim, now.facts.st_ctim);
}
