/*
 * Typed reading of options. Values were checked against the table when they were set, so these
 * calls cannot fail. NULL options give the table's defaults.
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

/* The value's position among the key's choices. */
int fm_option_choice(const fm_options_t *options, fm_key key, fm_place place);

fm_size fm_option_size(const fm_options_t *options, fm_key key, fm_place place);

/* Writes at most `capacity` numbers of a list, and returns how many it has. */
size_t fm_option_numbers(const fm_options_t *options, fm_key key, fm_place place, double *numbers,
                         size_t capacity);

/* fm_options_set(), for use inside another public call. */
fm_status_t fm_options_assign(fm_options_t *options, const char *key, const char *value);

/* A copy of `options`, or the default preset if that is NULL. */
fm_status_t fm_options_copy(const fm_options_t *options, fm_options_t **copy);

/* Reads lines of `key=value`. */
fm_status_t fm_options_parse(const char *lines, fm_options_t **options);

/*
 * Lines for fm_options_parse() that state every key that shapes a model, defaults too, so that a
 * later release with other defaults reads the same values. NULL when out of memory.
 */
char *fm_options_resolve(const fm_options_t *options, fm_arena *arena);

#endif
