/* The lists of Labeled Faces in the Wild, bound to its pictures. */
#ifndef CLI_LFW_PROTOCOL_H
#define CLI_LFW_PROTOCOL_H

#include "session.h"

/* Parts are View 2's folds; or View 1's test set, and then its training set. */
typedef struct {
    size_t view;
    bool unrestricted;
    sample_list samples; /* those that the lists name, with labels only if unrestricted */
    size_t *part_of;     /* for each sample */
    sample_pair *pairs;
    size_t pair_count;
    size_t folds;          /* the parts that are tested */
    size_t pairs_per_fold; /* fold f has those from f * pairs_per_fold on */
} lfw_protocol;

/* Reads DATA, --protocol, --view, --restricted, --unrestricted and --landmarks. */
bool load_lfw_protocol(session *run, lfw_protocol *lfw);

#endif
