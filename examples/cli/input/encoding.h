/* The character sets that editors and spreadsheets save lists in. */
#ifndef CLI_ENCODING_H
#define CLI_ENCODING_H

#include "support/files.h"

/*
 * Gives a text file as one string whose lines end in \n, without byte-order marks. UTF-16 and
 * UTF-32 become UTF-8; any other bytes stay as they are, since they may name files.
 */
bool decode_text(arena *memory, contents file, const char **text);

/* The text itself if it is UTF-8, or else what it means in Windows-1252. */
const char *as_utf8(arena *memory, const char *text);

/*
 * A key for comparing names. It is UTF-8, with accents and Hangul composed (macOS takes them
 * apart), and with the spaces, quotes and dashes of a keyboard for those of a word processor.
 */
char *plain_spelling(arena *memory, const char *text);

#endif
