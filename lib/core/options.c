/* Options are a list of settings, oldest first. A new one drops every older one that it covers. */
#include "core/options.h"

#include "core/presets.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

/* Prefixes count up to this, which bounds the list whatever a file holds. */
enum { PLACE_LIMIT = 64, LONGEST_KEY = 127 };

struct fm_options {
    fm_setting *settings;
    size_t count, capacity;
};

bool fm_place_covers(fm_place wide, fm_place narrow)
{
    return (wide.branch == FM_EVERY || wide.branch == narrow.branch) &&
           (wide.index == FM_EVERY || wide.index == narrow.index);
}

/* Moves past "WORD.N." and returns N, or returns FM_EVERY where the key does not start so. */
static int take_prefix(const char **key, const char *word)
{
    const size_t length = strlen(word);
    if (strncmp(*key, word, length) != 0 || (*key)[length] != '.')
        return FM_EVERY;
    const char *digits = *key + length + 1;
    const size_t digit_count = strspn(digits, "0123456789");
    if (digit_count == 0 || digits[digit_count] != '.')
        return FM_EVERY;
    *key = digits + digit_count + 1;
    return (int)FM_MIN(strtol(digits, NULL, 10), PLACE_LIMIT);
}

static fm_status_t parse_key(const char *text, fm_key *key, fm_place *place)
{
    static const char *const ALLOWED[] = {
        [FM_SCOPE_CALL] = "no prefix",
        [FM_SCOPE_MODEL] = "no prefix",
        [FM_SCOPE_BRANCH] = "only the prefix branch.B.",
        [FM_SCOPE_SET] = "only the prefixes branch.B. and set.S.",
        [FM_SCOPE_LAYER] = "only the prefixes branch.B. and layer.L.",
    };
    const char *name = text;
    const int branch = take_prefix(&name, "branch");
    const int set = take_prefix(&name, "set");
    const int layer = take_prefix(&name, "layer");
    FM_TRY(fm_key_find(name, key));
    const fm_key_scope scope = fm_key_describe(*key)->scope;
    if ((branch != FM_EVERY && scope < FM_SCOPE_BRANCH) ||
        (set != FM_EVERY && scope != FM_SCOPE_SET) ||
        (layer != FM_EVERY && scope != FM_SCOPE_LAYER))
        return FM_FAIL(FM_ERROR_ARGUMENT, "option '%.100s': '%s' takes %s", text, name,
                       ALLOWED[scope]);
    *place = (fm_place){branch, FM_MAX(set, layer)};
    if (place->branch == PLACE_LIMIT || place->index == PLACE_LIMIT)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option '%.100s': prefixes count from 0 to %d", text,
                       PLACE_LIMIT - 1);
    return FM_OK;
}

static fm_status_t append(fm_options_t *options, fm_key key, fm_place place, const char *value,
                          const char *given_as)
{
    fm_setting *settings =
        fm_grow(options->settings, &options->capacity, options->count + 1, sizeof *settings);
    if (!settings)
        return FM_ERROR_MEMORY;
    options->settings = settings;
    const size_t size = strlen(value) + 1, key_size = given_as ? strlen(given_as) + 1 : 0;
    char *copy = fm_alloc(size + key_size, 1);
    if (!copy)
        return FM_ERROR_MEMORY;
    memcpy(copy, value, size);
    if (given_as)
        given_as = memcpy(copy + size, given_as, key_size);

    size_t kept = 0;
    for (size_t i = 0; i < options->count; i++) {
        if (settings[i].key == key && fm_place_covers(place, settings[i].place))
            free(settings[i].value);
        else
            settings[kept++] = settings[i];
    }
    settings[kept] = (fm_setting){key, place, copy, given_as};
    options->count = kept + 1;
    return FM_OK;
}

static fm_status_t assign(fm_options_t *options, const char *key, const char *value, bool by_caller)
{
    fm_key found = 0;
    fm_place place = FM_WHOLE_MODEL;
    FM_TRY(parse_key(key, &found, &place));
    if (*value || !fm_key_describe(found)->is_inferred)
        FM_TRY(fm_key_check(found, value));
    return append(options, found, place, value, by_caller ? key : NULL);
}

