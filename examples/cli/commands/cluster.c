#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/album.h"
#include "work/data.h"
#include "work/embedding.h"

#include <string.h>

enum { GROUP_COLUMN = 18 };

typedef struct {
    album all;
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
        *APPEND(run->memory, job->all.faces, job->all.count) = (sighting){item, result, i};
    }
    return true;
}

static bool find_groups(sorting *job)
{
    album *all = &job->all;
    const session *run = all->run;
    const size_t length = fm_model_template_length(run->model);
    size_t *photos = arena_array(run->memory, all->count, sizeof *photos);
    for (size_t i = 0; i < all->count; i++)
        photos[i] = (size_t)(all->faces[i].item - job->samples.items);
    progress_start();
    TRY(check(run->gallery
                  ? fm_gallery_cluster(run->gallery, job->templates, all->count, length, photos,
                                       run->options, progress_show, NULL, &all->groups)
                  : fm_model_cluster(run->model, job->templates, all->count, length, photos,
                                     run->options, progress_show, NULL, &all->groups)));
    progress_clear();
    for (size_t i = 0; i < all->count; i++)
        all->faces[i].group = fm_groups_of(all->groups, i);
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
static void name_groups(album *all)
{
    arena *memory = all->run->memory;
    all->names = arena_array(memory, fm_groups_count(all->groups) + 1, sizeof *all->names);
    for (size_t group = 1, number = 0; group <= fm_groups_count(all->groups); group++) {
        all->names[group] = fm_groups_label(all->groups, group);
        while (!all->names[group]) {
            const char *name = arena_format(memory, "group-%03zu", ++number);
            all->names[group] = is_enrolled(all->run, name) ? NULL : name;
        }
    }
}

static void print_face(const album *all, const sighting *seen, size_t width)
{
    float box[BOX_VALUES];
    const bool has_box = !seen->item->vector && box_of(seen->result, seen->face, box);
    if (all->run->json) {
        json_open_sample(seen->item);
        json_pixels("box", has_box ? box : NULL, BOX_VALUES);
        json_text("group", all->names[seen->group]);
        json_text("label", fm_groups_label(all->groups, seen->group));
        json_model_used(all->run);
        json_close('}');
        return;
    }
    put_plain(stdout, seen->group ? all->names[seen->group] : "(none)", GROUP_COLUMN);
    printf("  ");
    put_plain(stdout, seen->item->name, has_box ? width : 0);
    if (has_box) {
        printf("  ");
        print_box(box);
    }
    putchar('\n');
}

/* By group, with the faces that have none last. */
static void print_table(const sorting *job)
{
    const album *all = &job->all;
    const size_t groups = fm_groups_count(all->groups), width = name_width(&job->samples);
    size_t *places = arena_array(all->run->memory, groups + 1, sizeof *places);
    size_t *order = arena_array(all->run->memory, all->count, sizeof *order);
    for (size_t group = 1; group <= groups; group++) {
        places[group] = places[0];
        places[0] += fm_groups_size(all->groups, group);
    }
    for (size_t i = 0; i < all->count; i++)
        order[places[all->faces[i].group]++] = i;
    printf("%-*s  %-*s  box\n", GROUP_COLUMN, "group", (int)width, "file");
    for (size_t i = 0; i < all->count; i++)
        print_face(all, &all->faces[order[i]], width);
    printf("\nfaces: %zu, groups: %zu, faces in no group: %zu, photos without a face: %zu\n",
           all->count, groups, fm_groups_size(all->groups, 0), job->faceless);
    print_model_used(all->run);
}

static bool sort(sorting *job)
{
    session *run = job->all.run;
    TRY(work_on_pictures(run, &job->samples, (picture_work){embed_pictures, collect, true}, job));
    TRY(find_groups(job));
    name_groups(&job->all);
    if (!run->json)
        print_table(job);
    for (size_t i = 0; run->json && i < job->all.count; i++)
        print_face(&job->all, &job->all.faces[i], 0);
    return write_album(&job->all);
}

bool command_cluster(session *run)
{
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
    fm_groups_destroy(job.all.groups);
    job.all.groups = NULL;
    TRY(check_album_outputs(run));
    const bool sorted = sort(&job);
    fm_groups_destroy(job.all.groups);
    for (size_t i = 0; i < job.call_count; i++)
        fm_results_destroy((fm_results_t *)job.calls[i].results);
    return sorted;
}
