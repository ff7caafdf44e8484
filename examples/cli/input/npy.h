/* NumPy's .npy files, as rows of floats. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "support/files.h"

typedef struct {
    const float *values;
    size_t rows, columns;
} npy_matrix;

/* By its extension or its first bytes. */
bool is_npy(const char *path);

/* Whether npy_write_header() started the file. */
bool is_own_npy(const char *path);

/* Takes floats or integers in either order and byte order. An array of one dimension is one row. */
bool npy_parse(arena *memory, contents file, npy_matrix *matrix);

/* Starts a file of this machine's float32. Its size is fixed, so it can be written over later. */
void npy_write_header(FILE *file, size_t rows, size_t columns);

#endif
