/* Names for the crops of photos. */
#ifndef CLI_CROP_NAMES_H
#define CLI_CROP_NAMES_H

#include "support/arena.h"

/*
 * Replaces each path by as many of its last components as tell it from all the others. The
 * extension is kept only where two paths differ in nothing else.
 */
void shorten_paths(arena *memory, const char **paths, size_t count);

#endif
