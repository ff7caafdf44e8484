/* From the bytes of a list to its text. */
#ifndef CLI_ENCODING_H
#define CLI_ENCODING_H

#include "support/files.h"

/* Fails unless iconv knows the name. NULL passes. */
bool check_encoding(const char *encoding);

/*
 * Gives a text file as one UTF-8 string whose lines end in \n, without byte-order marks. It is in
 * the optional `encoding`, or as its byte-order mark declares, or else in UTF-8.
 */
bool decode_text(arena *memory, contents file, const char *encoding, char **text);

/* The library's key for comparing names. */
char *plain_spelling(arena *memory, const char *text);

#endif
