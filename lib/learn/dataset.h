/* What learners are given: rows of values, and what is known of who they show. */
#ifndef FM_LEARN_DATASET_H
#define FM_LEARN_DATASET_H

#include "core/blas.h"
#include "core/progress.h"

typedef struct {
    size_t offset, length;
} fm_span;

typedef struct fm_row_source fm_row_source;

/*
 * Rows by pointer, so that a subset copies no values. They are floats or, to fit the features of
 * many pictures into memory, packed to little over a byte a value by fm_table_pack().
 *
 * The rows of a deferred table only stand for values, which its source makes on demand. Such a
 * table can be cut and reordered like any other, but is read through fm_table_fetch() alone.
 */
typedef struct {
    const void *const *rows;
    size_t row_count, columns;
    bool packed;
    size_t skipped;              /* values that each row has before column 0 */
    fm_span exact;               /* values that a packed row starts with once more, as floats */
    const fm_row_source *source; /* NULL unless it is deferred */
} fm_table;

struct fm_row_source {
    /* Replaces each of the rows by the values that it stands for, which may live in `arena`. */
    fm_status_t (*make)(const fm_row_source *source, const void **rows, size_t count,
                        fm_progress progress, fm_arena *arena);
};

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
    fm_table taught; /* a teacher's template of each sample, as floats; or no rows at all */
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

/* As many of the rows from `first` on as there are, up to `most`. */
static inline fm_table fm_table_rows(fm_table table, size_t first, size_t most)
{
    table.rows += first;
    table.row_count = FM_MIN(table.row_count - first, most);
    return table;
}

/* Makes a deferred table readable, for as long as `arena` lives. Any other stays as it is. */
fm_status_t fm_table_fetch(fm_table *table, fm_progress progress, fm_arena *arena);

void fm_table_read(const fm_table *table, size_t row, fm_span span, float *values);

/* Reads `out.columns` values from `column` on, of the rows listed or, for NULL, the first ones. */
void fm_table_gather(const fm_table *table, const size_t *rows, size_t column, fm_matrix out);

/* Its arrays are NULL if the arena fails. */
fm_members fm_group_by_person(const int32_t *people, size_t samples, size_t person_count,
                              fm_arena *arena);

#endif
