/* One name can have several spellings in Unicode: macOS, for one, takes accents apart. */
#ifndef FM_BATCH_SPELLING_H
#define FM_BATCH_SPELLING_H

#include "core/memory.h"

/*
 * Replaces the names that have one normal form (NFC) by that form, in `arena`. A name without such
 * a twin stays as it is, since galleries may already hold it. Without utf8proc this only warns.
 */
fm_status_t fm_unite_spellings(const char **names, size_t count, fm_arena *arena);

#endif
