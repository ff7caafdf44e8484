/* Finding the pictures in a folder. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include "input/samples.h"

/*
 * Adds every picture below a folder, sorted by the bytes of each name, following links. A picture
 * is labelled by the subfolder that it is in or below; one in the folder itself has no label.
 * False if a folder could not be read; the others still are.
 */
bool scan_folder(arena *memory, const char *folder, sample_list *samples);

/* By its extension or its first bytes; formats that cannot be read count, to be reported. */
bool is_picture(const char *path);

#endif
