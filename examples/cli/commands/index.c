/* `cluster --index`. */
#include "commands/commands.h"

#include "work/data.h"
#include "work/face_pictures.h"

/* An index keeps the model that it was made with, unless -m and --force say otherwise. */
static bool open_or_create(session *run)
{
    const char *path = given(run, FLAG_INDEX);
    const bool changes_model = given(run, FLAG_MODEL) && given(run, FLAG_FORCE);
    fm_status_t status = FM_ERROR_NOT_FOUND;
    if (!given(run, FLAG_MODEL) || changes_model)
        status = fm_album_open(path, NULL, run->options, &run->album);
    if (status == FM_ERROR_NOT_FOUND &&
        (path_exists(path) || run->given.operand_count > 0 || given(run, FLAG_FILES_FROM))) {
        TRY(load_model(run));
        status = fm_album_open(path, run->model, run->options, &run->album);
    } else if (status == FM_ERROR_NOT_FOUND) {
        return FAIL("there is no index '%s' yet; name the folders that it is to hold", path);
    } else if (status == FM_OK && changes_model) {
        TRY(load_model(run) && check(fm_album_set_model(run->album, run->model)));
    }
    if (status == FM_ERROR_CONFLICT && given(run, FLAG_MODEL) && !changes_model)
        return FAIL("%s with --force, which keeps names and corrections", fm_last_error());
    return check(status) && use_album_model(run);
}

static bool list_paths(session *run, const char ***paths, size_t *count)
{
    for (size_t i = 0; i < run->given.operand_count; i++)
        *APPEND(run->memory, *paths, *count) = run->given.operands[i];
    TRY(add_listed_paths(run, paths, count));
    for (size_t i = 0; i < *count; i++)
        TRY(path_exists((*paths)[i]) || FAIL("there is no folder or file '%s'", (*paths)[i]));
    return true;
}

static bool update(session *run, const char *const *paths, size_t count, size_t *read)
{
    fm_results_t *results = NULL;
    progress_start();
    const fm_status_t status =
        fm_album_update(run->album, paths, count, run->options, progress_show, NULL, &results);
    progress_clear();
    TRY(check(status));
    *read = fm_results_count(results);
    for (size_t i = 0; i < *read; i++) {
        const bool failed = fm_results_status(results, i) != FM_OK;
        warn_for_file();
        if (failed) {
            show_error("%s", fm_last_error());
            run->exit_status = EXIT_ERROR;
        }
    }
    fm_results_destroy(results);
    return true;
}

static void print_summary(const sorted_faces *all, size_t read)
{
    const fm_album_t *album = all->run->album;
    print_groups_as_table(all);
    printf("\nphotos: %zu, read: %zu, moved: %zu, removed: %zu, unreadable: %zu\n",
           fm_album_tally(album, FM_ALBUM_PHOTOS), read, fm_album_tally(album, FM_ALBUM_MOVED),
           fm_album_tally(album, FM_ALBUM_REMOVED), fm_album_tally(album, FM_ALBUM_UNREADABLE));
    printf("faces: %zu, groups: %zu, faces in no group: %zu, photos without a face: %zu\n",
           all->count, all->group_count, all->groups->size,
           fm_album_tally(album, FM_ALBUM_FACELESS));
}

bool update_index(session *run)
{
    const char **paths = NULL;
    size_t count = 0, read = 0;
    TRY(at_most_one_of(&run->given, WITH(INDEX) | WITH(GALLERY)));
    TRY(at_most_one_of(&run->given, WITH(INDEX) | WITH(LANDMARKS)));
    TRY(list_paths(run, &paths, &count) && open_or_create(run) && check_face_pictures(run));
    TRY(update(run, paths, count, &read) && check(fm_album_list(run->album, 0, &run->sightings)));
    const sorted_faces all = sort_sightings(run, run->sightings);
    if (run->json)
        print_faces_as_json(&all);
    else
        print_summary(&all, read);
    return write_face_pictures(&all);
}
