/* Numbers as people and spreadsheets write them. These report nothing: the caller knows more. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>

/* A finite number, with a decimal point or comma. */
bool parse_number(const char *text, double *number);

/* The same, or a percentage: "1%" is 0.01. */
bool parse_share(const char *text, double *share);

/* A whole number from 0, also as "3.0" or "1e6". */
bool parse_count(const char *text, size_t *count);

#endif
