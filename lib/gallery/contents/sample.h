/*
 * A bounded sample of a gallery's templates, which depends on what the gallery holds and not on how
 * it came to. People are ordered by a hash of their label, and a person's templates by their bytes.
 * The sample takes everybody's first template, then everybody's second, and so on until it is full.
 */
#ifndef FM_GALLERY_CONTENTS_SAMPLE_H
#define FM_GALLERY_CONTENTS_SAMPLE_H

#include "decide/decision.h"
#include "gallery/contents/person.h"

/* In the order above, person by person. A zeroed one is empty. */
typedef struct {
    const fm_entry *entries[FM_COHORT_SIZE + 1];
    size_t count;
} fm_sample;

/* Tells the sample of a new entry, in constant time. */
void fm_sample_offer(fm_sample *sample, const fm_rows *templates, const fm_entry *entry);

bool fm_sample_has(const fm_sample *sample, const fm_entry *entry);

/* The sample, without the person who has this label. */
fm_cohort fm_sample_cohort(const fm_sample *sample, const fm_rows *templates, const char *without);

#endif
