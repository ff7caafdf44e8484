/* A hash table of chains. Its items begin with an fm_link, and belong to the caller. */
#ifndef FM_CORE_HASH_H
#define FM_CORE_HASH_H

#include "core/status.h"

typedef struct fm_link {
    struct fm_link *next;
    uint64_t hash;
} fm_link;

/* A zeroed one is empty. */
typedef struct {
    fm_link **chains;
    size_t chain_count, count;
} fm_hash_table;

uint64_t fm_hash_bytes(uint64_t seed, const void *bytes, size_t size);

/* Makes space for `count` items in all, so that inserting them cannot fail. */
fm_status_t fm_hash_reserve(fm_hash_table *table, size_t count);

void fm_hash_insert(fm_hash_table *table, fm_link *item);
void fm_hash_remove(fm_hash_table *table, const fm_link *item);

/* The first of a chain that has every item with this hash, among others. */
fm_link *fm_hash_chain(const fm_hash_table *table, uint64_t hash);

/* The first item that has this very hash, or NULL. */
fm_link *fm_hash_find(const fm_hash_table *table, uint64_t hash);

/* Goes through all items, starting from an `after` of NULL. */
fm_link *fm_hash_next(const fm_hash_table *table, const fm_link *after);

/* Frees the table, and each item by free(). */
void fm_hash_free(fm_hash_table *table);

#endif
