/*
 * A parameter is stored as its name, a string, and then its value:
 *
 *     text, choice            a string
 *     flag, number(s), size   count:u32  f64...
 *     bytes                   count:u64  bytes...
 *     kind                    the name is the kind's; revision:u32
 */
#include "core/parameters.h"

#include "core/text.h"

#include <string.h>

/* Records a name and, from a file, checks that this parameter comes next. */
static void begin(fm_parameters *source, const char *name)
{
    fm_write_string(&source->record, name);
    if (source->stored) {
        const char *next = fm_read_string(source->stored);
        fm_read_check(source->stored, next && strcmp(next, name) == 0);
    }
}

static void refuse_value(fm_parameters *source, fm_key key)
{
    if (!source->stored->failed)
        source->unknown = fm_key_describe(key)->name;
    source->stored->failed = true;
}

const char *fm_parameter_text(fm_parameters *source, fm_key key)
{
    begin(source, fm_key_describe(key)->name);
    const char *text = source->stored ? fm_read_string(source->stored)
                                      : fm_option_text(source->options, key, source->place);
    if (source->stored && (!text || fm_key_check(key, text) != FM_OK)) {
        refuse_value(source, key);
        text = fm_key_describe(key)->initial;
    }
    fm_write_string(&source->record, text);
    return text;
}

int fm_parameter_choice(fm_parameters *source, fm_key key)
{
    const char *text = fm_parameter_text(source, key);
    return fm_choice_index(fm_key_describe(key)->range, text, strlen(text));
}

/* One number for a flag, two for a size, and as many as there are for a list. */
static size_t numbers_of_option(const fm_options_t *options, fm_key key, fm_place place,
                                double *numbers, size_t capacity)
{
    switch (fm_key_describe(key)->type) {
    case FM_TYPE_BOOLEAN:
        numbers[0] = fm_option_flag(options, key, place);
        return 1;
    case FM_TYPE_SIZE:
        if (fm_option_numbers(options, key, place, numbers, 2) == 1)
            numbers[1] = numbers[0];
        return 2;
    default:
        return fm_option_numbers(options, key, place, numbers, capacity);
    }
}

static size_t read_numbers(fm_parameters *source, fm_key key, double *numbers, size_t capacity)
{
    fm_reader *stored = source->stored;
    const size_t count = fm_read_count(stored, sizeof *numbers);
    const fm_key_type type = fm_key_describe(key)->type;
    if (type == FM_TYPE_NUMBERS ? count > capacity : count != (type == FM_TYPE_SIZE ? 2U : 1U))
        refuse_value(source, key);
    for (size_t i = 0; i < count && !stored->failed; i++) {
        memcpy(&numbers[i], fm_read_bytes(stored, sizeof *numbers), sizeof *numbers);
        if (!fm_key_allows(key, numbers[i]))
            refuse_value(source, key);
    }
    return stored->failed ? numbers_of_option(NULL, key, FM_WHOLE_MODEL, numbers, capacity) : count;
}

size_t fm_parameter_numbers(fm_parameters *source, fm_key key, double *numbers, size_t capacity)
{
    begin(source, fm_key_describe(key)->name);
    const size_t count =
        source->stored ? read_numbers(source, key, numbers, capacity)
                       : numbers_of_option(source->options, key, source->place, numbers, capacity);
    fm_write_u32(&source->record, (uint32_t)FM_MIN(count, capacity));
    fm_write_bytes(&source->record, numbers, FM_MIN(count, capacity) * sizeof *numbers);
    return count;
}

double fm_parameter_number(fm_parameters *source, fm_key key)
{
    double number = 0;
    fm_parameter_numbers(source, key, &number, 1);
    return number;
}

bool fm_parameter_flag(fm_parameters *source, fm_key key)
{
    return fm_parameter_number(source, key) != 0;
}

size_t fm_parameter_count(fm_parameters *source, fm_key key)
{
    return (size_t)fm_parameter_number(source, key);
}

