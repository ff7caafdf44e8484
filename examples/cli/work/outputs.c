#include "work/outputs.h"

#include "input/npy.h"
#include "work/canvas.h"
#include "work/default_model.h"
#include "work/page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_SCORES_HEADER = 64, LONGEST_PATH_LINE = 8192 };

static bool is_model(const char *path)
{
    return fm_path_is_model(path);
}

static bool is_score_file(const char *path)
{
    char start[LONGEST_SCORES_HEADER + 1] = {0};
    peek_file(path, start, LONGEST_SCORES_HEADER);
    const char *rest = start + strcspn(start, ",\n");
    return strncmp(rest, PAIR_SCORES_HEADER, strlen(PAIR_SCORES_HEADER)) == 0 ||
           strncmp(rest, PROBE_SCORES_HEADER, strlen(PROBE_SCORES_HEADER)) == 0;
}

static bool is_region_file(const char *path)
{
    char start[LONGEST_PATH_LINE + 1] = {0};
    peek_file(path, start, LONGEST_PATH_LINE);
    return strcmp(start, "[\n]\n") == 0 ||
           (strstr(start, "[\n{\"SourceFile\": ") == start && strstr(start, "XMP-mwg-rs"));
}

static const struct {
    const char *flag_name, *description;
    bool (*is_held_by)(const char *path);
} KINDS[] = {
    [KIND_MODEL] = {"-o", "a model", is_model},
    [KIND_ARRAY] = {"-o", "an array that embed wrote", is_own_npy},
    [KIND_SCORES] = {"--scores", "a file of scores", is_score_file},
    [KIND_PAGE] = {"--report", "a report", is_page},
    [KIND_DRAWING] = {"--draw", "a drawing that detect made", is_drawing},
    [KIND_REGIONS] = {"-o", "a file of regions", is_region_file},
};

/* Standard output is written to where it stands, so nothing of it is replaced. */
static bool check_kind(const char *path, file_kind kind)
{
    return peek_file(path, &(char){0}, 1) == 0 || KINDS[kind].is_held_by(path) ||
           same_file(path, "/dev/stdout") ||
           FAIL("%s would write over '%s', which is not %s; name another file, or delete it first",
                KINDS[kind].flag_name, path, KINDS[kind].description);
}

static bool refuse_input(const char *path, file_kind kind)
{
    return FAIL("%s would write over '%s', which this command reads; name another file",
                KINDS[kind].flag_name, path);
}

static bool is_at(const char *path, const char *input)
{
    return input && same_file(path, strcmp(input, "-") == 0 ? "/dev/stdin" : input);
}

static bool is_named_as_input(const session *run, const char *path)
{
    static const flag FLAGS[] = {FLAG_GALLERY,   FLAG_FILES_FROM, FLAG_LABELS,      FLAG_PAIRS,
                                 FLAG_LANDMARKS, FLAG_TEST,       FLAG_TEST_LABELS, FLAG_LIVENESS,
                                 FLAG_INDEX,     FLAG_LIKE};
    static const char *const KEYS[] = {"network", "finder", "base"};
    const char *model = given(run, given(run, FLAG_TEACHER) ? FLAG_TEACHER : FLAG_MODEL);
    bool is_input = model && is_at(path, named_model(run->memory, model));
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        is_input |= is_at(path, given(run, FLAGS[i]));
    for (size_t i = 0; i < run->given.operand_count; i++)
        is_input |= is_at(path, run->given.operands[i]);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *value = NULL;
        fm_options_get(run->options, KEYS[i], &value);
        is_input |= is_at(path, value);
    }
    return is_input;
}

static bool check_output(const session *run, flag which, file_kind kind)
{
    const char *path = given(run, which);
    if (!path || kind == KIND_NONE || peek_file(path, &(char){0}, 1) == 0)
        return true;
    return is_named_as_input(run, path) ? refuse_input(path, kind) : check_kind(path, kind);
}

/* Neither file need exist. */
static bool is_one_place(arena *memory, const char *first, const char *second)
{
    return same_file(first, second) ||
           (strcmp(base_name(first), base_name(second)) == 0 &&
            same_file(folder_of(memory, first), folder_of(memory, second)));
}

bool check_outputs(const session *run, file_kind written)
{
    const char *scores = given(run, FLAG_SCORES), *report = given(run, FLAG_REPORT);
    if (scores && report && is_one_place(run->memory, scores, report))
        return FAIL("--report would write over '%s', which --scores names too", scores);
    const char *model = given(run, FLAG_OUTPUT);
    if (model && report && is_one_place(run->memory, model, report))
        return FAIL("--report would write over '%s', which -o names too", model);
    const char *index = given(run, FLAG_INDEX);
    if (index && report && is_one_place(run->memory, index, report))
        return FAIL("--report would write over '%s', which --index names too", index);
    return check_output(run, FLAG_OUTPUT, written) && check_output(run, FLAG_SCORES, KIND_SCORES) &&
           check_output(run, FLAG_REPORT, KIND_PAGE) && check_output(run, FLAG_DRAW, KIND_DRAWING);
}

typedef struct {
    dev_t device;
    ino_t inode;
    const char *path;
} file_identity;

static bool identify(const char *path, file_identity *file)
{
    struct stat facts;
    TRY(stat(path, &facts) == 0 && S_ISREG(facts.st_mode));
    *file = (file_identity){facts.st_dev, facts.st_ino, path};
    return true;
}

static int by_identity(const void *first, const void *second)
{
    const file_identity *one = first;
    const file_identity *other = second;
    if (one->device != other->device)
        return one->device > other->device ? 1 : -1;
    return (one->inode > other->inode) - (one->inode < other->inode);
}

bool check_outputs_spare(const sample_list *samples, const char *const *paths, size_t count,
                         file_kind written)
{
    SCRATCH(scratch);
    file_identity *replaced = arena_array(&scratch, count, sizeof *replaced);
    size_t existing = 0;
    for (size_t i = 0; i < count; i++)
        existing += identify(paths[i], &replaced[existing]);
    qsort(replaced, existing, sizeof *replaced, by_identity);
    bool spared = true;
    for (size_t i = 0; spared && existing > 0 && i < samples->count; i++) {
        file_identity input;
        const file_identity *hit =
            samples->items[i].row == 0 && identify(samples->items[i].file, &input)
                ? bsearch(&input, replaced, existing, sizeof input, by_identity)
                : NULL;
        spared = !hit || refuse_input(hit->path, written);
    }
    for (size_t i = 0; spared && i < existing; i++)
        spared = check_kind(replaced[i].path, written);
    return spared;
}
