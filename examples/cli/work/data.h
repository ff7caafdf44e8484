/* From DATA and FILE... on the command line to samples. */
#ifndef CLI_DATA_H
#define CLI_DATA_H

#include "input/lists.h"
#include "session.h"

bool read_list(session *run, const char *path, arena *rows, list_source *source);

/* Adds a folder of PERSON/PHOTO, a list of `file,label`, or vectors with the optional `labels`. */
bool add_data(session *run, const char *path, const char *labels, sample_list *samples);

/* Adds a picture, every picture below a folder, or every row of a .npy file; without labels. */
bool add_file(session *run, const char *path, sample_list *samples);

/* Applies --landmarks, if it is given. */
bool add_landmarks(session *run, sample_list *samples);

/* The one operand as DATA, with --labels; and the same with --landmarks too. */
bool add_operand_data(session *run, sample_list *samples);
bool load_data(session *run, sample_list *samples);

/* Appends the paths that --files-from lists, if it is given, to a growing array. */
bool add_listed_paths(session *run, const char ***paths, size_t *count);

/* The operands and --files-from as FILE..., with --landmarks. */
bool load_files(session *run, sample_list *samples);

/* Leaves out the samples without a label, and says so. It is an error if none is left. */
bool keep_labelled(sample_list *samples);

/* Reads --pairs, whose names are those of `samples`; if that is empty, of files, which it adds. */
bool load_pairs(session *run, sample_list *samples, sample_pair **pairs, size_t *count);

/* The samples of each person. People are in the order of their names, and so are their files. */
typedef struct {
    size_t count;
    size_t *members; /* person p has members[starts[p]] up to members[starts[p + 1]] */
    size_t *starts;
    size_t *person_of; /* for each sample */
} people;

/* Every sample must have a label. */
people group_by_person(arena *memory, const sample_list *samples);

/* The width of a table's column of the samples' names. */
size_t name_width(const sample_list *samples);

#endif
