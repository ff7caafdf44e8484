/* The commands that keep a gallery in order: `remove`, `rename`, `merge`, `annotate` and `copy`. */
#include "commands/commands.h"

#include "input/encoding.h"
#include "support/escape.h"
#include "support/json.h"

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

/* Capitals tell people apart, but they are more often a slip. */
static void warn_of_lookalikes(const session *run, const char *name)
{
    fm_roster_t *roster = NULL;
    fm_gallery_list(run->gallery, NULL, &roster);
    const char *plain = plain_spelling(run->memory, name);
    for (size_t i = 0; i < fm_roster_count(roster); i++) {
        const char *label = fm_roster_label(roster, i);
        if (i > 0 && strcmp(label, fm_roster_label(roster, i - 1)) == 0)
            continue;
        const char *other = plain_spelling(run->memory, label);
        if (strcasecmp(other, plain) == 0 && strcmp(other, plain) != 0)
            warn("the gallery still holds '%s', which differs only in its capitals", label);
    }
    fm_roster_destroy(roster);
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
    warn_of_lookalikes(run, name);
    TRY(removed);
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
    TRY(change_person(run, fm_gallery_rename, "rename takes two names", "renamed"));
    warn_of_lookalikes(run, run->given.operands[1]);
    return true;
}

bool command_merge(session *run)
{
    return change_person(run, given(run, FLAG_FORCE) ? fm_gallery_force_merge : fm_gallery_merge,
                         "merge takes two names", "merged");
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
    if (same_file(target, run->given.operands[0]))
        return FAIL("copy would write over '%s', which it reads; name another file", target);
    char first_byte = 0;
    if (peek_file(target, &first_byte, 1) > 0 && !fm_path_is_gallery(target))
        return FAIL(
            "'%s' exists, and is no gallery, or a damaged one; move it away, or name another file",
            target);
    if (fm_path_is_gallery(target) && !given(run, FLAG_FORCE))
        return FAIL("'%s' is a gallery already; give --force to replace all its people", target);
    run->given.values[FLAG_GALLERY] = run->given.operands[0];
    TRY(check_writable(run->memory, target) && load_gallery(run));
    hold_signals();
    TRY(check(
        (given(run, FLAG_FORCE) ? fm_gallery_force_save : fm_gallery_save)(run->gallery, target)));
    run->given.values[FLAG_GALLERY] = target;
    print_change(run, "copied", fm_gallery_template_count(run->gallery));
    return true;
}
