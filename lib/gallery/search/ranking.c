/*
 * A short ranking is kept in order, so its bound is always the least. For a long one, hits gather
 * in a buffer of twice the wanted size, which is sorted and cut whenever it is full.
 */
#include "gallery/search/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_RANKING = 64 };

fm_ranking fm_ranking_new(size_t wanted, fm_arena *arena)
{
    const size_t capacity = 2 * wanted;
    return (fm_ranking){FM_NEW(arena, fm_hit, capacity), 0, capacity, wanted, INFINITY};
}

static int by_person(const void *first, const void *second)
{
    const fm_hit *a = first, *b = second;
    if (a->entry->person != b->entry->person)
        return (uintptr_t)a->entry->person < (uintptr_t)b->entry->person ? -1 : 1;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return strcmp(a->entry->source, b->entry->source);
}

static int by_rank(const void *first, const void *second)
{
    const fm_hit *a = first, *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return strcmp(a->entry->person->label, b->entry->person->label);
}

void fm_ranking_settle(fm_ranking *ranking)
{
    if (ranking->wanted <= SHORT_RANKING)
        return;
    fm_hit *hits = ranking->hits;
    qsort(hits, ranking->count, sizeof *hits, by_person);
    size_t people = 0;
    for (size_t i = 0; i < ranking->count; i++)
        if (people == 0 || hits[i].entry->person != hits[people - 1].entry->person)
            hits[people++] = hits[i];
    qsort(hits, people, sizeof *hits, by_rank);
    ranking->count = FM_MIN(people, ranking->wanted);
    if (people >= ranking->wanted)
        ranking->bound = hits[ranking->wanted - 1].distance;
}

/* It takes the place of its person's farther hit, or else a new one at the end. */
static void insert(fm_ranking *ranking, fm_hit hit)
{
    fm_hit *hits = ranking->hits;
    size_t place = 0;
    while (place < ranking->count && hits[place].entry->person != hit.entry->person)
        place++;
    if (place < ranking->count && by_person(&hit, &hits[place]) >= 0)
        return;
    ranking->count += place == ranking->count && place < ranking->wanted;
    for (; place > 0 && by_rank(&hit, &hits[place - 1]) < 0; place--)
        hits[place] = hits[place - 1];
    hits[place] = hit;
    if (ranking->count == ranking->wanted)
        ranking->bound = hits[ranking->wanted - 1].distance;
}

void fm_ranking_offer(fm_ranking *ranking, const fm_entry *entry, float distance)
{
    if (distance > ranking->bound)
        return;
    if (ranking->wanted <= SHORT_RANKING) {
        insert(ranking, (fm_hit){distance, entry});
        return;
    }
    ranking->hits[ranking->count++] = (fm_hit){distance, entry};
    if (ranking->count == ranking->capacity)
        fm_ranking_settle(ranking);
}
