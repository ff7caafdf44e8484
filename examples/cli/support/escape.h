/* Writes any bytes so that they stay text: on a terminal, in JSON, in HTML and in CSV. */
#ifndef CLI_ESCAPE_H
#define CLI_ESCAPE_H

#include <stdio.h>

/* The columns that the text takes on a terminal. */
size_t plain_width(const char *text);

/* With control characters, bidirectional ones too, as `?`, and spaces up to `width` columns. */
void put_plain(FILE *file, const char *text, size_t width);

/* In quotes. A byte XX that is not UTF-8 becomes \udcXX, which Python turns back into that byte. */
void put_json(FILE *file, const char *text);

void put_html(FILE *file, const char *text);

/* With an apostrophe before anything that a spreadsheet would run as a formula. */
void put_csv(FILE *file, const char *text);

#endif
