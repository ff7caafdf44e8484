/* JSON on standard output, one object a line. A key is NULL at the top, and inside an array. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>
#include <stddef.h>

/* The bracket is { or [, and } or ]. Closing the outermost one ends the line. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

void json_text(const char *key, const char *text); /* NULL is null */
void json_number(const char *key, double number);  /* null unless it is finite */
void json_count(const char *key, size_t count);
void json_flag(const char *key, bool flag);

/* An array of coordinates, to a hundredth of a pixel. NULL is null. */
void json_pixels(const char *key, const float *values, size_t count);

#endif
