/* Finding the pictures below a folder, and the person of each. */
#include "batch/pictures.h"

#include "core/file.h"
#include "core/name.h"
#include "core/progress.h"
#include "core/text.h"
#include "image/decode.h"
#include "learn/labels.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Also those that are not read, so that their photos get an error and do not vanish. */
static const char *const EXTENSIONS[] = {
    "jpg", "jpeg", "jpe",  "jfif", "png", "pgm",  "ppm", "pnm", "pbm", "pam", "heic", "heif",
    "hif", "avif", "webp", "gif",  "tif", "tiff", "bmp", "jxl", "jp2", "j2k", "jxr",  "tga",
    "pcx", "psd",  "dng",  "cr2",  "cr3", "nef",  "arw", "orf", "raf", "rw2", NULL};

/* What macOS, Windows, Linux and the file servers of Synology and QNAP keep for themselves. */
static const char *const SYSTEM_FOLDERS[] = {
    "__MACOSX",  "$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir", "#recycle",
    "#snapshot", "@Recycle",     "@Recently-Snapshot",        NULL};

typedef struct {
    const char *path, *label;
    size_t parent;
    dev_t device;
    ino_t inode;
} folder_visit;

typedef struct {
    const char *path, *name;
    bool is_file; /* for certain, without a look at it */
} folder_entry;

typedef struct {
    fm_pictures_t *pictures;
    bool labels;
    folder_visit *queue; /* every folder so far, level by level */
    size_t count, capacity;
    folder_entry *entries; /* of the latest one */
    size_t entry_count, entry_capacity;
    fm_arena scratch;
} walk;

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names;
}

int fm_path_is_picture(const char *path)
{
    if (!path)
        return 0;
    const char *dot = strrchr(path, '.');
    if (dot && is_among(dot + 1, EXTENSIONS))
        return 1;
    uint8_t start[FM_SIGNATURE_BYTES];
    return fm_starts_like_picture(start, fm_file_peek(path, start, sizeof start));
}

static int by_path(const void *first, const void *second)
{
    return strcmp(((const folder_entry *)first)->path, ((const folder_entry *)second)->path);
}

