#include "arguments.h"

#include "support/console.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    char letter;
    const char *value, *help;
} FLAGS[FLAG_COUNT] = {
#define FLAG(identifier, ...) {__VA_ARGS__},
#include "flags.def"
#undef FLAG
};

enum { HELP_COLUMN = 26 };

/* A rate so high is more often a percentage without its sign. */
static const double LOOSE_RATE = 0.1;

/* The flag that a word names, or FLAG_COUNT. A value may be attached: --top=3, or -gFILE. */
static flag find_flag(const char *word, const char **attached)
{
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    *attached = word[length] ? word + length + is_long : NULL;
    for (flag which = 0; which < FLAG_COUNT; which++) {
        const char *name = FLAGS[which].name;
        if (is_long ? strlen(name) == length - 2 && strncmp(word + 2, name, length - 2) == 0
                    : word[1] == FLAGS[which].letter)
            return which;
    }
    return FLAG_COUNT;
}

static bool store(arena *memory, flag which, const char *value, arguments *given)
{
    if (which == FLAG_SET)
        *APPEND(memory, given->settings, given->setting_count) = value;
    else if (which == FLAG_LIVENESS)
        *APPEND(memory, given->liveness_files, given->liveness_count) = value;
    else if (given->values[which] && strcmp(given->values[which], value) != 0)
        return FAIL("--%s is given twice: '%s' and '%s'", FLAGS[which].name, given->values[which],
                    value);
    given->values[which] = value;
    return true;
}

bool parse_arguments(arena *memory, const char *command, flag_set allowed, char **words,
                     arguments *given)
{
    bool flags_ended = false;
    for (; *words; words++) {
        const char *word = *words;
        if (flags_ended || word[0] != '-' || !word[1]) {
            *APPEND(memory, given->operands, given->operand_count) = word;
            continue;
        }
        flags_ended = strcmp(word, "--") == 0;
        if (flags_ended)
            continue;
        const char *value = NULL;
        const flag which = find_flag(word, &value);
        if (which == FLAG_MODEL && !(allowed >> which & 1) && allowed & WITH(GALLERY))
            return FAIL("'%s' takes no '%s': a gallery holds its own model", command, word);
        if (which == FLAG_COUNT || !(allowed >> which & 1))
            return FAIL("'%s' takes no '%s'; see 'facemetric %s --help'", command, word, command);
        if (value && !FLAGS[which].value)
            return FAIL("--%s takes no value", FLAGS[which].name);
        if (!value)
            value = FLAGS[which].value ? *++words : "";
        if (!value)
            return FAIL("'%s' needs a value: %s", word, FLAGS[which].value);
        TRY(store(memory, which, value, given));
    }
    return true;
}

void print_flags(flag_set flags)
{
    for (flag which = 0; which < FLAG_COUNT; which++) {
        if (!(flags >> which & 1))
            continue;
        int width = FLAGS[which].letter ? printf("  -%c, ", FLAGS[which].letter) : printf("      ");
        width += printf("--%s %s", FLAGS[which].name, FLAGS[which].value ? FLAGS[which].value : "");
        printf("%*s %s\n", LARGER(HELP_COLUMN - width, 0), "", FLAGS[which].help);
    }
}

bool require_flag(const arguments *given, flag wanted)
{
    return given->values[wanted] || FAIL("-%c %s is missing: %s", FLAGS[wanted].letter,
                                         FLAGS[wanted].value, FLAGS[wanted].help);
}

bool at_most_one_of(const arguments *given, flag_set flags)
{
    const char *earlier = NULL;
    for (flag which = 0; which < FLAG_COUNT; which++) {
        if (!(flags >> which & 1) || !given->values[which])
            continue;
        if (earlier)
            return FAIL("--%s and --%s do not go together; choose one", earlier, FLAGS[which].name);
        earlier = FLAGS[which].name;
    }
    return true;
}

bool flag_count(const arguments *given, flag which, size_t least, size_t most, size_t *count)
{
    const char *text = given->values[which];
    if (!text || (parse_count(text, count) && *count >= least && *count <= most))
        return true;
    if (most == SIZE_MAX)
        return FAIL("--%s is '%s'; it must be a whole number, %zu or more", FLAGS[which].name, text,
                    least);
    return FAIL("--%s is '%s'; it must be a whole number from %zu to %zu", FLAGS[which].name, text,
                least, most);
}

bool flag_rate(const arguments *given, double *rate)
{
    TRY(flag_share(given, FLAG_FAR, rate));
    const char *text = given->values[FLAG_FAR];
    if (!text || strchr(text, '%') || *rate < LOOSE_RATE)
        return true;
    if (*rate == 1)
        return FAIL("--far %s would accept everybody; write 1%% for one in a hundred, or 100%%",
                    text);
    warn("--far %s accepts %g%% of strangers; write %g%% if you mean that, or else %s%%", text,
         100 * *rate, 100 * *rate, text);
    return true;
}

bool flag_share(const arguments *given, flag which, double *share)
{
    const char *text = given->values[which];
    return !text || (parse_share(text, share) && *share > 0 && *share <= 1) ||
           FAIL("--%s is '%s'; it must be above 0 and up to 1, or a percentage such as 1%%",
                FLAGS[which].name, text);
}
