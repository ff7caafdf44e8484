/* What each kind of list means. Like the table reader below them, these touch no file. */
#ifndef CLI_LISTS_H
#define CLI_LISTS_H

#include "input/table.h"

/* A row of a list of files, of labels or of landmarks. What the list does not give is NULL. */
typedef struct {
    const char *file;
    const char *label, *metadata;
    const float *points; /* as fm_image_set_landmarks() takes them */
    size_t line;
} entry;

typedef struct {
    const char *name;
    entry *items;
    size_t count;
    size_t point_count; /* of each row that has points */
} entry_list;

/* One file a line, or the `file` column of a table. */
bool parse_file_list(list_source source, entry_list *entries);

/* Rows of `file,label`. An empty label is none. A `metadata` column is read too. */
bool parse_labelled_files(list_source source, entry_list *entries);

/* One label a line, or the `label` column of a table. A lone "-" is none. */
bool parse_labels(list_source source, entry_list *entries);

/* A header of `file` and NAME_x, NAME_y: for all 28 landmarks, five points, or the eyes. */
bool parse_landmarks(list_source source, entry_list *entries);

typedef struct {
    const char *names[2];
    bool lfw; /* the names are LFW's PERSON/PERSON_NNNN, without an extension */
    bool same;
    size_t line;
} named_pair;

typedef struct {
    const char *name;
    named_pair *items;
    size_t count;
    size_t folds; /* equal runs of pairs, as LFW's first line gives them; otherwise 1 */
} pair_list;

/* Rows of `first,second,same`; or LFW's, of `NAME I J` and `NAME I NAME J`. */
bool parse_pairs(list_source source, pair_list *pairs);

typedef struct {
    const char *name;
    size_t pictures;
    size_t fold; /* counted from 0 */
    size_t line;
} lfw_person;

typedef struct {
    const char *name;
    lfw_person *items;
    size_t count;
} people_list;

/* LFW's rows of `NAME COUNT`. A line of one number starts a fold. */
bool parse_people(list_source source, people_list *people);

/* PERSON/PERSON_NNNN. */
const char *lfw_picture_name(arena *memory, const char *person, size_t number);

#endif
