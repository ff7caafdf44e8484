/* Bringing an album up to date: moves, then new and changed photos, then deletions and groups. */
#include "album/regroup.h"
#include "album/store.h"
#include "batch/embed.h"
#include "core/parallel.h"

#include <stdlib.h>

/* For each thread, in one transaction: the most work that a kill can undo. */
enum { PHOTOS_AT_ONCE = 32 };

typedef struct {
    fm_album_t *album;
    const fm_options_t *options;
    fm_arena arena;
    fm_survey survey;
    fm_results_t *results;
} updating;

static fm_status_t store_all(fm_album_t *album, const fm_photo_file *files,
                             const fm_results_t *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        FM_TRY(fm_album_store(album, &files[i], &batch->items[i]));
    return FM_OK;
}

/* A photo without a face is ordinary here. */
static void keep_messages(fm_results_t *batch, fm_result *kept)
{
    for (fm_result *item = batch->items; item < batch->items + batch->count; item++) {
        *kept++ = (fm_result){item->status == FM_ERROR_NO_FACE ? FM_OK : item->status,
                              item->messages, item->warning_count, item->scale};
        item->messages = NULL;
    }
}

static fm_status_t take_batch(updating *job, size_t first, size_t count, fm_progress progress,
                              fm_arena *scratch)
{
    fm_photo_file *files = job->survey.unread + first;
    fm_photo_file **each = FM_NEW(scratch, fm_photo_file *, count);
    const fm_pictures_t pictures = {FM_NEW(scratch, fm_picture, count), count};
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        each[i] = &files[i];
        pictures.items[i].path = files[i].path;
    }
    fm_results_t *batch = NULL;
    FM_TRY(fm_take_checksums(each, count, job->options, fm_progress_part(progress, 0, 0, NULL)));
    FM_TRY(fm_embed_pictures(job->album->model, &pictures, FM_FACE_ALL, job->options, progress,
                             &batch));
    fm_status_t status = fm_album_begin(job->album, true);
    if (status == FM_OK)
        status = fm_album_end(job->album, store_all(job->album, files, batch));
    keep_messages(batch, job->results->items + first);
    fm_results_destroy(batch);
    return status;
}

static fm_status_t take_unread(updating *job, fm_progress progress)
{
    const size_t count = job->survey.unread_count;
    const size_t step =
        PHOTOS_AT_ONCE *
        fm_thread_count(fm_option_count(job->options, FM_KEY_THREADS, FM_WHOLE_MODEL));
    job->results = fm_alloc(1, sizeof *job->results + count * sizeof(fm_result));
    if (!job->results)
        return FM_ERROR_MEMORY;
    job->results->count = count;
    fm_status_t status =
        count > 0 ? fm_pipeline_check_pictures(job->album->model->pipeline) : FM_OK;
    for (size_t first = 0; status == FM_OK && first < count; first += step) {
        const size_t size = FM_MIN(count - first, step);
        const fm_progress part = fm_progress_part(progress, (double)first / (double)count,
                                                  (double)(first + size) / (double)count, NULL);
        fm_arena scratch = {0};
        status = take_batch(job, first, size, part, &scratch);
        fm_arena_free(&scratch);
    }
    return status;
}

/* A group that has a name outlives its faces. */
static fm_status_t tidy_and_group(const updating *job, fm_progress progress)
{
    static const char TIDY[] =
        "UPDATE faces SET points = NULL, template = NULL "
        "  WHERE photo IN (SELECT id FROM photos WHERE path IS NULL) AND points NOT NULL;"
        "DELETE FROM photos WHERE path IS NULL AND id NOT IN (SELECT photo FROM faces);"
        "DELETE FROM people WHERE name IS NULL "
        "  AND NOT EXISTS (SELECT 1 FROM faces WHERE person = people.id)";
    for (size_t i = 0; i < job->survey.gone_count; i++)
        FM_TRY(FM_ALBUM_RUN(job->album, "UPDATE photos SET path = NULL WHERE path = ?",
                            {fm_sql_text(job->survey.gone[i])}));
    FM_TRY(fm_sql_script(job->album->sql, TIDY));
    return fm_album_regroup(job->album, job->options, progress);
}

static fm_status_t read_tallies(void *context, const fm_sql_value *columns)
{
    size_t *tallies = context;
    for (size_t i = FM_ALBUM_PHOTOS; i <= FM_ALBUM_UNREADABLE; i++)
        tallies[i] = (size_t)columns[i].number;
    return FM_OK;
}

static fm_status_t update(updating *job, const char *const *paths, size_t count,
                          fm_progress progress)
{
    fm_album_t *album = job->album;
    FM_TRY(fm_album_survey(album, paths, count, job->options,
                           fm_progress_part(progress, 0, 0.02, NULL), &job->arena, &job->survey));
    FM_TRY(take_unread(job, fm_progress_part(progress, 0.02, 0.97, "embedding")));
    FM_TRY(fm_album_begin(album, true));
    FM_TRY(fm_album_end(album, tidy_and_group(job, fm_progress_part(progress, 0.97, 1, NULL))));
    FM_TRY(fm_sql_run(
        album->sql,
        &(fm_query){"SELECT count(*), sum(width NOT NULL AND id NOT IN (SELECT photo FROM faces)), "
                    "sum(width IS NULL) FROM photos WHERE path NOT NULL"},
        read_tallies, album->tallies));
    album->tallies[FM_ALBUM_MOVED] = job->survey.moved_count;
    album->tallies[FM_ALBUM_REMOVED] = job->survey.gone_count + job->survey.displaced_count;
    if (job->survey.empty_folder)
        fm_warn("%.300s holds no photo now, as if its disk were not mounted, so its photos stay in "
                "the index. album.drop_missing=true drops every photo whose file is gone, in any "
                "folder",
                job->survey.empty_folder);
    return FM_OK;
}

fm_status_t fm_album_update(fm_album_t *album, const char *const *paths, size_t count,
                            const fm_options_t *options, fm_progress_fn progress, void *user,
                            fm_results_t **results)
{
    FM_ENTER_MAKING(results);
    FM_REQUIRE(album);
    if (count > 0)
        FM_REQUIRE(paths);
    for (size_t i = 0; i < count; i++)
        FM_REQUIRE(paths[i]);
    updating job = {album, options};
    fm_listener listener = {progress, user};
    const fm_status_t status =
        update(&job, paths, count, (fm_progress){&listener, "listing", 0, 1});
    fm_arena_free(&job.arena);
    if (status == FM_OK)
        *results = job.results;
    else
        fm_results_destroy(job.results);
    return status;
}
