/* The library's table of options: for people, as JSON, and as Markdown. */
#include "commands/commands.h"

#include "support/json.h"

#include <string.h>

enum { TEXT_COLUMNS = 92 };

static const char MARKDOWN_START[] =
    "# Options\n\n"
    "Set them with `--set KEY=VALUE` on the command line, `fm_options_set` in C, or as keywords "
    "in\n"
    "Python. `facemetric options --markdown` prints this page from the library's own table.\n\n"
    "A key is `[branch.B.][set.S.|layer.L.]name`, each number counted from 0. Without a prefix it\n"
    "covers every branch, feature set or layer, and the latest setting that covers a place wins.\n"
    "The scope is the finest prefix that a key takes. Keys of the scopes `model` and `call` take "
    "none;\n"
    "those of `call` are not stored in models.\n\n"
    "A preset replaces some of the defaults: `facemetric options --preset NAME` shows its values\n"
    "without a prefix, and `facemetric info MODEL` every setting of a trained model.\n\n"
    "| Key | Type | Range | Default | Scope | Meaning | Calls |\n"
    "|---|---|---|---|---|---|---|\n";

static const char *const FIELD_NAMES[] = {
    [FM_OPTION_NAME] = "key",        [FM_OPTION_TYPE] = "type",   [FM_OPTION_RANGE] = "range",
    [FM_OPTION_DEFAULT] = "default", [FM_OPTION_SCOPE] = "scope", [FM_OPTION_HELP] = "help",
    [FM_OPTION_CALLS] = "calls",
};

static void print_markdown_row(size_t row)
{
    for (fm_option_field_t field = 0; field < COUNT_OF(FIELD_NAMES); field++) {
        const char *text = fm_options_describe(row, field);
        const bool code = *text && (field == FM_OPTION_NAME || field == FM_OPTION_DEFAULT);
        printf(code ? "| `" : "| ");
        for (; *text; text++) {
            if (*text == '|' && field == FM_OPTION_RANGE)
                printf(", ");
            else
                printf(*text == '|' ? "\\%c" : "%c", *text);
        }
        printf(code ? "` " : " ");
    }
    printf("|\n");
}

static void print_json(size_t row, const char *value)
{
    json_open(NULL, '{');
    for (fm_option_field_t field = 0; field < COUNT_OF(FIELD_NAMES); field++)
        json_text(FIELD_NAMES[field], fm_options_describe(row, field));
    json_text("value", value);
    json_close('}');
}

static void print_wrapped(const char *text)
{
    while (*text) {
        size_t length = strlen(text);
        if (length > TEXT_COLUMNS)
            for (length = TEXT_COLUMNS; length > 1 && text[length] != ' ';)
                length--;
        printf("    %.*s\n", (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

static void print_entry(size_t row, const char *value)
{
    const char *range = fm_options_describe(row, FM_OPTION_RANGE);
    printf("%s=%s  (%s%s%s; per %s)\n", fm_options_describe(row, FM_OPTION_NAME), value,
           fm_options_describe(row, FM_OPTION_TYPE), *range ? " " : "", range,
           fm_options_describe(row, FM_OPTION_SCOPE));
    print_wrapped(fm_options_describe(row, FM_OPTION_HELP));
}

bool command_options(session *run)
{
    const bool markdown = given(run, FLAG_MARKDOWN) != NULL;
    TRY(at_most_one_of(&run->given, WITH(MARKDOWN) | WITH(JSON)));
    if (run->given.operand_count > 0)
        return FAIL("options takes no '%s'; for a preset's values, give --preset NAME",
                    run->given.operands[0]);
    if (markdown)
        fputs(MARKDOWN_START, stdout);
    for (size_t row = 0; fm_options_describe(row, FM_OPTION_NAME); row++) {
        const char *value = NULL;
        TRY(check(fm_options_get(run->options, fm_options_describe(row, FM_OPTION_NAME), &value)));
        if (markdown)
            print_markdown_row(row);
        else
            (run->json ? print_json : print_entry)(row, value);
    }
    return true;
}
