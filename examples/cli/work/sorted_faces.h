/* The faces of many photos in their groups, and listing them. */
#ifndef CLI_SORTED_FACES_H
#define CLI_SORTED_FACES_H

#include "work/pictures.h"

#define GROUP_PREFIX "group-"

typedef struct {
    const sample *item;
    const fm_faces_t *faces; /* of that picture; NULL for a vector */
    size_t face;
    bool has_box;
    float box[BOX_VALUES];
    size_t group;

    uint64_t id; /* in an index; or 0 */
    bool is_confirmed;
} sighting;

typedef struct {
    const char *title; /* its label, or one that is made of a number; NULL for group 0 */
    const char *label;
    size_t size;
    uint64_t id; /* in an index; or 0 */
} face_group;

typedef struct {
    session *run;
    sighting *faces; /* by photo */
    size_t count;
    face_group *groups; /* from 1, the largest first; group 0 has the faces that are in none */
    size_t group_count;
} sorted_faces;

/* What an index has listed. The sightings must outlive the result. */
sorted_faces sort_sightings(session *run, const fm_sightings_t *sightings);

/* A line for each face. */
void print_faces_as_json(const sorted_faces *all);

/* A row for each face, by group; those that have none come last. */
void print_faces_as_table(const sorted_faces *all, size_t name_width);

/* A row for each group of an index, with one of its photos. */
void print_groups_as_table(const sorted_faces *all);

#endif
