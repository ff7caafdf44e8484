/* The people of a gallery, and their templates. */
#ifndef FM_GALLERY_CONTENTS_PERSON_H
#define FM_GALLERY_CONTENTS_PERSON_H

#include "core/hash.h"

/* A person has at least one entry. */
typedef struct fm_person {
    fm_link link;   /* by the key of the label, so all spellings of a name have one hash */
    uint64_t order; /* in the sample: a hash of the label that is the same in every gallery */
    struct fm_entry *entries; /* the newest first */
    size_t entry_count;
    uint64_t entry_hashes; /* their sum */
    char *metadata;        /* for free(), or NULL */
    size_t unwritten;      /* These two are for the journal, while it is being committed. */
    bool was_moved;
    char label[];
} fm_person;

/* One template of a person. */
typedef struct fm_entry {
    fm_link link; /* by person and template */
    fm_person *person;
    struct fm_entry *next; /* of that person */
    size_t row;
    char source[];
} fm_entry;

/* Packed rows of one size, with one for each entry. */
typedef struct {
    uint8_t *bytes;
    size_t row_size, capacity;
} fm_rows;

static inline void *fm_rows_at(const fm_rows *rows, size_t row)
{
    return rows->bytes + row * rows->row_size;
}

#endif
