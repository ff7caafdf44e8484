/* What is known of faces before they are grouped. */
#ifndef FM_CLUSTER_FACTS_H
#define FM_CLUSTER_FACTS_H

#include "core/memory.h"

#include <facemetric/groups.h>

typedef struct fm_stated_fact {
    size_t face;
    fm_fact_t kind;
    uint64_t id;
} fm_stated_fact;

struct fm_facts {
    fm_stated_fact *items;
    size_t count, capacity;
    uint64_t last_id;
};

typedef struct fm_rejection {
    uint64_t id;
    const struct fm_rejection *next;
} fm_rejection;

/* What all the facts about one face come to. */
typedef struct {
    uint64_t id; /* of the group that it stays in; or 0 */
    bool is_old; /* It has been grouped before, and not been corrected. */
    bool is_ignored;
    const fm_rejection *rejections; /* the groups that it must not join */
} fm_standing;

/* fm_facts_add() for a sound fact, inside another public call. */
fm_status_t fm_facts_append(fm_facts_t *facts, fm_stated_fact fact);

/* Gives the standing of each of `count` faces. `facts` is optional. */
fm_status_t fm_facts_settle(const fm_facts_t *facts, size_t count, fm_arena *arena,
                            const fm_standing **standings);

#endif
