/* Keeps the nearest people, each by their nearest template, out of a stream of templates. */
#ifndef FM_GALLERY_SEARCH_RANKING_H
#define FM_GALLERY_SEARCH_RANKING_H

#include "gallery/contents/contents.h"

typedef struct {
    float distance;
    const fm_entry *entry;
} fm_hit;

typedef struct {
    fm_hit *hits;
    size_t count, capacity, wanted;
    float bound; /* no template farther than this can be among the wanted; it only falls */

    float *fetched;     /* space for a template that is not in memory */
    fm_status_t status; /* of reading those */
} fm_ranking;

/* For 1 or more people. Its `hits` are NULL if the arena fails. */
fm_ranking fm_ranking_new(size_t wanted, fm_arena *arena);

void fm_ranking_offer(fm_ranking *ranking, const fm_entry *entry, float distance);

/* Leaves at most `wanted` hits, one a person, by distance and then by label. */
void fm_ranking_settle(fm_ranking *ranking);

#endif
