#include "work/outputs.h"

#include "input/npy.h"
#include "support/console.h"

#include <facemetric/facemetric.h>
#include <png.h>

enum { PNG_SIGNATURE_BYTES = 8 };

static const char *const KIND_NAMES[] = {[KIND_MODEL] = "a model",
                                         [KIND_GALLERY] = "a gallery",
                                         [KIND_ARRAY] = "a NumPy array",
                                         [KIND_PNG] = "a picture",
                                         [KIND_PICTURE] = "a picture"};

static file_kind kind_of_file(const char *path)
{
    char start[PNG_SIGNATURE_BYTES] = {0};
    if (peek_file(path, start, sizeof start) == 0)
        return KIND_OTHER;
    if (fm_path_is_model(path))
        return KIND_MODEL;
    if (fm_path_is_gallery(path))
        return KIND_GALLERY;
    if (is_npy(path))
        return KIND_ARRAY;
    if (png_sig_cmp((png_const_bytep)start, 0, sizeof start) == 0)
        return KIND_PNG;
    return fm_path_is_picture(path) ? KIND_PICTURE : KIND_OTHER;
}

static bool may_replace(const char *path, const char *flag_name, file_kind written)
{
    const file_kind held = path ? kind_of_file(path) : KIND_OTHER;
    if (written == KIND_MODEL && held == KIND_OTHER && path && peek_file(path, &(char){0}, 1) > 0)
        return FAIL(
            "%s would write over '%s', which is no model; name another file, or delete it first",
            flag_name, path);
    return held == KIND_OTHER || held == written ||
           FAIL("%s would write over '%s', which is %s; name another file, or delete it first",
                flag_name, path, KIND_NAMES[held]);
}

bool check_outputs(const arguments *given, file_kind written)
{
    return may_replace(given->values[FLAG_OUTPUT], "-o", written) &&
           may_replace(given->values[FLAG_SCORES], "--scores", KIND_OTHER) &&
           may_replace(given->values[FLAG_REPORT], "--report", KIND_OTHER) &&
           may_replace(given->values[FLAG_DRAW], "--draw", KIND_PNG);
}
