#include "core/ignored.h"

#include "core/options.h"
#include "core/text.h"

#include <string.h>

enum { LONGEST_WORDS = 128 };

static size_t count_sets(const fm_options_t *options, size_t branch)
{
    if (fm_option_choice(options, FM_KEY_INPUT, FM_WHOLE_MODEL) == FM_INPUT_VECTOR)
        return 1;
    size_t count = 1;
    for (const char *next = fm_option_text(options, FM_KEY_FEATURES, fm_in_branch(branch)); *next;)
        count += *next++ == ',';
    return count;
}

/* A feature set's condition looks only at that set's part of the list. */
static bool has_value(const fm_options_t *options, fm_key key, fm_place place, const char *words)
{
    const char *value = fm_option_text(options, key, place);
    char own_set[LONGEST_WORDS];
    if (key == FM_KEY_FEATURES && place.index != FM_EVERY) {
        for (int set = 0; set < place.index && strchr(value, ','); set++)
            value = strchr(value, ',') + 1;
        fm_format(own_set, sizeof own_set, "%.*s", (int)strcspn(value, ","), value);
        value = own_set;
    }
    return fm_share_a_word(value, words, "|,@ ");
}

/* NOLINTNEXTLINE(misc-no-recursion): the table's conditions form no circle. */
static bool conditions_hold(const fm_options_t *options, fm_key key, fm_place place)
{
    for (const char *next = fm_key_describe(key)->condition; *next; next += *next == ' ') {
        char name[LONGEST_WORDS];
        const size_t length = strcspn(next, " ");
        fm_format(name, sizeof name, "%.*s", (int)length, next);
        char *words = name + strcspn(name, "=");
        *words++ = '\0';
        fm_key other = key;
        if (fm_key_find(name, &other) != FM_OK || !has_value(options, other, place, words) ||
            !conditions_hold(options, other, place))
            return false;
        next += length;
    }
    return true;
}

/* Whether the setting covers any place that exists, and where its key's conditions hold. */
static bool has_effect(const fm_options_t *options, const fm_setting *setting)
{
    const fm_key_scope scope = fm_key_describe(setting->key)->scope;
    for (size_t b = 0; b < fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL); b++) {
        const size_t parts = scope == FM_SCOPE_SET ? count_sets(options, b)
                             : scope == FM_SCOPE_LAYER
                                 ? fm_option_count(options, FM_KEY_LAYERS, fm_in_branch(b))
                                 : 1;
        for (size_t part = 0; part < parts; part++) {
            const fm_place place = scope >= FM_SCOPE_SET ? fm_in_part(b, part) : fm_in_branch(b);
            if (fm_place_covers(setting->place, place) &&
                conditions_hold(options, setting->key, place))
                return true;
        }
    }
    return false;
}

void fm_options_warn_of_ignored(const fm_options_t *options, const char *call)
{
    char keys[FM_WARNING_SIZE / 2];
    size_t length = 0;
    const fm_setting *next = NULL;
    for (size_t i = 0; length < sizeof keys && (next = fm_options_setting(options, i)); i++)
        if (next->given_as && fm_key_is_taken(next->key, call) && !has_effect(options, next))
            length += fm_format(keys + length, sizeof keys - length, "%s%s", length ? ", " : "",
                                next->given_as);
    if (length > 0)
        fm_warn("setting %s had no effect: nothing in this model reads it", keys);
}

/* A limit is never a mistake. Only a trainer knows its input, so it warns of its own keys. */
static bool is_ignored(const fm_options_t *options, const fm_setting *setting, const char *calls)
{
    static const char LIMIT[] = "limit.";
    if (!setting->given_as || strncmp(setting->given_as, LIMIT, strlen(LIMIT)) == 0)
        return false;
    if (calls && !fm_key_is_taken(setting->key, calls))
        return true;
    return !fm_key_is_taken(setting->key, "train") && !has_effect(options, setting);
}

const char *fm_options_ignored(const fm_options_t *options, const char *calls, size_t index)
{
    const fm_setting *next = NULL;
    for (size_t i = 0; (next = fm_options_setting(options, i)); i++)
        if (is_ignored(options, next, calls) && index-- == 0)
            return next->given_as;
    return NULL;
}

const char *fm_options_unused(const fm_options_t *options, size_t index)
{
    return fm_options_ignored(options, NULL, index);
}
