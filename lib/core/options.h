/*
 * Typed reading of options. Values were checked against the table when they were set, so these
 * calls cannot fail. NULL options give the table's defaults.
 *
 * Options are values: reading changes nothing, and no result depends on who set a key.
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

bool fm_place_covers(fm_place wide, fm_place narrow);

typedef struct {
    fm_key key;
    fm_place place;
    char *value;
    const char *given_as; /* the caller's spelling of the key, for warnings; NULL for a preset's */
} fm_setting;

/* The settings, oldest first; NULL after the last. */
const fm_setting *fm_options_setting(const fm_options_t *options, size_t index);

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

/* Whether an inferred key is left to the model, the network or the call. */
bool fm_option_is_empty(const fm_options_t *options, fm_key key);

/* fm_options_set(), for a setting of the library's own. */
fm_status_t fm_options_assign(fm_options_t *options, const char *key, const char *value);

/* A copy of `options`, or the default preset if that is NULL. */
fm_status_t fm_options_copy(const fm_options_t *options, fm_options_t **copy);

/* Copies the settings that these kinds of call take, except those of inferred keys that are empty.
 */
fm_status_t fm_options_take(fm_options_t *options, const fm_options_t *from, const char *calls);

/* New options with only those, for a handle to keep. */
fm_status_t fm_options_select(const fm_options_t *from, const char *calls, fm_options_t **options);

/* Reads lines of `key=value`. */
fm_status_t fm_options_parse(const char *lines, fm_options_t **options);

/*
 * Lines for fm_options_parse() that state every key that shapes a model, defaults too: a record of
 * how it was trained. NULL when out of memory.
 */
char *fm_options_record(const fm_options_t *options, fm_arena *arena);

#endif
