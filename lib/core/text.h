/* Values to and from text. Numbers have a decimal point whatever the host's locale. */
#ifndef FM_CORE_TEXT_H
#define FM_CORE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define FM_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* As snprintf and vsnprintf: the result is the length that the whole text would have. */
size_t fm_format(char *text, size_t capacity, const char *format, ...) FM_PRINTF(3);
size_t fm_format_list(char *text, size_t capacity, const char *format, va_list arguments);

/* Reads a finite decimal number and moves `*cursor` past it and any spaces; false if none. */
bool fm_parse_number(const char **cursor, double *number);

/* Whether two texts have a word in common. Any of the `separators` ends a word. */
bool fm_share_a_word(const char *first, const char *second, const char *separators);

/* The word of the `index`th bit that is set, where bit b has `words[b]`; NULL after the last. */
const char *fm_word_of_bit(const char *const *words, unsigned bits, size_t index);

#endif
