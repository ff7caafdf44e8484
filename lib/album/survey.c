/*
 * A photo is *stale* if its file is gone or has changed. Before anything is embedded, each unread
 * file is compared with the stale photos of its size. So moves are followed even where files have
 * swapped names, and a file is read for this only if it may be one that has moved.
 */
#include "album/survey.h"

#include "core/file.h"
#include "core/parallel.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000 };

typedef struct {
    fm_photo_file file;
    int64_t id;
    bool is_listed, is_stale, is_gone, is_displaced;
    size_t
        left; /* If it has moved: how much of its old path is not in the new one, up to a slash. */
} known_photo;

/* A folder that the caller has named. */
typedef struct {
    const char *path;
    size_t pictures;
} root;

typedef struct {
    fm_album_t *album;
    const fm_options_t *options;
    fm_arena *arena;
    fm_survey *result;
    fm_pictures_t listing;
    root *roots;
    size_t root_count;
    known_photo *known; /* by path */
    size_t known_count, known_capacity;
    known_photo **stale; /* by contents */
    size_t stale_count;
} surveying;

static int by_path(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static fm_status_t read_known(void *context, const fm_sql_value *columns)
{
    surveying *job = context;
    known_photo *grown =
        fm_grow(job->known, &job->known_capacity, job->known_count + 1, sizeof *grown);
    if (!grown)
        return FM_ERROR_MEMORY;
    job->known = grown;
    const char *path =
        fm_arena_string(job->arena, columns[1].type == FM_SQL_TEXT ? columns[1].bytes : "");
    grown[job->known_count++] =
        (known_photo){{path, columns[2].number, columns[3].number, (uint32_t)columns[4].number},
                      columns[0].number};
    return path ? FM_OK : FM_ERROR_MEMORY;
}

static known_photo *known_at(const surveying *job, const char *path)
{
    return job->known ? bsearch(&path, job->known, job->known_count, sizeof *job->known, by_path)
                      : NULL;
}

static fm_status_t list_root(surveying *job, const char *given, fm_progress progress)
{
    char path[PATH_MAX];
    struct stat facts;
    if (!realpath(given, path) || stat(path, &facts) != 0)
        return fm_fail_errno("read", given);
    const size_t before = job->listing.count;
    FM_TRY(S_ISDIR(facts.st_mode)
               ? fm_pictures_append_folder(&job->listing, path, FM_FOLDER_UNLABELLED, progress)
               : fm_pictures_append(&job->listing, path, NULL));
    if (S_ISDIR(facts.st_mode))
        job->roots[job->root_count++] =
            (root){fm_arena_string(job->arena, path), job->listing.count - before};
    return job->arena->failed ? FM_ERROR_MEMORY : FM_OK;
}

/* A file that cannot be looked at is unread too, so that reading it tells why. */
static void compare_file(surveying *job, const char *path)
{
    fm_photo_file file = {path, -1};
    struct stat facts;
    if (stat(path, &facts) == 0)
        file = (fm_photo_file){path, facts.st_size,
                               (int64_t)((uint64_t)facts.st_mtim.tv_sec * NANOSECONDS +
                                         (uint64_t)facts.st_mtim.tv_nsec)};
    known_photo *photo = known_at(job, path);
    const bool is_current =
        photo && photo->file.size == file.size && photo->file.modified == file.modified;
    if (photo && file.size >= 0) {
        photo->is_listed = true;
        photo->is_stale = !is_current;
    }
    if (!is_current) {
        file.path = fm_arena_string(job->arena, path);
        job->result->unread[job->result->unread_count++] = file;
    }
}

static fm_status_t compare_listing(surveying *job)
{
    fm_picture *items = job->listing.items;
    const size_t count = job->listing.count;
    job->result->unread = FM_NEW(job->arena, fm_photo_file, count);
    if (items)
        qsort(items, count, sizeof *items, by_path);
    for (size_t i = 0; items && !job->arena->failed && i < count; i++)
        if (i == 0 || strcmp(items[i].path, items[i - 1].path) != 0)
            compare_file(job, items[i].path);
    return job->arena->failed ? FM_ERROR_MEMORY : FM_OK;
}

/* Of several, one that has pictures. */
static const root *root_above(const surveying *job, const char *path)
{
    const root *found = NULL;
    for (const root *next = job->roots; next < job->roots + job->root_count; next++) {
        const size_t length = strlen(next->path);
        if (strncmp(path, next->path, length) == 0 && (path[length] == '/' || length == 1) &&
            (!found || next->pictures))
            found = next;
    }
    return found;
}

static void look_for_missing(surveying *job, known_photo *photo)
{
    const char *path = photo->file.path;
    if (access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR))
        return;
    const root *folder = root_above(job, path);
    photo->is_stale = true;
    photo->is_gone = (folder && folder->pictures > 0) ||
                     fm_option_flag(job->options, FM_KEY_ALBUM_DROP_MISSING, FM_WHOLE_MODEL);
}

