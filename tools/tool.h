/* What the small tools share. */
#ifndef FM_TOOLS_TOOL_H
#define FM_TOOLS_TOOL_H

#include "core/status.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Ends the program after a failure. */
static inline void check(fm_status_t status)
{
    if (status == FM_OK)
        return;
    fprintf(stderr, "error: %s\n", fm_last_error());
    exit(EXIT_FAILURE);
}

/* The next line of standard input; false after the last. */
static inline bool read_path(char path[PATH_MAX])
{
    if (!fgets(path, PATH_MAX, stdin))
        return false;
    path[strcspn(path, "\n")] = '\0';
    return true;
}

#endif
