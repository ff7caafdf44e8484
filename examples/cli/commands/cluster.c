#include "commands/commands.h"

#include "work/data.h"
#include "work/embedding.h"
#include "work/face_pictures.h"

#include <string.h>

typedef struct {
    sorted_faces all;
    fm_groups_t *groups;
    sample_list samples;
    float *templates;
    size_t faceless;
    outcome *calls; /* The first outcome of each, to destroy its results. */
    size_t call_count;
} sorting;

static fm_status_t embed_pictures(void *context, const fm_pictures_t *pictures,
                                  fm_progress_fn progress, void *user, fm_results_t **results)
{
    sorting *job = context;
    const session *run = job->all.run;
    const bool is_photo = strcmp(fm_model_info(run->model, "input"), "photo") == 0;
    const fm_status_t status =
        fm_model_embed_pictures(run->model, pictures, is_photo ? FM_FACE_ALL : FM_FACE_LARGEST,
                                run->options, progress, user, results);
    *APPEND(run->memory, job->calls, job->call_count) = (outcome){*results};
    return status;
}

/* A photo without a face is ordinary here. */
static bool collect(void *context, const sample *item, outcome result)
{
    sorting *job = context;
    session *run = job->all.run;
    const size_t length = fm_model_template_length(run->model);
    SCRATCH(scratch);
    embedded faces = {0};
    if (item->vector)
        faces = embed_vector(run, item, &scratch);
    else if (result.results && fm_results_status(result.results, result.index) == FM_ERROR_NO_FACE)
        job->faceless++;
    else if (succeeded(run, item, result)) {
        faces = copy_faces(run, result, &scratch);
        job->faceless += faces.count == 0;
    }
    for (size_t i = 0; i < faces.count; i++) {
        job->templates =
            arena_extend(run->memory, job->templates, job->all.count, length * sizeof(float));
        memcpy(job->templates + job->all.count * length, faces.templates + i * length,
               length * sizeof(float));
        sighting *seen = APPEND(run->memory, job->all.faces, job->all.count);
        *seen = (sighting){item, faces.faces, i};
        seen->has_box = !item->vector && box_of(result, i, seen->box);
    }
    return true;
}

static bool find_groups(sorting *job)
{
    sorted_faces *all = &job->all;
    const session *run = all->run;
    const size_t length = fm_model_template_length(run->model);
    size_t *photos = arena_array(run->memory, all->count, sizeof *photos);
    for (size_t i = 0; i < all->count; i++)
        photos[i] = (size_t)(all->faces[i].item - job->samples.items);
    progress_start();
    TRY(check(run->gallery
                  ? fm_gallery_cluster(run->gallery, job->templates, all->count, length, photos,
                                       run->options, progress_show, NULL, &job->groups)
                  : fm_model_cluster(run->model, job->templates, all->count, length, photos,
                                     run->options, progress_show, NULL, &job->groups)));
    progress_clear();
    for (size_t i = 0; i < all->count; i++)
        all->faces[i].group = fm_groups_of(job->groups, i);
    return true;
}

static bool is_enrolled(const session *run, const char *name)
{
    fm_roster_t *roster = NULL;
    const bool listed = run->gallery && fm_gallery_list(run->gallery, name, &roster) == FM_OK;
    fm_roster_destroy(roster);
    return listed;
}

/* The gallery may hold the groups of an earlier run under the names that they got there. */
static void name_groups(sorted_faces *all, const fm_groups_t *groups)
{
    arena *memory = all->run->memory;
    all->group_count = fm_groups_count(groups);
    all->groups = arena_array(memory, all->group_count + 1, sizeof *all->groups);
    for (size_t group = 0, number = 0; group <= all->group_count; group++) {
        const char *label = fm_groups_label(groups, group), *title = label;
        while (group > 0 && !title) {
            title = arena_format(memory, GROUP_PREFIX "%03zu", ++number);
            title = is_enrolled(all->run, title) ? NULL : title;
        }
        all->groups[group] = (face_group){title, label, fm_groups_size(groups, group)};
    }
}

static bool sort(sorting *job)
{
    sorted_faces *all = &job->all;
    TRY(work_on_pictures(all->run, &job->samples, (picture_work){embed_pictures, collect, true},
                         job));
    TRY(find_groups(job));
    name_groups(all, job->groups);
    if (all->run->json) {
        print_faces_as_json(all);
    } else {
        print_faces_as_table(all, name_width(&job->samples));
        printf("\nfaces: %zu, groups: %zu, faces in no group: %zu, photos without a face: %zu\n",
               all->count, all->group_count, all->groups->size, job->faceless);
        print_model_used(all->run);
    }
    return write_face_pictures(all);
}

bool command_cluster(session *run)
{
    if (given(run, FLAG_INDEX))
        return update_index(run);
    if (given(run, FLAG_FORCE))
        return FAIL("--force goes with --index, to give that another model");
    sorting job = {{run}};
    TRY(load_files(run, &job.samples) && load_gallery_or_model(run, false));
    for (size_t i = 0; i < job.samples.count; i++)
        if (job.samples.items[i].vector && (given(run, FLAG_REPORT) || given(run, FLAG_OUTPUT)))
            return FAIL("--report and --output show pictures, and '%s' holds vectors",
                        job.samples.items[i].file);
    if (given(run, FLAG_OUTPUT) && strcmp(fm_model_info(run->model, "input"), "photo") != 0)
        warn("this model takes faces that are cropped already: give it those, and not the crops of "
             "--output");
    TRY(find_groups(&job)); /* Of no faces, to learn early that the model cannot. */
    fm_groups_destroy(job.groups);
    job.groups = NULL;
    TRY(check_face_pictures(run));
    const bool sorted = sort(&job);
    fm_groups_destroy(job.groups);
    for (size_t i = 0; i < job.call_count; i++)
        fm_results_destroy((fm_results_t *)job.calls[i].results);
    return sorted;
}
