/*
 * A slip on the command line must destroy nothing. So an output replaces only an empty file or an
 * earlier output of its own kind, and never one of the run's inputs.
 */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "session.h"

typedef enum {
    KIND_NONE,
    KIND_MODEL,
    KIND_ARRAY,
    KIND_SCORES,
    KIND_PAGE,
    KIND_DRAWING,
    KIND_REGIONS
} file_kind;

/* How the first line of a score file ends. It starts with the name of a round, such as "split". */
#define PAIR_SCORES_HEADER ",first,second,same,distance,probability\n"
#define PROBE_SCORES_HEADER ",probe,label,person,distance\n"

/* Checks the outputs and inputs that the command line names. `written` is what -o gets. */
bool check_outputs(const session *run, file_kind written);

/* Checks outputs of one kind against the samples, which lists and folders have brought in too. */
bool check_outputs_spare(const sample_list *samples, const char *const *paths, size_t count,
                         file_kind written);

#endif
