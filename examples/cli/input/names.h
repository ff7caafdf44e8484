/* From the names in lists to files and samples. */
#ifndef CLI_NAMES_H
#define CLI_NAMES_H

#include "input/lists.h"
#include "input/samples.h"

/*
 * The file that a list means: looked for in one folder and then in another, as it is written and
 * then as Windows or macOS meant it. One that is nowhere is put into the first folder, to be
 * reported. The result may be `name` itself.
 */
const char *locate_file(arena *memory, const char *name, const char *folder,
                        const char *other_folder);

/* Gives each picture the points of the longest row that its path ends with, by whole components. */
bool attach_landmarks(const entry_list *rows, sample_list *samples);

/* Finds samples by how their paths end. */
typedef struct {
    arena *memory;
    const sample_list *samples;
    struct indexed_path *paths;
} name_index;

name_index index_samples(arena *memory, const sample_list *samples);

/* The one sample of this name, or a vector by its row. `list` and `line` are for the message. */
bool find_sample(const name_index *index, const char *name, bool lfw, const char *list, size_t line,
                 size_t *found);

/* One sample_pair for each of the list's. */
bool find_pairs(const name_index *index, const pair_list *list, sample_pair **pairs);

#endif
