#include "core/hash.h"

#include "core/memory.h"
#include "core/random.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return fm_random_bits(&(fm_random){hash ^ word});
}

/* In several lanes, whose multiplications overlap. */
uint64_t fm_hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    enum { LANES = 4 };
    uint64_t lanes[LANES] = {seed, seed, seed, seed}, words[LANES];
    const uint8_t *next = bytes;
    size_t left = size;
    for (; left >= sizeof words; left -= sizeof words, next += sizeof words) {
        memcpy(words, next, sizeof words);
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = mix(lanes[lane], words[lane]);
    }
    memset(words, 0, sizeof words);
    memcpy(words, next, left);
    uint64_t hash = size;
    for (int lane = 0; lane < LANES; lane++)
        hash = mix(hash, mix(lanes[lane], words[lane]));
    return hash;
}

/* The number of chains is a power of two. */
static fm_link **head_of(const fm_hash_table *table, uint64_t hash)
{
    return &table->chains[hash & (table->chain_count - 1)];
}

fm_status_t fm_hash_reserve(fm_hash_table *table, size_t count)
{
    if (count <= table->chain_count)
        return FM_OK;
    fm_hash_table grown = {.chain_count = 1};
    while (grown.chain_count < count)
        grown.chain_count *= 2;
    grown.chains = fm_alloc(grown.chain_count, sizeof(fm_link *));
    if (!grown.chains)
        return FM_ERROR_MEMORY;
    for (size_t chain = 0; chain < table->chain_count; chain++) {
        for (fm_link *item = table->chains[chain], *next = NULL; item; item = next) {
            next = item->next;
            fm_hash_insert(&grown, item);
        }
    }
    free(table->chains);
    *table = grown;
    return FM_OK;
}

void fm_hash_insert(fm_hash_table *table, fm_link *item)
{
    fm_link **head = head_of(table, item->hash);
    item->next = *head;
    *head = item;
    table->count++;
}

void fm_hash_remove(fm_hash_table *table, const fm_link *item)
{
    fm_link **place = head_of(table, item->hash);
    while (*place != item)
        place = &(*place)->next;
    *place = item->next;
    table->count--;
}

fm_link *fm_hash_chain(const fm_hash_table *table, uint64_t hash)
{
    return table->chains ? *head_of(table, hash) : NULL;
}

fm_link *fm_hash_find(const fm_hash_table *table, uint64_t hash)
{
    fm_link *item = fm_hash_chain(table, hash);
    while (item && item->hash != hash)
        item = item->next;
    return item;
}

fm_link *fm_hash_next(const fm_hash_table *table, const fm_link *after)
{
    fm_link *item = after ? after->next : NULL;
    size_t chain = after ? (size_t)(head_of(table, after->hash) - table->chains) + 1 : 0;
    while (!item && chain < table->chain_count)
        item = table->chains[chain++];
    return item;
}

void fm_hash_free(fm_hash_table *table)
{
    for (size_t chain = 0; chain < table->chain_count; chain++) {
        for (fm_link *item = table->chains[chain], *next = NULL; item; item = next) {
            next = item->next;
            free(item);
        }
    }
    free(table->chains);
    *table = (fm_hash_table){0};
}
