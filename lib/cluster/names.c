/*
 * Up to MOST_VOTERS faces of a group are searched for, at a strict rate. A name needs a part of
 * their votes, and most of those that were cast. The groups of one name are joined, the surest
 * first, less the faces whose photo has that name already. A group that often meets an earlier one
 * is somebody else, and stays without the name.
 */
#include "cluster/names.h"

#include "core/parallel.h"
#include "gallery/matches.h"
#include "gallery/search/sweep.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_VOTERS = 16, LEAST_PART = 4 };

static const double RATE_SHARE = 0.2; /* of the default rate */

typedef struct {
    uint32_t root, face;
} member;

/* A group, as a stretch of the members, and one of the voters. */
typedef struct {
    const member *members;
    size_t size, first_voter, voters;
    const char *label;
    size_t votes;
    double distance; /* the sum over those */
} ballot;

typedef struct {
    const fm_gallery_t *gallery;
    const fm_collection *faces;
    ballot *ballots;
    size_t ballot_count;
    uint32_t *voters;
    size_t voter_count;
    fm_matches_t **votes;
} election;

static int by_root(const void *first, const void *second)
{
    const member *a = first, *b = second;
    const uint32_t one = a->root != b->root ? a->root : a->face,
                   other = a->root != b->root ? b->root : b->face;
    return (one > other) - (one < other);
}

static void choose_voters(election *vote, const member *members)
{
    const member *end = members + vote->faces->templates.rows;
    while (members < end) {
        ballot group = {members, 0, vote->voter_count};
        for (; members < end && members->root == group.members->root; members++)
            group.size++;
        group.voters = FM_MIN(group.size, MOST_VOTERS);
        for (size_t i = 0; i < group.voters; i++)
            vote->voters[vote->voter_count++] = group.members[i * group.size / group.voters].face;
        vote->ballots[vote->ballot_count++] = group;
    }
}

static fm_status_t cast_votes(void *context, size_t block, size_t worker)
{
    (void)worker;
    const election *vote = context;
    const fm_matrix templates = vote->faces->templates;
    const size_t first = block * FM_SWEEP_PROBES, length = templates.columns;
    const size_t count = FM_MIN(vote->voter_count - first, FM_SWEEP_PROBES);
    float *probes = fm_alloc(count * length, sizeof *probes);
    if (!probes)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        memcpy(probes + i * length, fm_row(templates, vote->voters[first + i]),
               length * sizeof *probes);
    const fm_question asked = {probes, count, length, 1, FM_DEFAULT_RATE, .factor = RATE_SHARE};
    const fm_status_t status = fm_gallery_ask(vote->gallery, asked, vote->votes + first);
    free(probes);
    return status;
}

static void count_votes(fm_matches_t *const *votes, ballot *group)
{
    for (size_t i = 0; i < group->voters && !group->label; i++) {
        const char *name = fm_matches_identity(votes[i]);
        size_t cast = 0;
        group->votes = 0;
        group->distance = 0;
        for (size_t k = 0; name && k < group->voters; k++) {
            const char *other = fm_matches_identity(votes[k]);
            const bool agrees = other && strcmp(other, name) == 0;
            cast += other != NULL;
            group->votes += agrees;
            group->distance += agrees ? fm_matches_distance(votes[k], 0) : 0;
        }
        if (LEAST_PART * group->votes >= group->voters && 2 * group->votes > cast)
            group->label = name;
    }
}

static int by_claim(const void *first, const void *second)
{
    const ballot *a = first, *b = second;
    if (!a->label || !b->label)
        return !a->label - !b->label;
    if (strcmp(a->label, b->label) != 0)
        return strcmp(a->label, b->label);
    if (a->votes != b->votes)
        return a->votes > b->votes ? -1 : 1;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return by_root(a->members, b->members);
}

static bool is_beside(const uint32_t *siblings, const uint32_t *roots, uint32_t face, uint32_t root)
{
    for (uint32_t other = siblings[face]; other != face; other = siblings[other])
        if (roots[other] == root)
            return true;
    return false;
}

static void join_unless_seen_together(const uint32_t *siblings, const ballot *group, uint32_t root,
                                      uint32_t *roots)
{
    const member *end = group->members + group->size;
    size_t meetings = 0;
    for (const member *next = group->members; next < end; next++)
        meetings += is_beside(siblings, roots, next->face, root);
    if (fm_meet_often(meetings, group->size))
        return;
    for (const member *next = group->members; next < end; next++)
        roots[next->face] = is_beside(siblings, roots, next->face, root) ? next->face : root;
}

static void award_names(const election *vote, fm_arena *arena, uint32_t *roots, const char **labels)
{
    ballot *end = vote->ballots + vote->ballot_count;
    for (ballot *group = vote->ballots; group < end; group++)
        count_votes(vote->votes + group->first_voter, group);
    qsort(vote->ballots, vote->ballot_count, sizeof *vote->ballots, by_claim);
    for (const ballot *group = vote->ballots, *surest = NULL; group < end && group->label;
         group++) {
        if (surest && strcmp(surest->label, group->label) == 0) {
            join_unless_seen_together(vote->faces->siblings, group, surest->members->root, roots);
        } else {
            surest = group;
            labels[group->members->root] = fm_arena_string(arena, group->label);
        }
    }
}

fm_status_t fm_name_groups(const fm_gallery_t *gallery, const fm_collection *faces,
                           fm_progress progress, fm_arena *arena, uint32_t *roots,
                           const char **labels)
{
    const size_t count = faces->templates.rows;
    fm_arena scratch = {0};
    member *members = FM_NEW(&scratch, member, count);
    election vote = {gallery, faces, .ballots = FM_NEW(&scratch, ballot, count),
                     .voters = FM_NEW(&scratch, uint32_t, count),
                     .votes = FM_NEW(&scratch, fm_matches_t *, count)};
    fm_status_t status = FM_ERROR_MEMORY;
    if (!scratch.failed) {
        for (uint32_t face = 0; face < count; face++)
            members[face] = (member){roots[face], face};
        qsort(members, count, sizeof *members, by_root);
        choose_voters(&vote, members);
        status = fm_parallel_for((vote.voter_count + FM_SWEEP_PROBES - 1) / FM_SWEEP_PROBES,
                                 faces->threads, cast_votes, &vote, progress);
    }
    if (status == FM_OK)
        award_names(&vote, arena, roots, labels);
    for (size_t i = 0; i < vote.voter_count; i++)
        fm_matches_destroy(vote.votes[i]);
    fm_arena_free(&scratch);
    return arena->failed ? FM_ERROR_MEMORY : status;
}
