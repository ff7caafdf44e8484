/* What the small tools share. */
#ifndef FM_TOOLS_TOOL_H
#define FM_TOOLS_TOOL_H

#include "core/file.h"
#include "core/save.h"
#include "model/supplement.h"

#include <libgen.h>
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

/* The pictures that the lines of standard input name, each labelled with its folder. */
static inline fm_pictures_t *read_pictures(void)
{
    fm_pictures_t *pictures = NULL;
    check(fm_pictures_create(&pictures));
    for (char path[PATH_MAX], folder[PATH_MAX]; read_path(path);)
        check(fm_pictures_add_file(pictures, path, dirname(memcpy(folder, path, sizeof path))));
    return pictures;
}

static inline void write_supplement(const fm_model_t *model, const char *path)
{
    void *bytes = NULL;
    size_t size = 0;
    check(fm_supplement_encode(model, &bytes, &size));
    check(fm_file_write(path, (fm_blob){bytes, size}, FM_FILE_PUBLIC, NULL));
    free(bytes);
}

#endif
