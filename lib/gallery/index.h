/*
 * A large gallery file has an index: all that a search scans, which is a third of the file. A store
 * that is loaded from it leaves the templates in the file, and reads the few that it must measure.
 * Such a store is never changed; fm_index_dissolve() makes an ordinary one of it.
 */
#ifndef FM_GALLERY_INDEX_H
#define FM_GALLERY_INDEX_H

#include "gallery/format.h"

typedef struct fm_index {
    int file;
    size_t file_size;
    fm_stamp stamp;
    fm_blob model, contents; /* for free(). The store's forms point into the second. */
    uint64_t first_record;   /* its place in the file */
    uint64_t *places;        /* of each row's template */
    const uint32_t *checksums;
    fm_store cohort; /* the people from whom the sample is drawn */
} fm_index;

/* Adds the section, for the records of fm_store_list(). */
void fm_index_write(const fm_store *store, const fm_record *records, fm_writer *writer);

/* Gives NULL, and no failure, for a file that has no index or that must be read whole to tell. */
fm_status_t fm_index_open(const char *path, size_t least_size, size_t most_size, fm_index **index);
void fm_index_close(fm_index *index);

/* Fills an empty store of the index's model, which takes the index over, even after a failure. */
fm_status_t fm_index_attach(fm_index *index, size_t label_limit, fm_store *store);

/* Reads a row's template, and checks it. */
fm_status_t fm_index_fetch(const fm_store *store, size_t row, float *values);

/* Adds a person, with all their templates, to an ordinary store. */
fm_status_t fm_index_copy_person(const fm_store *store, const fm_person *person, fm_store *copy);

/* A failure leaves the store as it was. */
fm_status_t fm_index_dissolve(fm_store *store);

#endif