fm_status_t fm_options_assign(fm_options_t *options, const char *key, const char *value)
{
    return assign(options, key, value, false);
}

/* The value that fm_options_get() gives: empty for an inferred key that nothing has set. */
static const char *value_at(const fm_options_t *options, fm_key key, fm_place place)
{
    for (size_t i = options ? options->count : 0; i-- > 0;)
        if (options->settings[i].key == key && fm_place_covers(options->settings[i].place, place))
            return options->settings[i].value;
    const fm_key_row *row = fm_key_describe(key);
    return row->is_inferred ? "" : row->initial;
}

/* Cuts `lines` into pieces. */
static fm_status_t assign_lines(fm_options_t *options, char *lines)
{
    char *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *equals = strchr(line, '=');
        if (!equals)
            return FM_FAIL(FM_ERROR_ARGUMENT, "'%.100s' is not KEY=VALUE", line);
        *equals = '\0';
        FM_TRY(fm_options_assign(options, line, equals + 1));
    }
    return FM_OK;
}

static fm_status_t hand_over(fm_status_t status, fm_options_t *made, fm_options_t **options)
{
    if (status == FM_OK)
        *options = made;
    else
        fm_options_destroy(made);
    return status;
}

fm_status_t fm_options_parse(const char *lines, fm_options_t **options)
{
    fm_arena scratch = {0};
    char *pieces = fm_arena_string(&scratch, lines);
    fm_options_t *made = fm_alloc(1, sizeof *made);
    const fm_status_t status = pieces && made ? assign_lines(made, pieces) : FM_ERROR_MEMORY;
    fm_arena_free(&scratch);
    return hand_over(status, made, options);
}

static fm_status_t from_preset(const char *preset, fm_options_t **options)
{
    const char *lines = NULL;
    FM_TRY(fm_preset_find(preset, &lines));
    return fm_options_parse(lines, options);
}

fm_status_t fm_options_copy(const fm_options_t *options, fm_options_t **copy)
{
    if (!options)
        return from_preset(NULL, copy);
    fm_options_t *made = fm_alloc(1, sizeof *made);
    fm_status_t status = made ? FM_OK : FM_ERROR_MEMORY;
    for (size_t i = 0; status == FM_OK && i < options->count; i++) {
        const fm_setting *source = &options->settings[i];
        status = append(made, source->key, source->place, source->value, source->given_as);
    }
    return hand_over(status, made, copy);
}

fm_status_t fm_options_take(fm_options_t *options, const fm_options_t *from, const char *calls)
{
    for (size_t i = 0; from && i < from->count; i++) {
        const fm_setting *source = &from->settings[i];
        const bool is_inferred = !*source->value && fm_key_describe(source->key)->is_inferred;
        if (!is_inferred && fm_key_is_taken(source->key, calls))
            FM_TRY(append(options, source->key, source->place, source->value, source->given_as));
    }
    return FM_OK;
}

fm_status_t fm_options_select(const fm_options_t *from, const char *calls, fm_options_t **options)
{
    FM_TRY(fm_options_parse("", options));
    return fm_options_take(*options, from, calls);
}

const fm_setting *fm_options_setting(const fm_options_t *options, size_t index)
{
    return options && index < options->count ? &options->settings[index] : NULL;
}

fm_status_t fm_options_create(const char *preset, fm_options_t **options)
{
    FM_ENTER_MAKING(options);
    return from_preset(preset, options);
}

void fm_options_destroy(fm_options_t *options)
{
    if (!options)
        return;
    for (size_t i = 0; i < options->count; i++)
        free(options->settings[i].value);
    free(options->settings);
    free(options);
}

fm_status_t fm_options_set(fm_options_t *options, const char *key, const char *value)
{
    fm_enter();
    FM_REQUIRE(options);
    FM_REQUIRE(key);
    FM_REQUIRE(value);
    return assign(options, key, value, true);
}