fm_size fm_parameter_size(fm_parameters *source, fm_key key)
{
    double sides[2] = {0};
    fm_parameter_numbers(source, key, sides, FM_COUNT_OF(sides));
    return (fm_size){(int)sides[0], (int)sides[1]};
}

fm_status_t fm_parameter_channels(fm_parameters *source, fm_key key, float values[3])
{
    double numbers[3] = {0};
    const size_t count = fm_parameter_numbers(source, key, numbers, FM_COUNT_OF(numbers));
    if (count != 1 && count != 3)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option '%s' has %zu numbers; give 1 or 3",
                       fm_key_describe(key)->name, count);
    for (size_t c = 0; c < 3; c++)
        values[c] = (float)numbers[c % count];
    return FM_OK;
}

fm_blob fm_parameter_bytes(fm_parameters *source, const char *name, fm_blob fresh)
{
    begin(source, name);
    fm_blob value = fresh;
    if (source->stored) {
        const uint64_t size = fm_read_u64(source->stored);
        value.bytes = fm_read_bytes(source->stored, (size_t)FM_MIN(size, SIZE_MAX));
        value.size = value.bytes ? (size_t)size : 0;
    }
    fm_write_u64(&source->record, value.size);
    fm_write_bytes(&source->record, value.bytes, value.size);
    return value;
}

static const fm_kind *find_kind(const fm_kind *const *kinds, const char *name, size_t length,
                                uint32_t revision)
{
    const fm_kind *found = NULL;
    for (; *kinds; kinds++) {
        const fm_kind *kind = *kinds;
        const bool better = revision == FM_NEWEST_REVISION
                                ? !found || kind->revision > found->revision
                                : kind->revision == revision;
        if (better && fm_choice_index(kind->name, name, length) == 0)
            found = kind;
    }
    return found;
}

static fm_status_t refuse_name(const fm_kind *const *kinds, const char *noun)
{
    char names[FM_WARNING_SIZE] = "";
    size_t length = 0;
    for (; *kinds && length < sizeof names; kinds++)
        if ((*kinds)->revision == 1)
            length += fm_format(names + length, sizeof names - length, "%s%s", length ? "|" : "",
                                (*kinds)->name);
    return FM_FAIL(FM_ERROR_ARGUMENT, "unknown %s; choose one of %s", noun, names);
}

fm_status_t fm_parameter_kind(fm_parameters *source, const fm_kind *const *kinds, const char *noun,
                              const char *name, size_t length, const fm_kind **kind)
{
    const fm_kind *newest = find_kind(kinds, name, length, FM_NEWEST_REVISION);
    if (!newest)
        return refuse_name(kinds, noun);
    begin(source, newest->name);
    const uint32_t revision = source->stored ? fm_read_u32(source->stored) : source->revision;
    *kind = find_kind(kinds, name, length, revision);
    if (!*kind)
        return FM_FAIL(FM_ERROR_ARGUMENT, "this release has no revision %u of the %s %s", revision,
                       noun, newest->name);
    fm_write_u32(&source->record, (*kind)->revision);
    return FM_OK;
}

fm_status_t fm_as_newer_release(fm_status_t status)
{
    if (status != FM_ERROR_ARGUMENT)
        return status;
    return fm_error_context(FM_ERROR_VERSION, "the model is from a newer release, or was edited");
}

fm_status_t fm_parameters_close(const fm_parameters *source, fm_status_t status, const char *what)
{
    if (status == FM_ERROR_MEMORY || source->record.failed)
        return FM_ERROR_MEMORY;
    if (!source->stored)
        return status;
    if (source->unknown)
        status = FM_FAIL(FM_ERROR_ARGUMENT, "this release does not take its %s", source->unknown);
    else if (source->stored->failed || status == FM_OK)
        status = fm_reader_close(source->stored, what);
    return fm_as_newer_release(status);
}
