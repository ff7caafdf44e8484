#include "work/sorted_faces.h"

#include "support/escape.h"
#include "support/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GROUP_COLUMN = 18 };

/* The faces of one group of an index, as a stretch of those that are sorted by its id. */
typedef struct {
    uint64_t id;
    size_t first, size;
} stretch;

static int by_id(const void *first, const void *second)
{
    const stretch *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static int by_size(const void *first, const void *second)
{
    const stretch *a = first, *b = second;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size) : by_id(a, b);
}

static void number_groups(sorted_faces *all, const fm_sightings_t *sightings)
{
    arena *memory = all->run->memory;
    stretch *faces = arena_array(memory, all->count, sizeof *faces), *groups = NULL;
    for (size_t i = 0; i < all->count; i++)
        faces[i] = (stretch){fm_sightings_group(sightings, i), i};
    qsort(faces, all->count, sizeof *faces, by_id);
    for (size_t i = 0; i < all->count; i++) {
        if (faces[i].id && (i == 0 || faces[i].id != faces[i - 1].id))
            *APPEND(memory, groups, all->group_count) = (stretch){faces[i].id, i};
        if (groups)
            groups[all->group_count - 1].size++;
    }
    all->groups = arena_array(memory, all->group_count + 1, sizeof *all->groups);
    all->groups->size = groups ? groups->first : all->count;
    if (!groups)
        return;
    qsort(groups, all->group_count, sizeof *groups, by_size);
    for (size_t group = 1; group <= all->group_count; group++) {
        const stretch own = groups[group - 1];
        const char *name = fm_sightings_name(sightings, faces[own.first].first);
        all->groups[group] =
            (face_group){name ? name : arena_format(memory, GROUP_PREFIX "%03" PRIu64, own.id),
                         name, own.size, own.id};
        for (size_t i = 0; i < own.size; i++)
            all->faces[faces[own.first + i].first].group = group;
    }
}

sorted_faces sort_sightings(session *run, const fm_sightings_t *sightings)
{
    const size_t count = fm_sightings_count(sightings);
    sorted_faces all = {run, arena_array(run->memory, count, sizeof(sighting)), count};
    sample *photos = arena_array(run->memory, count, sizeof *photos);
    for (size_t i = 0; i < count; i++) {
        const char *path = fm_sightings_path(sightings, i);
        photos[i] = (sample){path, path};
        const bool is_beside = i > 0 && strcmp(path, photos[i - 1].file) == 0;
        sighting *seen = &all.faces[i];
        *seen = (sighting){is_beside ? seen[-1].item : &photos[i], fm_sightings_faces(sightings, i),
                           .has_box = true, .id = fm_sightings_id(sightings, i),
                           .is_confirmed = fm_sightings_confirmed(sightings, i)};
        fm_faces_box(seen->faces, 0, seen->box, BOX_VALUES);
    }
    number_groups(&all, sightings);
    return all;
}

void print_faces_as_json(const sorted_faces *all)
{
    for (const sighting *seen = all->faces; seen < all->faces + all->count; seen++) {
        const face_group *group = &all->groups[seen->group];
        json_open_sample(seen->item);
        json_pixels("box", seen->has_box ? seen->box : NULL, BOX_VALUES);
        json_text("group", group->title);
        json_text("label", group->label);
        if (seen->id) {
            json_count("face_id", seen->id);
            if (group->id)
                json_count("group_id", group->id);
            else
                json_text("group_id", NULL);
            json_flag("confirmed", seen->is_confirmed);
        }
        json_model_used(all->run);
        json_close('}');
    }
}

void print_faces_as_table(const sorted_faces *all, size_t name_width)
{
    size_t *places = arena_array(all->run->memory, all->group_count + 1, sizeof *places);
    size_t *order = arena_array(all->run->memory, all->count, sizeof *order);
    for (size_t group = 1; group <= all->group_count; group++) {
        places[group] = places[0];
        places[0] += all->groups[group].size;
    }
    for (size_t i = 0; i < all->count; i++)
        order[places[all->faces[i].group]++] = i;
    printf("%-*s  %-*s  box\n", GROUP_COLUMN, "group", (int)name_width, "file");
    for (size_t i = 0; i < all->count; i++) {
        const sighting *seen = &all->faces[order[i]];
        put_plain(stdout, seen->group ? all->groups[seen->group].title : "(none)", GROUP_COLUMN);
        printf("  ");
        put_plain(stdout, seen->item->name, seen->has_box ? name_width : 0);
        if (seen->has_box) {
            printf("  ");
            print_box(seen->box);
        }
        putchar('\n');
    }
}

void print_groups_as_table(const sorted_faces *all)
{
    const char **examples = arena_array(all->run->memory, all->group_count + 1, sizeof *examples);
    for (size_t i = all->count; i-- > 0;)
        examples[all->faces[i].group] = all->faces[i].item->file;
    printf("%6s  %-*s  %6s  first photo\n", "group", GROUP_COLUMN, "name", "faces");
    for (size_t number = 1; number <= all->group_count; number++) {
        const face_group *group = &all->groups[number];
        printf("%6" PRIu64 "  ", group->id);
        put_plain(stdout, group->label ? group->label : "-", GROUP_COLUMN);
        printf("  %6zu  ", group->size);
        put_plain(stdout, examples[number], 0);
        putchar('\n');
    }
}
