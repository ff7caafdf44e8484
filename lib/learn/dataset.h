/* What learners are given: rows of values, and what is known of who they show. */
#ifndef FM_LEARN_DATASET_H
#define FM_LEARN_DATASET_H

#include "core/blas.h"

typedef struct {
    size_t offset, length;
} fm_span;

/*
 * Rows by pointer, so that a subset copies no values. They are floats or, to fit the features of
 * many pictures into memory, packed to little over a byte a value by fm_table_pack().
 */
typedef struct {
    const void *const *rows;
    size_t row_count, columns;
    bool packed;
    size_t skipped; /* values that each row has before column 0 */
    fm_span exact;  /* values that a packed row starts with once more, as floats */
} fm_table;

enum { FM_NOBODY = -1 };

typedef struct {
    size_t first, second; /* samples */
    bool same;
} fm_pair;

/*
 * Sample s has the rows s x views + v. View 0 is the sample itself, and view 1, where there is one,
 * its mirror image.
 */
typedef struct {
    fm_table table;
    size_t samples, views;
    const int32_t *people; /* for each sample, below person_count or FM_NOBODY */
    size_t person_count;   /* each of them has a sample */
    const fm_pair *pairs;  /* the listed ones, beside those that `people` implies */
    size_t pair_count;
} fm_dataset;

/* The samples of person p are samples[starts[p]] up to samples[starts[p + 1]], rising. */
typedef struct {
    const size_t *starts, *samples;
} fm_members;

size_t fm_table_packed_size(size_t columns, fm_span exact);
void fm_table_pack(const float *values, size_t columns, fm_span exact, void *row);

/* A table of a matrix's rows. Its `rows` are NULL if the arena fails. */
fm_table fm_table_of(fm_matrix matrix, fm_arena *arena);

static inline fm_table fm_table_columns(fm_table table, fm_span span)
{
    table.skipped += span.offset;
    table.columns = span.length;
    return table;
}

void fm_table_read(const fm_table *table, size_t row, fm_span span, float *values);

/* Reads `out.columns` values from `column` on, of the rows listed or, for NULL, the first ones. */
void fm_table_gather(const fm_table *table, const size_t *rows, size_t column, fm_matrix out);

/* Its arrays are NULL if the arena fails. */
fm_members fm_group_by_person(const int32_t *people, size_t samples, size_t person_count,
                              fm_arena *arena);

#endif
