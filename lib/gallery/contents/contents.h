/*
 * A gallery's model, people and templates in memory, without locks or rules. Templates are packed
 * rows in no order, each in several forms. Adding or removing one takes constant time on average.
 */
#ifndef FM_GALLERY_CONTENTS_CONTENTS_H
#define FM_GALLERY_CONTENTS_CONTENTS_H

#include "gallery/contents/sample.h"
#include "kernels/quantize.h"
#include "model/model.h"

typedef enum {
    FM_FORM_ENTRY,  /* a pointer to the row's fm_entry */
    FM_FORM_FLOATS, /* the template */
    FM_FORM_BITS,   /* its binary code, padded with zeros to whole uint64_t */
    FM_FORM_CODES,  /* int8_t, padded with zeros to FM_SCAN_STEP; empty unless `quantized` */
    FM_FORM_SCALE,  /* the fm_scale of those */
    FM_FORM_COUNT
} fm_form;

/*
 * Stands in for FM_FORM_FLOATS where the templates are read on demand, and owns the forms that a
 * search scans. Contents that have one can be searched and listed, but not changed.
 */
typedef struct fm_pager {
    fm_status_t (*fetch)(const struct fm_pager *pager, size_t row, float *values);
    void (*close)(struct fm_pager *pager);
    const struct fm_contents *sampled; /* the people from whom the sample is drawn */
} fm_pager;

/* Zeroed contents have no model yet. They may be moved by assignment. */
typedef struct fm_contents {
    fm_model_t *model;
    size_t length, count;
    bool quantized;
    fm_rows forms[FM_FORM_COUNT];
    fm_hash_table people, entries;
    uint64_t seed; /* of both tables, and unforeseeable, so that no file can make chains long */
    fm_census census;
    fm_sample sample;
    fm_pager *pager;   /* or NULL */
    size_t spare_rows; /* kept allocated, for the people whom the journal may put back */

    /* Partial contents lack some people, who are counted here. Each person in memory is whole. */
    bool is_partial;
    size_t unread_people, unread_templates;
} fm_contents;

/* A template and its names, all borrowed. */
typedef struct {
    const char *label, *source;
    const float *values;
    size_t length;
    const char *metadata; /* its person's, where it is listed */
    size_t row;           /* likewise */
} fm_record;

/* A person who is apart from any contents. The `row` of an entry is its place in `templates`. */
typedef struct {
    fm_person *person;
    float *templates;
} fm_person_copy;

static inline void *fm_contents_row(const fm_contents *contents, fm_form form, size_t row)
{
    return fm_rows_at(&contents->forms[form], row);
}

static inline fm_entry *fm_contents_entry(const fm_contents *contents, size_t row)
{
    return *(fm_entry **)fm_contents_row(contents, FM_FORM_ENTRY, row);
}

/* Points `values` at a row's template, which is read into `buffer` if it is not in memory. */
static inline fm_status_t fm_contents_template(const fm_contents *contents, size_t row,
                                               float *buffer, const float **values)
{
    *values = contents->pager ? buffer : fm_contents_row(contents, FM_FORM_FLOATS, row);
    return contents->pager ? contents->pager->fetch(contents->pager, row, buffer) : FM_OK;
}

/* Empty contents with the model and the seed of `other`, which may be zeroed. */
fm_contents fm_contents_like(const fm_contents *other);

void fm_contents_free(fm_contents *contents);

/* FM_ERROR_CONFLICT unless templates of this fingerprint and length are the pipeline's. */
fm_status_t fm_gallery_check_origin(const fm_pipeline *own, uint64_t fingerprint, size_t length);

/* Retains the model. If there was one before, the new one must pass that check. */
fm_status_t fm_contents_set_model(fm_contents *contents, const fm_model_t *model);

/* Allocates for this many people and templates in all. That memory is never given back. */
fm_status_t fm_contents_reserve(fm_contents *contents, size_t people, size_t templates);

/* The same for every spelling of a name. */
uint64_t fm_contents_hash_name(const fm_contents *contents, const char *name);

/* The person whose label is these very bytes, or NULL. */
fm_person *fm_contents_find(const fm_contents *contents, const char *label);

/*
 * Goes through the people whose label is any spelling of this name, starting from an `after` of
 * NULL. Only a gallery that release 1.0 or 1.1 stored can have more than one.
 */
fm_person *fm_contents_next_spelling(const fm_contents *contents, const char *name,
                                     const fm_person *after);

/* Tells two states of a person apart, among contents of one seed. It is 0 for NULL. */
uint64_t fm_person_digest(const fm_person *person);

/* The sizes of the people, estimated where some are unread. */
fm_census fm_contents_census(const fm_contents *contents);

/* The sample, without one person. */
fm_cohort fm_contents_cohort(const fm_contents *contents, const char *without);

/*
 * Lists one person's templates or, for NULL, all, in a block for free(). The order, by label,
 * source and bytes, does not depend on that of enrolment. With a pager, `values` are NULL.
 */
fm_status_t fm_contents_list(const fm_contents *contents, const fm_person *person,
                             fm_record **records, size_t *count);

/* The calls below check nothing, and change nothing if they fail. */

/* Adds a copy of a record, unless the person has that very template already. */
fm_status_t fm_contents_add(fm_contents *contents, fm_record record);

/* For a pager: adds the next row, without a template. A NULL `*person` is made. Reserve first. */
fm_status_t fm_contents_add_entry(fm_contents *contents, const char *label, const char *source,
                                  uint64_t hash, fm_person **person);

/* NULL removes the metadata. */
fm_status_t fm_person_set_metadata(fm_person *person, const char *text);

/* Removes a person's templates from one source or, for NULL, all. A person goes with their last. */
void fm_contents_remove(fm_contents *contents, fm_person *person, const char *source);

/* Removes a person's newest templates, until `count` are left. */
void fm_contents_truncate(fm_contents *contents, fm_person *person, size_t count);

/* Removes the rows that were added last, until `count` are left. */
void fm_contents_drop_rows(fm_contents *contents, size_t count);

/* Gives a person's templates to the one labelled `to`, who may be new, and inherits the metadata.
 */
fm_status_t fm_contents_move(fm_contents *contents, fm_person *from, const char *to);

fm_status_t fm_contents_copy_person(const fm_contents *contents, const fm_person *person,
                                    fm_person_copy *copy);
void fm_person_copy_free(fm_person_copy *copy);

/* Moves a copy into contents of the same seed, which must have space and nobody of its label. */
void fm_contents_insert(fm_contents *contents, fm_person_copy *copy);

#endif
