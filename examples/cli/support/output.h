/* A stream whose file takes its place only when it is complete. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "support/files.h"

/* Who may read a new file. Templates are biometric data. */
typedef enum { FOR_ALL, FOR_OWNER } readers;

typedef struct {
    FILE *file;
    const char *path;
    readers access;
    bool is_spooled; /* A pipe or a device is written directly. */
} output;

bool output_open(arena *memory, const char *path, readers access, output *out);

/* Puts the file in place if the work was `complete`, and discards it otherwise. */
bool output_close(output *out, bool complete);

#endif
