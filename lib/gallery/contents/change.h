/* Every change that a gallery takes, with the rules that can refuse it. */
#ifndef FM_GALLERY_CONTENTS_CHANGE_H
#define FM_GALLERY_CONTENTS_CHANGE_H

#include "gallery/contents/journal.h"

typedef struct {
    enum {
        FM_CHANGE_ENROLL,   /* `text` is the source */
        FM_CHANGE_REMOVE,   /* `text` is a source, or NULL for all the person's templates */
        FM_CHANGE_RENAME,   /* `text` is the new label */
        FM_CHANGE_MERGE,    /* `text` is the person who stays */
        FM_CHANGE_METADATA, /* `text` is not empty, or NULL */
        FM_CHANGE_MODEL
    } kind;
    const char *label, *text; /* A label may be any spelling of the name. */
    const float *values;
    const fm_model_t *model;
    bool forced; /* It may drop metadata, or make the calibration coarser. */
} fm_change;

/* The person whom a caller means by a name: the one of that very spelling, or else of another. */
fm_person *fm_contents_lookup(const fm_contents *contents, const char *name);

/* That person, or FM_ERROR_NOT_FOUND. */
fm_status_t fm_contents_require(const fm_contents *contents, const char *name, fm_person **person);

/* These check what a caller or a stored gallery gives, against `limit.label_bytes`. */
fm_status_t fm_check_names(const char *label, const char *source, size_t limit);
fm_status_t fm_check_record(const fm_pipeline *pipeline, fm_record record, size_t limit);

/* The people that the change names must be in memory. After a failure nothing has changed. */
fm_status_t fm_change_apply(const fm_change *change, fm_contents *contents, fm_journal *journal);

#endif
