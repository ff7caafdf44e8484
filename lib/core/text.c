#include "core/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Switches this thread alone to the C locale, for which glibc and musl allocate nothing. */
static locale_t enter_c_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

static void leave_c_locale(locale_t previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

size_t fm_format_list(char *text, size_t capacity, const char *format, va_list arguments)
{
    const locale_t previous = enter_c_locale();
    const int length = vsnprintf(text, capacity, format, arguments);
    leave_c_locale(previous);
    return length < 0 ? 0 : (size_t)length;
}

size_t fm_format(char *text, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = fm_format_list(text, capacity, format, arguments);
    va_end(arguments);
    return length;
}

bool fm_parse_number(const char **cursor, double *number)
{
    /* strtod sees the decimal characters alone, or it would read the size "0x8" as hexadecimal. */
    char digits[64];
    const char *start = *cursor + strspn(*cursor, " ");
    const size_t length = strspn(start, "+-.0123456789eE");
    if (length == 0 || length >= sizeof digits)
        return false;
    memcpy(digits, start, length);
    digits[length] = '\0';

    char *end = NULL;
    const locale_t previous = enter_c_locale();
    *number = strtod(digits, &end);
    leave_c_locale(previous);
    *cursor = start + length + strspn(start + length, " ");
    return *end == '\0' && isfinite(*number);
}

const char *fm_word_of_bit(const char *const *words, unsigned bits, size_t index)
{
    for (; bits; bits >>= 1, words++)
        if (bits & 1 && index-- == 0)
            return *words;
    return NULL;
}

static bool has_word(const char *text, const char *word, size_t length, const char *separators)
{
    for (; *(text += strspn(text, separators)); text += strcspn(text, separators))
        if (strcspn(text, separators) == length && memcmp(text, word, length) == 0)
            return true;
    return false;
}

bool fm_share_a_word(const char *first, const char *second, const char *separators)
{
    for (; *(first += strspn(first, separators)); first += strcspn(first, separators))
        if (has_word(second, first, strcspn(first, separators), separators))
            return true;
    return false;
}
