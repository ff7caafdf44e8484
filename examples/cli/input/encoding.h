/* The character sets that editors and spreadsheets save lists in. */
#ifndef CLI_ENCODING_H
#define CLI_ENCODING_H

#include "support/files.h"

/* Fails unless iconv knows the name. NULL passes. */
bool check_encoding(arena *memory, const char *encoding);

/*
 * Gives a text file as one UTF-8 string whose lines end in \n, without byte-order marks. If
 * `encoding` is NULL, only UTF-16 and UTF-32 are converted, since other bytes may name files.
 */
bool decode_text(arena *memory, contents file, const char *encoding, const char **text);

bool is_utf8(const char *text);

/* What the text means in Windows-1252; the text itself if it is UTF-8, or is neither. */
const char *as_utf8(arena *memory, const char *text);

/* The library's key for comparing names, of as_utf8(). */
char *plain_spelling(arena *memory, const char *text);

#endif
