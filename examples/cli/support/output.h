/* A stream whose file takes its place only when it is complete. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "support/files.h"

typedef struct {
    FILE *file;
    const char *path;
    bool is_spooled; /* A pipe or a device is written directly. */
} output;

/* Only its owner can read a new file, since every output holds faces, names or templates. */
bool output_open(arena *memory, const char *path, output *out);

/* Puts the file in place if the work was `complete`, and discards it otherwise. */
bool output_close(output *out, bool complete);

#endif
