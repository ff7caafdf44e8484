/* The table of options, and the checking of a value against its row. */
#ifndef FM_CORE_KEYS_H
#define FM_CORE_KEYS_H

#include "core/choices.h"
#include "core/status.h"

typedef enum {
#define KEY(id, ...) FM_KEY_##id,
#include "core/keys.def"
#undef KEY
    FM_KEY_COUNT
} fm_key;

typedef enum {
    FM_TYPE_BOOLEAN,
    FM_TYPE_INTEGER,
    FM_TYPE_NUMBER,
    FM_TYPE_CHOICE,
    FM_TYPE_SIZE,    /* "WxH", or one integer for both */
    FM_TYPE_NUMBERS, /* with commas between them; perhaps none */
    FM_TYPE_TEXT     /* checked by whoever reads it */
} fm_key_type;

/* The finest prefix that a key takes. A call's keys take none, and are not stored in a model. */
typedef enum {
    FM_SCOPE_CALL,
    FM_SCOPE_MODEL,
    FM_SCOPE_BRANCH,
    FM_SCOPE_SET,
    FM_SCOPE_LAYER
} fm_key_scope;

typedef struct {
    const char *name;
    fm_key_type type;
    fm_key_scope scope;
    const char *calls, *condition, *range, *help;
    const char *initial; /* what a key is read as, if it is not set or is inferred and empty */
    bool is_inferred;
} fm_key_row;

typedef struct {
    int width, height;
} fm_size;

static inline size_t fm_size_area(fm_size size)
{
    return (size_t)size.width * (size_t)size.height;
}

const fm_key_row *fm_key_describe(fm_key key);

/* Whether any of these kinds of call, with spaces between their words, takes the key. */
bool fm_key_is_taken(fm_key key, const char *calls);

/* Finds a key by its name. The error for an unknown one suggests the nearest. */
fm_status_t fm_key_find(const char *name, fm_key *key);

fm_status_t fm_key_check(fm_key key, const char *value);

/* Whether a key of numbers takes this one: within its range, and whole if it must be. */
bool fm_key_allows(fm_key key, double number);

/* The position of the `length` characters of `word` among "a|b|c", or -1. */
int fm_choice_index(const char *choices, const char *word, size_t length);

/* 1 or 0, or -1 for text that is neither. */
int fm_parse_flag(const char *text);

#endif
