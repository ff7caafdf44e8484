/* The commands on an index of photos, but for `photos export`. */
#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/face_pictures.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FACE_PREFIX "face-"

static bool parse_id(const char *word, const char *prefix, uint64_t *id)
{
    word += strncmp(word, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
    TRY(*word && strspn(word, "0123456789") == strlen(word));
    *id = strtoull(word, NULL, 10);
    return true;
}

static bool group_named(const session *run, const char *word, uint64_t *group)
{
    if (!parse_id(word, GROUP_PREFIX, group))
        return check(fm_album_find(run->album, word, group));
    return *group > 0 || FAIL("there is no group 0");
}

static bool check_name(const char *name)
{
    return !parse_id(name, GROUP_PREFIX, &(uint64_t){0}) ||
           FAIL("'%s' cannot be a name, since it reads as a group's id", name);
}

static bool start(session *run, size_t least, size_t most, const char *usage)
{
    const size_t count = run->given.operand_count;
    if (count < least || count > most)
        return FAIL("photos %s, not %zu word%s; put quotes around a name with spaces", usage, count,
                    count == 1 ? "" : "s");
    return load_album(run);
}

/* Says what a group holds now, after a change that is told by `verb`. */
static bool print_group(session *run, const char *verb, uint64_t group)
{
    TRY(check(fm_album_list(run->album, group, &run->sightings)));
    const char *name = fm_sightings_name(run->sightings, 0);
    const size_t faces = fm_sightings_count(run->sightings);
    if (run->json) {
        json_open(NULL, '{');
        json_count("group_id", group);
        json_text("label", name);
        json_count("faces", faces);
        json_close('}');
        return true;
    }
    printf("%s: group %" PRIu64 "%s", verb, group, name ? ", " : "");
    put_plain(stdout, name ? name : "", 0);
    printf("%s has %zu face%s\n", name ? "," : "", faces, faces == 1 ? "" : "s");
    return true;
}

static bool print_id(const session *run, const char *verb, const char *noun, uint64_t id)
{
    if (!run->json)
        return printf("%s: %s %" PRIu64 "\n", verb, noun, id) > 0;
    json_open(NULL, '{');
    json_count(arena_format(run->memory, "%s_id", noun), id);
    json_flag(verb, true);
    json_close('}');
    return true;
}

bool command_photos_name(session *run)
{
    uint64_t group = 0;
    TRY(start(run, 2, 2, "name takes GROUP and NAME"));
    const char *name = run->given.operands[1];
    TRY(group_named(run, run->given.operands[0], &group) && check_name(name));
    return check(fm_album_set_name(run->album, group, *name ? name : NULL)) &&
           print_group(run, "named", group);
}

bool command_photos_merge(session *run)
{
    uint64_t group = 0, into = 0;
    TRY(start(run, 2, 2, "merge takes GROUP and INTO_GROUP"));
    TRY(group_named(run, run->given.operands[0], &group) &&
        group_named(run, run->given.operands[1], &into));
    return check(fm_album_merge(run->album, group, into)) && print_group(run, "merged", into);
}

bool command_photos_forget(session *run)
{
    uint64_t group = 0;
    TRY(start(run, 1, 1, "forget takes one GROUP") &&
        group_named(run, run->given.operands[0], &group));
    return check(fm_album_forget(run->album, group)) && print_id(run, "forgotten", "group", group);
}

/* The first `count` operands. */
static bool parse_faces(const session *run, size_t count, uint64_t **faces)
{
    *faces = arena_array(run->memory, count, sizeof **faces);
    for (size_t i = 0; i < count; i++)
        TRY(parse_id(run->given.operands[i], FACE_PREFIX, *faces + i) ||
            FAIL("'%s' is no face's id; the report and --json show them", run->given.operands[i]));
    return true;
}

/* A face that fails is reported, and the others go on. */
static bool correct(session *run, uint64_t face, fm_fact_t fact, uint64_t group)
{
    const bool done = check(fm_album_correct(run->album, face, fact, group));
    run->exit_status = done ? run->exit_status : EXIT_ERROR;
    return done;
}

static bool correct_each(session *run, fm_fact_t fact, const char *verb)
{
    uint64_t *faces = NULL;
    TRY(parse_faces(run, run->given.operand_count, &faces));
    for (size_t i = 0; i < run->given.operand_count; i++)
        if (correct(run, faces[i], fact, 0))
            print_id(run, verb, "face", faces[i]);
    return true;
}

bool command_photos_reject(session *run)
{
    return start(run, 1, SIZE_MAX, "reject takes FACE...") &&
           correct_each(run, FM_FACT_NOT_IN, "rejected");
}

bool command_photos_ignore(session *run)
{
    return start(run, 1, SIZE_MAX, "ignore takes FACE...") &&
           correct_each(run, FM_FACT_IGNORED, "ignored");
}

bool command_photos_move(session *run)
{
    TRY(start(run, 2, SIZE_MAX, "move takes FACE... and GROUP"));
    const size_t count = run->given.operand_count - 1;
    const char *target = run->given.operands[count];
    uint64_t *faces = NULL, group = 0;
    TRY(parse_faces(run, count, &faces));
    const bool is_new = !parse_id(target, GROUP_PREFIX, &group) &&
                        fm_album_find(run->album, target, &group) == FM_ERROR_NOT_FOUND;
    TRY(is_new ? check(fm_album_add_group(run->album, target, &group))
               : group_named(run, target, &group));
    size_t moved = 0;
    for (size_t i = 0; i < count; i++)
        moved += correct(run, faces[i], FM_FACT_IS_IN, group);
    if (moved == 0 && is_new)
        fm_album_forget(run->album, group);
    return moved > 0 && print_group(run, is_new ? "moved into a new group" : "moved", group);
}

static bool match_example(session *run, const char *path)
{
    fm_image_t *example = NULL;
    const bool matched = check(fm_image_load(path, run->options, &example)) &&
                         check(fm_album_match(run->album, example, run->options, &run->sightings));
    fm_image_destroy(example);
    return matched;
}

bool command_photos_find(session *run)
{
    const char *example = given(run, FLAG_LIKE);
    uint64_t group = 0;
    TRY(start(run, !example, !example, "find takes either one GROUP or --like PHOTO") &&
        check_face_pictures(run));
    TRY(example ? match_example(run, example)
                : group_named(run, run->given.operands[0], &group) &&
                      check(fm_album_list(run->album, group, &run->sightings)));
    const sorted_faces all = sort_sightings(run, run->sightings);
    if (run->json)
        print_faces_as_json(&all);
    for (size_t i = 0; !run->json && i < all.count; i++) {
        if (i == 0 || all.faces[i].item != all.faces[i - 1].item) {
            put_plain(stdout, all.faces[i].item->file, 0);
            putchar('\n');
        }
    }
    if (all.count == 0) {
        warn("no photo of this person was found");
        run->exit_status = EXIT_NOT_ACCEPTED;
    }
    return write_face_pictures(&all);
}