static char *join(fm_arena *arena, const char *folder, const char *name)
{
    if (strcmp(folder, ".") == 0)
        return fm_arena_string(arena, name);
    const size_t length = strlen(folder), size = length + strlen(name) + 2;
    char *path = FM_NEW(arena, char, size);
    if (path)
        fm_format(path, size, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
    return path;
}

static fm_status_t enqueue(walk *all, folder_visit next)
{
    /* A link that leads back to a folder above would be followed for ever. */
    for (size_t at = next.parent; at < all->count; at = all->queue[at].parent)
        if (all->queue[at].device == next.device && all->queue[at].inode == next.inode)
            return FM_OK;
    folder_visit *queue = fm_grow(all->queue, &all->capacity, all->count + 1, sizeof *queue);
    if (!queue)
        return FM_ERROR_MEMORY;
    all->queue = queue;
    queue[all->count++] = next;
    return FM_OK;
}

/* A link that leads nowhere is listed if it is named like a picture, and will be reported. */
static fm_status_t take_entry(walk *all, size_t at, folder_entry entry)
{
    const char *label = all->queue[at].label;
    struct stat facts;
    if (entry.is_file || stat(entry.path, &facts) != 0 || S_ISREG(facts.st_mode))
        return fm_path_is_picture(entry.path) ? fm_pictures_append(all->pictures, entry.path, label)
                                              : FM_OK;
    if (!S_ISDIR(facts.st_mode))
        return FM_OK;
    return enqueue(all, (folder_visit){entry.path, at == 0 && all->labels ? entry.name : label, at,
                                       facts.st_dev, facts.st_ino});
}

static fm_status_t read_entries(walk *all, DIR *folder, const char *path)
{
    all->entry_count = 0;
    for (const struct dirent *next = NULL; errno = 0, (next = readdir(folder));) {
        if (next->d_name[0] == '.' || is_among(next->d_name, SYSTEM_FOLDERS))
            continue;
        const char *joined = join(&all->scratch, path, next->d_name);
        folder_entry *entries = joined ? fm_grow(all->entries, &all->entry_capacity,
                                                 all->entry_count + 1, sizeof *entries)
                                       : NULL;
        if (!entries)
            return FM_ERROR_MEMORY;
        all->entries = entries;
        entries[all->entry_count++] = (folder_entry){
            joined, joined + strlen(joined) - strlen(next->d_name), next->d_type == DT_REG};
    }
    if (errno != 0)
        return fm_fail_errno("read the folder", path);
    if (all->entries)
        qsort(all->entries, all->entry_count, sizeof *all->entries, by_path);
    return FM_OK;
}

static fm_status_t visit(walk *all, size_t at)
{
    const folder_visit here = all->queue[at];
    DIR *folder = opendir(here.path);
    fm_status_t status =
        folder ? read_entries(all, folder, here.path) : fm_fail_errno("read the folder", here.path);
    if (folder)
        closedir(folder);
    if (status != FM_OK && status != FM_ERROR_MEMORY && at > 0) {
        fm_warn("%s", fm_last_error());
        fm_error_set("%s", "");
        return fm_pictures_append(all->pictures, here.path, here.label);
    }
    for (size_t i = 0; status == FM_OK && i < all->entry_count; i++)
        status = take_entry(all, at, all->entries[i]);
    return status;
}

/*
 * Once the top folder has been read, the rest of the queue is the people's folders. Those that
 * spell one name in several ways all get its normal form.
 */
static fm_status_t unite_spellings(walk *all)
{
    const size_t count = all->count - 1;
    folder_visit *folders = all->queue + 1;
    const char **names = FM_NEW(&all->scratch, const char *, count);
    size_t *spellings = FM_NEW(&all->scratch, size_t, count), person_count = 0;
    if (all->scratch.failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = folders[i].label;
    const int32_t *people = fm_number_labels(names, count, &all->scratch, &person_count);
    if (!people)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        spellings[people[i]]++;
    for (size_t i = 0; i < count; i++) {
        fm_name_buffer buffer;
        fm_name_warn_if_unsupported(names[i]);
        if (spellings[people[i]] > 1)
            folders[i].label = fm_name_copy(fm_name_normalize(names[i], &buffer), &all->scratch);
    }
    return all->scratch.failed ? FM_ERROR_MEMORY : FM_OK;
}

static fm_status_t walk_from(walk *all, const char *folder, fm_progress progress)
{
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return fm_fail_errno("read the folder", folder);
    FM_TRY(enqueue(all, (folder_visit){folder, NULL, SIZE_MAX, facts.st_dev, facts.st_ino}));
    for (size_t at = 0; at < all->count; at++) {
        FM_TRY(visit(all, at));
        if (at == 0 && all->labels)
            FM_TRY(unite_spellings(all));
        FM_TRY(fm_progress_report(progress, (double)(at + 1) / (double)all->count));
    }
    return FM_OK;
}

fm_status_t fm_pictures_append_folder(fm_pictures_t *pictures, const char *folder,
                                      fm_folder_layout_t layout, fm_progress progress)
{
    const size_t before = pictures->count;
    walk all = {pictures, layout == FM_FOLDER_BY_PERSON};
    const fm_status_t status = walk_from(&all, folder, progress);
    if (status != FM_OK)
        pictures->count = before;
    free(all.queue);
    free(all.entries);
    fm_arena_free(&all.scratch);
    return status;
}

fm_status_t fm_pictures_add_folder(fm_pictures_t *pictures, const char *folder,
                                   fm_folder_layout_t layout, fm_progress_fn progress, void *user)
{
    fm_enter();
    FM_REQUIRE(pictures);
    FM_REQUIRE(folder);
    if ((unsigned)layout > FM_FOLDER_BY_PERSON)
        return FM_FAIL(FM_ERROR_ARGUMENT, "%d is no fm_folder_layout_t", (int)layout);
    fm_listener listener = {progress, user};
    return fm_pictures_append_folder(pictures, folder, layout,
                                     (fm_progress){&listener, "listing", 0, 1});
}
