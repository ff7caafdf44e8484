#include "input/folder.h"

#include "input/table.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char PICTURE_EXTENSIONS[] =
    "jpg|jpeg|jpe|jfif|png|pgm|ppm|pnm|heic|heif|avif|webp|gif|tif|tiff|bmp";
static const char SYSTEM_FOLDERS[] =
    "macosx|@eadir|$recycle.bin|systemvolumeinformation|lost+found";

typedef struct {
    const char *path;
    const char *label;
    size_t parent;
} visit;

static bool starts_like_picture(const char *path)
{
    static const struct {
        size_t offset;
        const char *bytes;
    } SIGNATURES[] = {{0, "\xFF\xD8\xFF"}, {0, "\x89PNG"}, {0, "GIF8"},    {0, "II*"},
                      {8, "WEBP"},         {4, "ftyphei"}, {4, "ftypavif"}};
    char start[16] = {0};
    peek_file(path, start, sizeof start);
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (memcmp(start + SIGNATURES[i].offset, SIGNATURES[i].bytes,
                   strlen(SIGNATURES[i].bytes)) == 0)
            return true;
    return start[0] == 'P' && start[1] && strchr("2356", start[1]) && start[2] &&
           strchr(" \t\r\n#", start[2]);
}

bool is_picture(const char *path)
{
    const char *dot = strrchr(path, '.');
    return (dot && is_named(dot + 1, PICTURE_EXTENSIONS)) || starts_like_picture(path);
}

static int is_visible(const struct dirent *item)
{
    return item->d_name[0] != '.' && !is_named(item->d_name, SYSTEM_FOLDERS);
}

static int by_name(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*first)->d_name, (*second)->d_name);
}

/* Whether a link leads back to a folder that `at` lies in. */
static bool leads_back(const visit *visits, size_t at, const char *path)
{
    for (; at > 0; at = visits[at].parent)
        if (same_file(visits[at].path, path))
            return true;
    return same_file(visits[0].path, path);
}

/* Level by level: `visits` is the queue of folders. */
bool scan_folder(arena *memory, const char *folder, sample_list *samples)
{
    visit *visits = NULL;
    size_t visit_count = 0;
    bool complete = true;
    APPEND(memory, visits, visit_count)->path = folder;
    for (size_t at = 0; at < visit_count; at++) {
        const visit here = visits[at];
        struct dirent **items = NULL;
        const int count = scandir(here.path, &items, is_visible, by_name);
        if (count < 0)
            complete = FAIL("cannot read the folder '%s': %s", here.path, strerror(errno));
        for (int i = 0; i < count; i++) {
            const char *path = join_path(memory, here.path, items[i]->d_name);
            const char *name = path + strlen(path) - strlen(items[i]->d_name);
            if (items[i]->d_type == DT_REG || !is_folder(path)) {
                if (is_picture(path))
                    add_sample(memory, samples, path)->label = here.label;
            } else if (!leads_back(visits, at, path)) {
                *APPEND(memory, visits, visit_count) =
                    (visit){path, here.label ? here.label : name, at};
            }
            free(items[i]);
        }
        free(items);
    }
    return complete;
}
