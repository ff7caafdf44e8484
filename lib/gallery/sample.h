/*
 * A bounded sample of a gallery's templates, which depends on what the gallery holds and not on how
 * it came to. People are ordered by a hash of their label, and a person's templates by their bytes.
 * The sample takes everybody's first template, then everybody's second, and so on until it is full.
 */
#ifndef FM_GALLERY_SAMPLE_H
#define FM_GALLERY_SAMPLE_H

#include "decide/decision.h"

struct fm_store;
struct fm_entry;
struct fm_person;

/* In the order above, person by person. A zeroed one is empty. */
typedef struct {
    const struct fm_entry *entries[FM_COHORT_SIZE + 1];
    size_t count;
} fm_sample;

/* Tells the store's sample of a new entry, in constant time. */
void fm_sample_offer(struct fm_store *store, const struct fm_entry *entry);

bool fm_sample_has(const fm_sample *sample, const struct fm_entry *entry);

/* Draws it again, after one of its entries has gone. */
void fm_sample_redraw(struct fm_store *store);

/* The sample, less one person. */
fm_cohort fm_sample_cohort(const struct fm_store *store, const struct fm_person *without);

#endif
