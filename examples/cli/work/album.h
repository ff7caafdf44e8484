/* The faces of many photos in their groups, and showing them as a page or as folders. */
#ifndef CLI_ALBUM_H
#define CLI_ALBUM_H

#include "work/pictures.h"

typedef struct {
    const sample *item;
    outcome result;
    size_t face; /* of that picture */
    size_t group;
} sighting;

typedef struct {
    session *run;
    sighting *faces; /* by photo */
    size_t count;
    fm_groups_t *groups;
    const char **names; /* by group; NULL for group 0 */
} album;

/* Finds out, before the work, whether --output and --report can be written. */
bool check_album_outputs(const session *run);

/* Writes those that are given. */
bool write_album(const album *all);

#endif