static int by_contents(const void *first, const void *second)
{
    const known_photo *a = *(known_photo *const *)first, *b = *(known_photo *const *)second;
    if (a->file.size != b->file.size)
        return a->file.size < b->file.size ? -1 : 1;
    return a->file.crc != b->file.crc ? (a->file.crc < b->file.crc ? -1 : 1) : (a > b) - (a < b);
}

/* The place of the first stale photo with these contents, or of the next one in their order. */
static size_t first_like(const surveying *job, int64_t size, uint32_t crc)
{
    size_t low = 0;
    for (size_t high = job->stale_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const fm_photo_file *file = &job->stale[middle]->file;
        if (file->size < size || (file->size == size && file->crc < crc))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_contents(const known_photo *photo, const fm_photo_file *file)
{
    return file->has_crc && photo->file.size == file->size && photo->file.crc == file->crc;
}

static known_photo *stale_twin(const surveying *job, const fm_photo_file *file)
{
    for (size_t i = first_like(job, file->size, file->crc);
         i < job->stale_count && has_contents(job->stale[i], file); i++)
        if (job->stale[i]->is_stale)
            return job->stale[i];
    return NULL;
}

/* The length of what `from` begins with, before the last components that `to` has too; or 0. */
static size_t part_left(const char *from, const char *to)
{
    size_t length = 0;
    for (size_t a = strlen(from), b = strlen(to); a > 0 && b > 0 && from[--a] == to[--b];)
        length = from[a] == '/' ? a : length;
    return length;
}

/* A photo whose path is taken is thereby dropped, unless it is found elsewhere. */
static fm_status_t relink(surveying *job, known_photo *photo, const fm_photo_file *file)
{
    known_photo *displaced = known_at(job, file->path);
    if (displaced && displaced->is_stale)
        displaced->is_displaced = true;
    job->result->moved_count += displaced != photo;
    photo->left = part_left(photo->file.path, file->path);
    photo->is_stale = photo->is_gone = photo->is_displaced = false;
    FM_TRY(FM_ALBUM_RUN(job->album, "UPDATE photos SET path = NULL WHERE path = ?",
                        {fm_sql_text(file->path)}));
    return FM_ALBUM_RUN(
        job->album, "UPDATE photos SET path = ?, modified = ? WHERE id = ?",
        {fm_sql_text(file->path), fm_sql_number(file->modified), fm_sql_number(photo->id)});
}

/* A file that was only touched keeps its own photo, before any copy of it can take that. */
static fm_status_t relink_all(surveying *job)
{
    fm_survey *result = job->result;
    for (int may_move = 0; may_move < 2; may_move++) {
        size_t kept = 0;
        for (const fm_photo_file *file = result->unread;
             file < result->unread + result->unread_count; file++) {
            known_photo *photo = may_move ? stale_twin(job, file) : known_at(job, file->path);
            if (photo && has_contents(photo, file))
                FM_TRY(relink(job, photo, file));
            else
                result->unread[kept++] = *file;
        }
        result->unread_count = kept;
    }
    return FM_OK;
}

static fm_status_t follow_moves(surveying *job, fm_progress progress)
{
    fm_survey *result = job->result;
    job->stale = FM_NEW(job->arena, known_photo *, job->known_count);
    fm_photo_file **suspects = FM_NEW(job->arena, fm_photo_file *, result->unread_count);
    if (job->arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < job->known_count; i++) {
        if (!job->known[i].is_listed)
            look_for_missing(job, &job->known[i]);
        if (job->known[i].is_stale)
            job->stale[job->stale_count++] = &job->known[i];
    }
    qsort(job->stale, job->stale_count, sizeof(known_photo *), by_contents);
    size_t count = 0;
    for (fm_photo_file *file = result->unread; file < result->unread + result->unread_count;
         file++) {
        const size_t place = first_like(job, file->size, 0);
        if (place < job->stale_count && job->stale[place]->file.size == file->size)
            suspects[count++] = file;
    }
    if (count == 0)
        return FM_OK;
    FM_TRY(fm_take_checksums(suspects, count, job->options, progress));
    FM_TRY(fm_album_begin(job->album, true));
    return fm_album_end(job->album, relink_all(job));
}

/*
 * A folder that has vanished may be on a disk that is not mounted. But if most of its photos have
 * turned up elsewhere, it was renamed, and the others were deleted.
 */
static void drop_left_behind(const surveying *job)
{
    known_photo *known = job->known;
    for (size_t i = 0; i < job->known_count; i++) {
        const char *path = known[i].file.path;
        const size_t length = known[i].left;
        char folder[PATH_MAX];
        if (length == 0 || snprintf(folder, sizeof folder, "%.*s", (int)length, path) < 0 ||
            access(folder, F_OK) == 0)
            continue;
        size_t first = i, end = i, moved = 0;
        while (first > 0 && strncmp(known[first - 1].file.path, path, length + 1) == 0)
            first--;
        while (end < job->known_count && strncmp(known[end].file.path, path, length + 1) == 0)
            moved += !known[end++].is_stale;
        for (size_t k = first; 2 * moved > end - first && k < end; k++)
            known[k].is_gone = known[k].is_stale;
        i = end - 1;
    }
}

static fm_status_t list_gone(const surveying *job)
{
    drop_left_behind(job);
    fm_survey *result = job->result;
    result->gone = FM_NEW(job->arena, const char *, job->stale_count);
    for (size_t i = 0; result->gone && i < job->stale_count; i++) {
        const known_photo *photo = job->stale[i];
        const root *folder = root_above(job, photo->file.path);
        result->displaced_count += photo->is_displaced;
        if (photo->is_gone)
            result->gone[result->gone_count++] = photo->file.path;
        else if (photo->is_stale && folder && folder->pictures == 0)
            result->empty_folder = folder->path;
    }
    return result->gone ? FM_OK : FM_ERROR_MEMORY;
}

static fm_status_t survey_paths(surveying *job, const char *const *paths, size_t count,
                                fm_progress progress)
{
    const fm_progress listing = fm_progress_part(progress, 0, 0.2, "listing");
    for (size_t i = 0; i < count; i++)
        FM_TRY(list_root(job, paths[i], fm_progress_step(listing, i, count)));
    FM_TRY(fm_sql_run(
        job->album->sql,
        &(fm_query){
            "SELECT id, path, size, modified, crc FROM photos WHERE path NOT NULL ORDER BY path"},
        read_known, job));
    FM_TRY(compare_listing(job));
    FM_TRY(follow_moves(job, fm_progress_part(progress, 0.2, 1, "following moves")));
    return list_gone(job);
}

fm_status_t fm_album_survey(fm_album_t *album, const char *const *paths, size_t count,
                            const fm_options_t *options, fm_progress progress, fm_arena *arena,
                            fm_survey *survey)
{
    *survey = (fm_survey){0};
    surveying job = {album, options, arena, survey, .roots = FM_NEW(arena, root, count)};
    const fm_status_t status =
        job.roots ? survey_paths(&job, paths, count, progress) : FM_ERROR_MEMORY;
    free(job.listing.items);
    fm_arena_free(&job.listing.arena);
    free(job.known);
    return status;
}

typedef struct {
    fm_photo_file *const *files;
    size_t limit;
} checksum_job;

static fm_status_t take_checksum(void *context, size_t index, size_t worker)
{
    (void)worker;
    const checksum_job *job = context;
    fm_photo_file *file = job->files[index];
    void *bytes = NULL;
    size_t size = 0;
    if (file->has_crc || fm_path_is_special(file->path))
        return FM_OK;
    const fm_status_t status =
        fm_file_read(file->path, job->limit, "limit.image_bytes", &bytes, &size);
    file->has_crc = status == FM_OK;
    file->crc = file->has_crc ? fm_crc32(bytes, size) : 0;
    free(bytes);
    if (status != FM_ERROR_MEMORY)
        fm_error_set("%s", "");
    return status == FM_ERROR_MEMORY ? status : FM_OK;
}

fm_status_t fm_take_checksums(fm_photo_file *const *files, size_t count,
                              const fm_options_t *options, fm_progress progress)
{
    checksum_job job = {files, fm_option_count(options, FM_KEY_LIMIT_IMAGE_BYTES, FM_WHOLE_MODEL)};
    return fm_parallel_for(count, fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL),
                           take_checksum, &job, progress);
}
