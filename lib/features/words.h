/* Reading the lists of names in `features` and `points`. */
#ifndef FM_FEATURES_WORDS_H
#define FM_FEATURES_WORDS_H

#include "core/keys.h"

#include <string.h>

typedef struct {
    const char *text;
    size_t length;
} fm_word;

/* The text up to a comma, without spaces around it. `*list` is NULL after the last word. */
static inline fm_word fm_next_word(const char **list)
{
    const char *text = *list + strspn(*list, " ");
    size_t length = strcspn(text, ",");
    *list = text[length] ? text + length + 1 : NULL;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return (fm_word){text, length};
}

/* The word's position among "a|b|c", or -1. */
static inline int fm_word_among(fm_word word, const char *choices)
{
    return fm_choice_index(choices, word.text, word.length);
}

/* How much of the word a message shows, for "%.*s". */
static inline int fm_word_shown(fm_word word)
{
    return (int)FM_MIN(word.length, 100);
}

#endif
