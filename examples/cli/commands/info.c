#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "support/numbers.h"

#include <string.h>

enum { KEY_COLUMN = 18, LABEL_COLUMN = 28 };

static void json_options(const char *lines)
{
    SCRATCH(scratch);
    char *rest = NULL;
    json_open("options", '{');
    for (char *line = strtok_r(arena_format(&scratch, "%s", lines), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        char *value = line + strcspn(line, "=");
        if (*value)
            *value++ = '\0';
        json_text(line, value);
    }
    json_close('}');
}

static bool is_fingerprint(const char *key)
{
    return strcmp(key, "fingerprint") == 0 || strcmp(key, "replaces") == 0 ||
           strcmp(key, "base") == 0;
}

void json_model(const fm_model_t *model)
{
    for (size_t i = 0; fm_model_info_key(i); i++) {
        const char *key = fm_model_info_key(i);
        const char *value = fm_model_info(model, key);
        double number = 0;
        if (strcmp(key, "options") == 0)
            json_options(value);
        else if (strcmp(value, "true") == 0 || strcmp(value, "false") == 0)
            json_flag(key, value[0] == 't');
        else if (!is_fingerprint(key) && parse_number(value, &number))
            json_number(key, number);
        else
            json_text(key, *value ? value : NULL);
    }
}

static void print_model(const session *run)
{
    put_plain(stdout, "model", KEY_COLUMN);
    put_plain(stdout, run->model_name, 0);
    putchar('\n');
    for (size_t i = 0; fm_model_info_key(i); i++) {
        const char *key = fm_model_info_key(i);
        char *rest = NULL;
        char *lines = arena_format(run->memory, "%s", fm_model_info(run->model, key));
        for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
            put_plain(stdout, line == lines ? key : "", KEY_COLUMN);
            put_plain(stdout, line, 0);
            putchar('\n');
        }
    }
}

/* The end of the run of one person's templates. */
static size_t end_of_person(const fm_roster_t *roster, size_t first)
{
    size_t end = first + 1;
    while (end < fm_roster_count(roster) &&
           strcmp(fm_roster_label(roster, end), fm_roster_label(roster, first)) == 0)
        end++;
    return end;
}

static void json_gallery(const session *run, const fm_roster_t *roster)
{
    json_open(NULL, '{');
    json_text("kind", "gallery");
    json_open("model", '{');
    json_model(run->model);
    json_close('}');
    json_open("enrolled", '[');
    for (size_t at = 0; at < fm_roster_count(roster);) {
        json_open(NULL, '{');
        json_text("label", fm_roster_label(roster, at));
        if (fm_roster_metadata(roster, at))
            json_text("metadata", fm_roster_metadata(roster, at));
        json_open("sources", '[');
        for (const size_t end = end_of_person(roster, at); at < end; at++)
            json_text(NULL, fm_roster_source(roster, at));
        json_close(']');
        json_close('}');
    }
    json_close(']');
    finish_gallery_result(run);
}

static void print_gallery(const session *run, const fm_roster_t *roster)
{
    const bool sources = given(run, FLAG_SOURCES) || given(run, FLAG_NAME);
    printf("%-*s", KEY_COLUMN, "gallery");
    finish_gallery_result(run);
    printf("%-*s%s, for input=%s\n\n", KEY_COLUMN, "model",
           fm_model_info(run->model, "fingerprint"), fm_model_info(run->model, "input"));
    printf("%-*s  %s\n", LABEL_COLUMN, "person", sources ? "source" : "templates");
    for (size_t at = 0; at < fm_roster_count(roster);) {
        const size_t end = sources ? at + 1 : end_of_person(roster, at);
        put_plain(stdout, fm_roster_label(roster, at), LABEL_COLUMN);
        printf("  ");
        if (sources)
            put_plain(stdout, fm_roster_source(roster, at), 0);
        else
            printf("%zu", end - at);
        if (fm_roster_metadata(roster, at)) {
            printf("  ");
            put_plain(stdout, fm_roster_metadata(roster, at), 0);
        }
        putchar('\n');
        at = end;
    }
}

static bool describe_gallery(session *run)
{
    fm_roster_t *roster = NULL;
    TRY(check(fm_gallery_list(run->gallery, given(run, FLAG_NAME), &roster)));
    (run->json ? json_gallery : print_gallery)(run, roster);
    fm_roster_destroy(roster);
    return true;
}

bool command_info(session *run)
{
    const char *path = run->given.operand_count ? run->given.operands[0] : NULL;
    if (run->given.operand_count + !!given(run, FLAG_MODEL) + !!given(run, FLAG_GALLERY) > 1)
        return FAIL("info describes one file");
    if (path)
        run->given.values[fm_path_is_gallery(path) ? FLAG_GALLERY : FLAG_MODEL] = path;
    TRY(given(run, FLAG_GALLERY) ? load_gallery(run) : load_model(run));
    if (run->gallery)
        return describe_gallery(run);
    if (!run->json) {
        print_model(run);
        return true;
    }
    json_open(NULL, '{');
    json_text("kind", "model");
    json_text("model", run->model_name);
    json_model(run->model);
    json_close('}');
    return true;
}
