/* The commands that keep a gallery in order: `remove`, `rename`, `merge`, `annotate` and `copy`. */
#include "commands/commands.h"

#include "input/encoding.h"
#include "support/escape.h"
#include "support/json.h"
#include "work/outputs.h"

#include <string.h>
#include <strings.h>

void finish_gallery_result(const session *run)
{
    const size_t people_count = fm_gallery_person_count(run->gallery);
    const size_t template_count = fm_gallery_template_count(run->gallery);
    if (run->json) {
        json_count("people", people_count);
        json_count("templates", template_count);
        json_close('}');
    } else {
        printf("%zu %s, %zu template%s\n", people_count, people_count == 1 ? "person" : "people",
               template_count, template_count == 1 ? "" : "s");
    }
}

void print_change(const session *run, const char *change, size_t count)
{
    if (run->json) {
        json_open(NULL, '{');
        json_text("gallery", given(run, FLAG_GALLERY));
        json_count(change, count);
        if (run->model)
            json_model_used(run);
    } else {
        put_plain(stdout, given(run, FLAG_GALLERY), 0);
        printf(": %zu %s; it holds ", count, change);
    }
    finish_gallery_result(run);
}

/* A word for the shell that gives these very bytes, which copying from a terminal may not. */
static const char *shell_word(arena *memory, const char *text)
{
    char *word = arena_array(memory, strlen(text) + 1, sizeof "\\xFF");
    char *out = word;
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        const bool plain = *next >= ' ' && *next <= '~' && !strchr("'\\", *next);
        out += snprintf(out, sizeof "\\xFF", plain ? "%c" : "\\x%02X", *next);
    }
    return arena_format(memory, "$'%s'", word);
}

/* A name as it looks in a table, where spaces at its ends do not show. */
static const char *looks_of(arena *memory, const char *name)
{
    char *plain = plain_spelling(memory, name);
    for (size_t length = strlen(plain); length > 0 && plain[length - 1] == ' '; length--)
        plain[length - 1] = '\0';
    return plain + strspn(plain, " ");
}

/* Names the people whose names look like this one, and have other bytes. */
static bool warn_of_twins(const session *run, const char *name, const char *remedy)
{
    fm_roster_t *roster = NULL;
    TRY(check(fm_gallery_list(run->gallery, NULL, &roster)));
    const char *plain = looks_of(run->memory, name);
    for (size_t i = 0; i < fm_roster_count(roster); i++) {
        const char *label = fm_roster_label(roster, i);
        if (strcmp(label, name) == 0 ||
            (i > 0 && strcmp(label, fm_roster_label(roster, i - 1)) == 0))
            continue;
        if (strcasecmp(looks_of(run->memory, label), plain) == 0)
            warn("the gallery still holds '%s', which differs from the name given only in "
                 "capitals, spaces, "
                 "or in how its accents or quotes are encoded; to %s, give the name as %s",
                 label, remedy, shell_word(run->memory, label));
    }
    fm_roster_destroy(roster);
    return true;
}

static bool require_operands(const session *run, size_t count, const char *usage)
{
    return run->given.operand_count == count ||
           FAIL("%s, not %zu; put quotes around a name with spaces", usage,
                run->given.operand_count);
}

bool command_remove(session *run)
{
    const char *source = given(run, FLAG_SOURCE);
    TRY(require_operands(run, 1, "remove takes one NAME") && start_change(run, NULL));
    const char *name = run->given.operands[0];
    const size_t before = fm_gallery_template_count(run->gallery);
    const bool removed = check(source ? fm_gallery_remove_source(run->gallery, name, source)
                                      : fm_gallery_remove(run->gallery, name));
    const size_t count = before - fm_gallery_template_count(run->gallery);
    TRY(!removed || finish_change(run));
    TRY(warn_of_twins(run, name, "remove it") && removed);
    print_change(run, "removed", count);
    return true;
}

static bool change_person(session *run,
                          fm_status_t (*change)(fm_gallery_t *, const char *, const char *),
                          const char *usage, const char *done)
{
    TRY(require_operands(run, 2, usage) && start_change(run, NULL));
    TRY(check(change(run->gallery, run->given.operands[0], run->given.operands[1])));
    TRY(finish_change(run));
    print_change(run, done, 1);
    return true;
}

bool command_rename(session *run)
{
    return change_person(run, fm_gallery_rename, "rename takes two names", "renamed") &&
           warn_of_twins(run, run->given.operands[1], "merge the two");
}

bool command_merge(session *run)
{
    return change_person(run, fm_gallery_merge, "merge takes two names", "merged");
}

bool command_annotate(session *run)
{
    return change_person(run, fm_gallery_set_metadata, "annotate takes two words, NAME and TEXT",
                         "annotated");
}

bool command_copy(session *run)
{
    TRY(require_operands(run, 2, "copy takes two files"));
    const char *target = run->given.operands[1];
    char first_byte = 0;
    if (peek_file(target, &first_byte, 1) > 0 && kind_of_file(target) != KIND_GALLERY)
        return FAIL("'%s' exists, and is no gallery; name another file", target);
    if (kind_of_file(target) == KIND_GALLERY && !given(run, FLAG_FORCE))
        return FAIL("'%s' is a gallery already; give --force to replace all its people", target);
    run->given.values[FLAG_GALLERY] = run->given.operands[0];
    TRY(check_writable(run->memory, target) && load_gallery(run));
    TRY(check(fm_gallery_save(run->gallery, target)));
    run->given.values[FLAG_GALLERY] = target;
    print_change(run, "copied", fm_gallery_template_count(run->gallery));
    return true;
}
