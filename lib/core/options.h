/*
 * Typed reading of options. Values were checked against the table when they were set, so these
 * calls cannot fail. NULL options give the table's defaults.
 *
 * Reading a setting marks it as used, and unused ones draw warnings. So read a key only where its
 * value matters.
 */
#ifndef FM_CORE_OPTIONS_H
#define FM_CORE_OPTIONS_H

#include "core/keys.h"
#include "core/memory.h"

#include <facemetric/options.h>

enum { FM_EVERY = -1 };

/* What a prefix names: a branch, and a feature set or layer within it. Either may be FM_EVERY. */
typedef struct {
    int branch, index;
} fm_place;

#define FM_WHOLE_MODEL ((fm_place){FM_EVERY, FM_EVERY})

static inline fm_place fm_in_branch(size_t branch)
{
    return (fm_place){(int)branch, FM_EVERY};
}

/* A feature set or a layer, whichever the key's scope is. */
static inline fm_place fm_in_part(size_t branch, size_t index)
{
    return (fm_place){(int)branch, (int)index};
}

const char *fm_option_text(const fm_options_t *options, fm_key key, fm_place place);
bool fm_option_flag(const fm_options_t *options, fm_key key, fm_place place);
size_t fm_option_count(const fm_options_t *options, fm_key key, fm_place place);
double fm_option_number(const fm_options_t *options, fm_key key, fm_place place);

/* A constant of the key's enum in choices.h. */
int fm_option_choice(const fm_options_t *options, fm_key key, fm_place place);

fm_size fm_option_size(const fm_options_t *options, fm_key key, fm_place place);

/* Writes at most `capacity` numbers of a list, and returns how many it has. */
size_t fm_option_numbers(const fm_options_t *options, fm_key key, fm_place place, double *numbers,
                         size_t capacity);

/* Whether a key without a prefix has another source than the table's default. */
bool fm_option_is_set(const fm_options_t *options, fm_key key);

/* The same at a place. */
bool fm_option_is_set_in(const fm_options_t *options, fm_key key, fm_place place);

/* Whether the caller, and not a preset, has set a key at any place. */
bool fm_option_is_given(const fm_options_t *options, fm_key key);

typedef bool (*fm_key_filter)(fm_key key);

void fm_options_set_used(const fm_options_t *options, fm_key_filter filter, bool used);

/* Marks as used in `original` the caller's settings that have been used in its `copy`. */
void fm_options_pass_on_use(const fm_options_t *copy, const fm_options_t *original);

/* One warning that names the caller's unused settings among these keys, if there are any. */
void fm_options_warn_unused(const fm_options_t *options, fm_key_filter filter, const char *reason);

/* For each public call that takes options and trains nothing. A handle gets its warning once. */
void fm_options_warn_untrained(const fm_options_t *options);

/* fm_options_set(), for a setting of the library's own. */
fm_status_t fm_options_assign(fm_options_t *options, const char *key, const char *value);

/* A copy of `options`, or the default preset if that is NULL. */
fm_status_t fm_options_copy(const fm_options_t *options, fm_options_t **copy);

/* Makes the caller's own settings of these keys in `options` too. That counts as their use. */
fm_status_t fm_options_take_given(fm_options_t *options, const fm_options_t *from,
                                  fm_key_filter filter);

/* New options with only those, for a handle to keep. */
fm_status_t fm_options_select(const fm_options_t *from, fm_key_filter filter,
                              fm_options_t **options);

bool fm_key_has_prefix(fm_key key, const char *prefix);

/* Reads lines of `key=value`. */
fm_status_t fm_options_parse(const char *lines, fm_options_t **options);

/*
 * Lines for fm_options_parse() that state every key that shapes a model, defaults too: a record of
 * how it was trained. NULL when out of memory.
 */
char *fm_options_resolve(const fm_options_t *options, fm_arena *arena);

#endif
