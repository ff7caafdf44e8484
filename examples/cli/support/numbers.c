#include "support/numbers.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 63 };

static bool parse_start(const char *text, size_t length, double *number)
{
    static const char MINUS_SIGN[] = "\xE2\x88\x92";
    if (length == 0 || length > LONGEST_NUMBER)
        return false;
    char copy[LONGEST_NUMBER + 1];
    snprintf(copy, sizeof copy, "%.*s", (int)length, text);
    char *start = copy;
    if (strncmp(start, MINUS_SIGN, strlen(MINUS_SIGN)) == 0) {
        start += strlen(MINUS_SIGN) - 1;
        *start = '-';
    }
    char *comma = strchr(start, ',');
    if (comma)
        *comma = '.';
    char *end = NULL;
    *number = strtod(start, &end);
    return end != start && !end[strspn(end, " ")] && !strpbrk(start, "xX") && isfinite(*number);
}

bool parse_number(const char *text, double *number)
{
    return parse_start(text, strlen(text), number);
}

bool parse_share(const char *text, double *share)
{
    const size_t length = strlen(text);
    const bool percent = length > 0 && text[length - 1] == '%';
    if (!parse_start(text, length - percent, share))
        return false;
    *share /= percent ? 100 : 1;
    return true;
}

bool parse_count(const char *text, size_t *count)
{
    /* "1,000" and "1.000" are one to some writers, and a thousand to others. */
    const char *mark = strpbrk(text, ",.");
    if (mark && text[0] != '0' && strcmp(mark + 1, "000") == 0)
        return false;
    double number = 0;
    if (!parse_number(text, &number) || number < 0 || number >= (double)SIZE_MAX ||
        number != floor(number))
        return false;
    *count = (size_t)number;
    return true;
}
