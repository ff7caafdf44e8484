#include "work/default_model.h"

#include "support/files.h"

#include <facemetric/model.h>

#include <facemetric/network.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* NULL unless it is there. As the XDG specification says, a relative folder does not count. */
static const char *stored_file(arena *memory, const char *name)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME"), *path = NULL;
    if (data && data[0] == '/')
        path = arena_format(memory, "%s/facemetric/%s", data, name);
    else if (home && home[0] == '/')
        path = arena_format(memory, "%s/.local/share/facemetric/%s", home, name);
    struct stat facts;
    return path && lstat(path, &facts) == 0 ? path : NULL;
}

/* A link that leads nowhere stays as it is, so that it is an error and no quiet change of model. */
const char *default_model(arena *memory)
{
    const char *link = stored_file(memory, "default.fmm");
    char *resolved = arena_array(memory, PATH_MAX, 1);
    return link && realpath(link, resolved) ? resolved : link;
}

const char *named_model(arena *memory, const char *word)
{
    const char *fetched = stored_file(memory, arena_format(memory, "%s.fmm", word));
    return fetched && !strchr(word, '/') && !fm_path_is_model(word) ? fetched : word;
}

void offer_runtime(arena *memory)
{
    const char *path = stored_file(memory, "libonnxruntime.so");
    if (path)
        fm_set_onnxruntime(path);
}