fm_status_t fm_options_get(const fm_options_t *options, const char *key, const char **value)
{
    FM_ENTER_MAKING(value);
    FM_REQUIRE(options);
    FM_REQUIRE(key);
    fm_key found = 0;
    fm_place place = FM_WHOLE_MODEL;
    FM_TRY(parse_key(key, &found, &place));
    *value = value_at(options, found, place);
    return FM_OK;
}

const char *fm_option_text(const fm_options_t *options, fm_key key, fm_place place)
{
    const char *value = value_at(options, key, place);
    const fm_key_row *row = fm_key_describe(key);
    return !*value && row->is_inferred ? row->initial : value;
}

bool fm_option_is_empty(const fm_options_t *options, fm_key key)
{
    return !*value_at(options, key, FM_WHOLE_MODEL);
}

bool fm_option_flag(const fm_options_t *options, fm_key key, fm_place place)
{
    return fm_parse_flag(fm_option_text(options, key, place)) == 1;
}

size_t fm_option_numbers(const fm_options_t *options, fm_key key, fm_place place, double *numbers,
                         size_t capacity)
{
    const char *cursor = fm_option_text(options, key, place);
    size_t count = 0;
    for (double number = 0; fm_parse_number(&cursor, &number); count++) {
        if (count < capacity)
            numbers[count] = number;
        cursor += *cursor != '\0';
    }
    return count;
}

double fm_option_number(const fm_options_t *options, fm_key key, fm_place place)
{
    double number = 0;
    fm_option_numbers(options, key, place, &number, 1);
    return number;
}

size_t fm_option_count(const fm_options_t *options, fm_key key, fm_place place)
{
    const double number = fm_option_number(options, key, place);
    return number < (double)SIZE_MAX ? (size_t)number : SIZE_MAX;
}

int fm_option_choice(const fm_options_t *options, fm_key key, fm_place place)
{
    const char *value = fm_option_text(options, key, place);
    return fm_choice_index(fm_key_describe(key)->range, value, strlen(value));
}

fm_size fm_option_size(const fm_options_t *options, fm_key key, fm_place place)
{
    double sides[2] = {0};
    const size_t count = fm_option_numbers(options, key, place, sides, 2);
    return (fm_size){(int)sides[0], (int)sides[count > 1]};
}

/* Writes a line at `lines + length`, or only measures it if `lines` is NULL. Returns its end. */
static size_t print_line(char *lines, size_t length, fm_key key, fm_place place, const char *value)
{
    const fm_key_row *row = fm_key_describe(key);
    char branch[LONGEST_KEY] = "", part[LONGEST_KEY] = "";
    if (place.branch != FM_EVERY)
        fm_format(branch, sizeof branch, "branch.%d.", place.branch);
    if (place.index != FM_EVERY)
        fm_format(part, sizeof part, "%s.%d.", row->scope == FM_SCOPE_SET ? "set" : "layer",
                  place.index);
    const size_t line = strlen(branch) + strlen(part) + strlen(row->name) + strlen(value) + 2;
    if (lines)
        fm_format(lines + length, line + 1, "%s%s%s=%s\n", branch, part, row->name, value);
    return length + line;
}

static size_t print_lines(const fm_options_t *options, char *lines)
{
    size_t length = 0;
    for (fm_key key = 0; key < FM_KEY_COUNT; key++) {
        if (fm_key_describe(key)->scope == FM_SCOPE_CALL)
            continue;
        const char *general = fm_option_text(options, key, FM_WHOLE_MODEL);
        length = print_line(lines, length, key, FM_WHOLE_MODEL, general);
        for (size_t i = 0; i < options->count; i++) {
            const fm_setting *local = &options->settings[i];
            if (local->key == key && !fm_place_covers(local->place, FM_WHOLE_MODEL))
                length = print_line(lines, length, key, local->place, local->value);
        }
    }
    return length;
}

char *fm_options_record(const fm_options_t *options, fm_arena *arena)
{
    char *lines = FM_NEW(arena, char, print_lines(options, NULL) + 1);
    if (lines)
        print_lines(options, lines);
    return lines;
}
