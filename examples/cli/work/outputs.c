#include "work/outputs.h"

#include "input/npy.h"
#include "support/console.h"

#include <facemetric/pictures.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8 };

static const struct {
    const char *name, *signature;
} KINDS[] = {
    [KIND_MODEL] = {"a model", "FMMODEL\n"}, [KIND_GALLERY] = {"a gallery", "FMGALLRY"},
    [KIND_ARRAY] = {"a NumPy array", NULL},  [KIND_PNG] = {"a picture", "\x89PNG\r\n\x1A\n"},
    [KIND_PICTURE] = {"a picture", NULL},
};

bool is_database(const char *path)
{
    char start[SIGNATURE_BYTES] = {0};
    peek_file(path, start, sizeof start);
    return memcmp(start, "SQLite f", sizeof start) == 0;
}

file_kind kind_of_file(const char *path)
{
    char start[SIGNATURE_BYTES] = {0};
    if (peek_file(path, start, sizeof start) == 0)
        return KIND_OTHER;
    for (file_kind kind = 0; kind < COUNT_OF(KINDS); kind++)
        if (KINDS[kind].signature && memcmp(start, KINDS[kind].signature, sizeof start) == 0)
            return kind;
    if (is_database(path))
        return KIND_GALLERY;
    if (is_npy(path))
        return KIND_ARRAY;
    return fm_path_is_picture(path) ? KIND_PICTURE : KIND_OTHER;
}

static bool may_replace(const char *path, const char *flag_name, file_kind written)
{
    const file_kind held = path ? kind_of_file(path) : KIND_OTHER;
    return held == KIND_OTHER || held == written ||
           FAIL("%s would write over '%s', which is %s; name another file, or delete it first",
                flag_name, path, KINDS[held].name);
}

bool check_outputs(const arguments *given, file_kind written)
{
    return may_replace(given->values[FLAG_OUTPUT], "-o", written) &&
           may_replace(given->values[FLAG_SCORES], "--scores", KIND_OTHER) &&
           may_replace(given->values[FLAG_REPORT], "--report", KIND_OTHER) &&
           may_replace(given->values[FLAG_DRAW], "--draw", KIND_PNG);
}
