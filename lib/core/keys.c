#include "core/keys.h"

#include "core/text.h"

#include <facemetric/options.h>

#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 63, LONGEST_VALUE = 65535 };

static const fm_key_row TABLE[] = {
#define INFERRED(fallback) fallback, true
#define KEY(id, name, type, scope, calls, condition, range, initial, help)                         \
    {name, FM_TYPE_##type, FM_SCOPE_##scope, calls, condition, range, help, initial},
#include "core/keys.def"
#undef KEY
#undef INFERRED
};

static const struct {
    const char *name, *phrase;
} TYPES[] = {
    [FM_TYPE_BOOLEAN] = {"boolean", "true or false"},
    [FM_TYPE_INTEGER] = {"integer", "a whole number in "},
    [FM_TYPE_NUMBER] = {"number", "a number in "},
    [FM_TYPE_CHOICE] = {"choice", "one of "},
    [FM_TYPE_SIZE] = {"size", "WIDTHxHEIGHT, each in "},
    [FM_TYPE_NUMBERS] = {"numbers", "numbers with commas between them, each in "},
    [FM_TYPE_TEXT] = {"text", "one line of text"},
};

const fm_key_row *fm_key_describe(fm_key key)
{
    return &TABLE[key];
}

bool fm_key_is_taken(fm_key key, const char *calls)
{
    return fm_share_a_word(TABLE[key].calls, calls, " ");
}

const char *fm_options_describe(size_t row, fm_option_field_t field)
{
    static const char *const SCOPES[] = {"call", "model", "branch", "set", "layer"};
    if (row >= FM_KEY_COUNT)
        return NULL;
    const fm_key_row *key = &TABLE[row];
    const char *const cells[] = {
        [FM_OPTION_NAME] = key->name,
        [FM_OPTION_TYPE] = TYPES[key->type].name,
        [FM_OPTION_RANGE] = key->range,
        [FM_OPTION_DEFAULT] = key->is_inferred ? "" : key->initial,
        [FM_OPTION_SCOPE] = SCOPES[key->scope],
        [FM_OPTION_HELP] = key->help,
        [FM_OPTION_CALLS] = key->calls,
    };
    return (size_t)field < FM_COUNT_OF(cells) ? cells[field] : NULL;
}

/* Levenshtein's distance, over the first LONGEST_NAME characters of `typed`. */
static size_t edit_distance(const char *typed, const char *name)
{
    const size_t length = strnlen(typed, LONGEST_NAME);
    size_t costs[LONGEST_NAME + 1];
    for (size_t i = 0; i <= length; i++)
        costs[i] = i;
    for (; *name; name++) {
        size_t diagonal = costs[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t replaced = diagonal + (typed[i - 1] != *name);
            diagonal = costs[i];
            costs[i] = FM_MIN(replaced, FM_MIN(costs[i], costs[i - 1]) + 1);
        }
    }
    return costs[length];
}

/* "hiden" is one edit from "rbm.hidden" once the group is left out, which counts as one more. */
static size_t name_distance(const char *typed, const char *name)
{
    const char *dot = strchr(name, '.');
    const size_t whole = edit_distance(typed, name);
    return dot ? FM_MIN(whole, edit_distance(typed, dot + 1) + 1) : whole;
}

fm_status_t fm_key_find(const char *name, fm_key *key)
{
    for (*key = 0; *key < FM_KEY_COUNT; ++*key)
        if (strcmp(name, TABLE[*key].name) == 0)
            return FM_OK;
    const char *nearest = TABLE[0].name;
    for (size_t row = 1; row < FM_KEY_COUNT; row++)
        if (name_distance(name, TABLE[row].name) < name_distance(name, nearest))
            nearest = TABLE[row].name;
    return FM_FAIL(FM_ERROR_ARGUMENT, "unknown option '%.100s'; did you mean '%s'?", name, nearest);
}

int fm_choice_index(const char *choices, const char *word, size_t length)
{
    for (int index = 0; *choices; index++) {
        const size_t choice_length = strcspn(choices, "|");
        if (choice_length == length && memcmp(choices, word, length) == 0)
            return index;
        choices += choice_length + (choices[choice_length] == '|');
    }
    return -1;
}

int fm_parse_flag(const char *text)
{
    const int index = fm_choice_index("false|true|no|yes|off|on|0|1", text, strlen(text));
    return index < 0 ? -1 : index % 2;
}

static bool allows(const fm_key_row *row, double number)
{
    if ((row->type == FM_TYPE_INTEGER || row->type == FM_TYPE_SIZE) && number != floor(number))
        return false;
    char low_text[32];
    const char *dots = strstr(row->range, "..");
    fm_format(low_text, sizeof low_text, "%.*s", (int)(dots - row->range), row->range);
    const char *low_cursor = low_text, *high_cursor = dots + 2;
    double low = 0, high = 0;
    return fm_parse_number(&low_cursor, &low) && fm_parse_number(&high_cursor, &high) &&
           low <= number && number <= high;
}

bool fm_key_allows(fm_key key, double number)
{
    return TABLE[key].type == FM_TYPE_BOOLEAN ? number == 0 || number == 1
                                              : allows(&TABLE[key], number);
}

/* Whether `text` is 1 to `most` numbers in the row's range, with `separator` between them. */
static bool are_numbers(const fm_key_row *row, const char *text, char separator, size_t most)
{
    for (size_t count = 0; count < most; count++) {
        double number = 0;
        if (!fm_parse_number(&text, &number) || !allows(row, number))
            return false;
        if (*text != separator)
            return *text == '\0';
        text++;
    }
    return false;
}

static bool is_valid(const fm_key_row *row, const char *value)
{
    if (strnlen(value, LONGEST_VALUE + 1) > LONGEST_VALUE || strpbrk(value, "\r\n"))
        return false;
    switch (row->type) {
    case FM_TYPE_BOOLEAN:
        return fm_parse_flag(value) >= 0;
    case FM_TYPE_CHOICE:
        return fm_choice_index(row->range, value, strlen(value)) >= 0;
    case FM_TYPE_SIZE:
        return are_numbers(row, value, 'x', 2);
    case FM_TYPE_NUMBERS:
        return *value == '\0' || are_numbers(row, value, ',', SIZE_MAX);
    case FM_TYPE_TEXT:
        return true;
    default:
        return are_numbers(row, value, ',', 1);
    }
}

fm_status_t fm_key_check(fm_key key, const char *value)
{
    const fm_key_row *row = &TABLE[key];
    if (!is_valid(row, value))
        return FM_FAIL(FM_ERROR_ARGUMENT, "option '%s' cannot be '%.100s'; it takes %s%s%s",
                       row->name, value, TYPES[row->type].phrase, row->range,
                       row->type == FM_TYPE_NUMBER && strchr(value, ',') ? ", with a decimal point"
                                                                         : "");
    return FM_OK;
}
