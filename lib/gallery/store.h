/*
 * A gallery's people and templates, without locks. Templates are packed rows in no order, each in
 * several forms. Adding or removing one takes constant time on average.
 */
#ifndef FM_GALLERY_STORE_H
#define FM_GALLERY_STORE_H

#include "core/hash.h"
#include "gallery/sample.h"
#include "kernels/quantize.h"
#include "model/model.h"

typedef struct fm_person {
    fm_link link;   /* by label */
    uint64_t order; /* in the sample: a hash of the label that is the same in every store */
    struct fm_entry *entries;
    size_t entry_count;
    char *metadata; /* for free(), or NULL */
    char label[];
} fm_person;

typedef struct fm_entry {
    fm_link link; /* by person and template */
    fm_person *person;
    struct fm_entry *next; /* of that person */
    size_t row;
    char source[];
} fm_entry;

typedef enum {
    FM_FORM_ENTRY,  /* a pointer to the row's fm_entry */
    FM_FORM_FLOATS, /* the template */
    FM_FORM_BITS,   /* its binary code, padded with zeros to whole uint64_t */
    FM_FORM_CODES,  /* int8_t, padded with zeros to FM_SCAN_STEP; empty unless `quantized` */
    FM_FORM_SCALE,  /* the fm_scale of those */
    FM_FORM_COUNT
} fm_form;

typedef struct {
    uint8_t *bytes;
    size_t row_size, capacity;
} fm_rows;

typedef struct fm_store {
    fm_model_t *model;
    size_t length, count;
    bool quantized;
    fm_rows forms[FM_FORM_COUNT];
    fm_hash_table people, entries;
    uint64_t seed; /* of both tables, and unforeseeable, so that no file can make chains long */
    fm_census census;
    fm_sample sample;
    struct fm_index *index; /* or NULL. With one, there is no FM_FORM_FLOATS and no sample. */
} fm_store;

/* A template and its names, all borrowed. */
typedef struct {
    const char *label, *source;
    const float *values;
    size_t length;
    const char *metadata; /* its person's, where a store lists it */
    size_t row;           /* likewise */
} fm_record;

enum { FM_MOST_METADATA = 65535 };

/* A change to one person. */
typedef struct {
    enum {
        FM_EDIT_REMOVE,  /* `text` is a source, or NULL for all their templates */
        FM_EDIT_RENAME,  /* the new label */
        FM_EDIT_MERGE,   /* the person who stays */
        FM_EDIT_METADATA /* not empty, or NULL */
    } kind;
    const char *label, *text;
} fm_edit;

static inline void *fm_store_row(const fm_store *store, fm_form form, size_t row)
{
    return store->forms[form].bytes + row * store->forms[form].row_size;
}

static inline fm_entry *fm_store_entry(const fm_store *store, size_t row)
{
    return *(fm_entry **)fm_store_row(store, FM_FORM_ENTRY, row);
}

/* An empty store, which takes a handle of its own to the model. */
void fm_store_init(fm_store *store, const fm_model_t *model);
void fm_store_free(fm_store *store);

/* Makes room for `count` templates in all. */
fm_status_t fm_store_reserve(fm_store *store, size_t count);

/* FM_ERROR_CONFLICT unless such templates are the pipeline's. */
fm_status_t fm_gallery_check_origin(const fm_pipeline *own, uint64_t fingerprint, size_t length);
fm_status_t fm_gallery_check_model(const fm_model_t *own, const fm_model_t *other);

/* Takes a handle of its own to a model that passes that check. */
fm_status_t fm_store_set_model(fm_store *store, const fm_model_t *model);

/* NULL if there is nobody of that name. */
fm_person *fm_store_find(const fm_store *store, const char *label);

fm_record fm_store_record(const fm_store *store, size_t row);

fm_status_t fm_check_label(const char *label, size_t limit);
fm_status_t fm_check_names(const char *label, const char *source, size_t limit);
fm_status_t fm_store_check(const fm_store *store, fm_record record, size_t label_limit);

/* Checks a record and adds a copy, unless the person has that very template already. */
fm_status_t fm_store_add(fm_store *store, fm_record record, size_t label_limit);

fm_status_t fm_store_edit(fm_store *store, fm_edit edit);

/* What an edit may say, here and in a database. */
fm_status_t fm_fail_nobody(const char *label);
fm_status_t fm_fail_no_source(const char *label, const char *source);
fm_status_t fm_fail_taken(const char *label);
void fm_warn_metadata_lost(const char *label, const char *into);

/* For store_edit.c. A new person must be given an entry at once. `hash` is fm_store_hash(). */
uint64_t fm_store_hash(const fm_store *store, uint64_t label_hash, const float *values);
bool fm_store_has_template(const fm_store *store, const fm_person *person, const void *values,
                           uint64_t hash);
fm_status_t fm_store_new_person(fm_store *store, const char *label, fm_person **person);
void fm_store_attach(fm_store *store, fm_entry *entry, fm_person *person, uint64_t hash);

/* For index.c: the next row, without a template. A NULL `*person` is made. There must be room. */
fm_status_t fm_store_add_entry(fm_store *store, const char *label, const char *source,
                               uint64_t hash, fm_person **person);

/*
 * Lists one person's templates or, for a NULL label, all, in a block for free(). The order, by
 * label, source and bytes, does not depend on that of enrolment.
 */
fm_status_t fm_store_list(const fm_store *store, const char *label, fm_record **records,
                          size_t *count);

#endif
