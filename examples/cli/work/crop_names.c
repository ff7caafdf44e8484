#include "work/crop_names.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    size_t length; /* without the extension */
    size_t place;
} stem;

static size_t common_ending(const stem *a, const stem *b)
{
    size_t count = 0;
    while (count < a->length && count < b->length &&
           a->path[a->length - 1 - count] == b->path[b->length - 1 - count])
        count++;
    return count;
}

static int by_ending(const void *first, const void *second)
{
    const stem *a = first, *b = second;
    const size_t common = common_ending(a, b);
    if (common == a->length || common == b->length)
        return (a->length > b->length) - (a->length < b->length);
    return a->path[a->length - 1 - common] - b->path[b->length - 1 - common];
}

/* Once they are sorted by their endings, a path shares the longest one with a neighbour. */
void shorten_paths(arena *memory, const char **paths, size_t count)
{
    stem *stems = arena_array(memory, count, sizeof *stems);
    for (size_t i = 0; i < count; i++) {
        const char *name = base_name(paths[i]), *dot = strrchr(name, '.');
        stems[i] =
            (stem){paths[i], dot && dot > name ? (size_t)(dot - paths[i]) : strlen(paths[i]), i};
    }
    qsort(stems, count, sizeof *stems, by_ending);
    for (size_t i = 0; i < count; i++) {
        const stem *own = &stems[i];
        size_t common = 0, length = own->length;
        for (const stem *other = own - (i > 0); other <= own + (i + 1 < count); other++) {
            if (other != own && by_ending(own, other) == 0)
                length = strlen(own->path);
            else if (other != own)
                common = LARGER(common, common_ending(own, other));
        }
        size_t start = own->length - common;
        while (start > 0 && own->path[start - 1] != '/')
            start--;
        start += strspn(own->path + start, "/");
        paths[own->place] = arena_format(memory, "%.*s", (int)(length - start), own->path + start);
    }
}
