/*
 * Paths are kept absolute and written backwards, in order. Those with one ending then stand
 * together, and a binary search finds them.
 */
#include "input/names.h"

#include "input/encoding.h"
#include "support/numbers.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

typedef struct indexed_path {
    const char *backwards;
    size_t sample;
} indexed_path;

typedef struct {
    const indexed_path *first;
    size_t count;
    size_t shared; /* the length of the ending that they have in common */
} path_range;

static char *plain_path(arena *memory, const char *name)
{
    char *path = plain_spelling(memory, name);
    for (char *backslash = strchr(path, '\\'); backslash; backslash = strchr(backslash, '\\'))
        *backslash = '/';
    return path;
}

/* The folder's entry that has this plain spelling, as a path; NULL if there is none. */
static const char *find_entry(arena *memory, const char *folder, const char *plain)
{
    const char *path = join_path(memory, folder, plain);
    if (path_exists(path))
        return path;
    path = NULL;
    bool has_other_spellings = false;
    for (const char *next = plain; *next; next++)
        has_other_spellings |= (unsigned char)*next >= 0x80 || *next == '\'';
    DIR *entries = has_other_spellings ? opendir(folder) : NULL;
    for (const struct dirent *next; entries && !path && (next = readdir(entries));) {
        SCRATCH(scratch);
        if (strcmp(plain_spelling(&scratch, next->d_name), plain) == 0)
            path = join_path(memory, folder, next->d_name);
    }
    if (entries)
        closedir(entries);
    return path;
}

static const char *find_file(arena *memory, const char *folder, const char *name)
{
    const char *path = join_path(memory, folder, name);
    if (path_exists(path))
        return path;
    char *plain = plain_path(memory, name);
    char *rest = NULL;
    path = plain[0] == '/' ? "/" : folder;
    for (char *part = strtok_r(plain, "/", &rest); part && path; part = strtok_r(NULL, "/", &rest))
        path = find_entry(memory, path, part);
    return path;
}

const char *locate_file(arena *memory, const char *name, const char *folder,
                        const char *other_folder)
{
    SCRATCH(scratch);
    const char *path = find_file(&scratch, folder, name);
    if (!path)
        path = find_file(&scratch, other_folder, name);
    if (!path)
        path = join_path(&scratch, folder, name);
    return strcmp(path, name) == 0 ? name : arena_format(memory, "%s", path);
}

/* "a/./b\c" gives "c/b/a/", with the letters of each component reversed too. */
static const char *backwards(arena *memory, const char *name)
{
    SCRATCH(scratch);
    char *path = plain_path(&scratch, name);
    char *reversed = arena_array(memory, strlen(path) + 2, 1);
    char *out = reversed;
    size_t parents = 0;
    for (bool more = true; more;) {
        char *slash = strrchr(path, '/');
        const char *component = slash ? slash + 1 : path;
        if (strcmp(component, "..") == 0) {
            parents++;
        } else if (*component && strcmp(component, ".") != 0) {
            for (size_t i = strlen(component); parents == 0 && i > 0; i--)
                *out++ = component[i - 1];
            if (parents == 0)
                *out++ = '/';
            else
                parents--;
        }
        more = slash != NULL;
        if (slash)
            *slash = '\0';
    }
    return reversed;
}

static int by_path(const void *first, const void *second)
{
    const indexed_path *one = first;
    const indexed_path *other = second;
    const int order = strcmp(one->backwards, other->backwards);
    return order ? order : (one->sample > other->sample) - (one->sample < other->sample);
}

name_index index_samples(arena *memory, const sample_list *samples)
{
    indexed_path *paths = arena_array(memory, samples->count, sizeof *paths);
    for (size_t i = 0; i < samples->count; i++) {
        SCRATCH(scratch);
        const char *path = absolute_path(&scratch, samples->items[i].file);
        paths[i] = (indexed_path){backwards(memory, path), i};
    }
    qsort(paths, samples->count, sizeof *paths, by_path);
    return (name_index){memory, samples, paths};
}

static path_range paths_ending_with(const name_index *index, const char *name)
{
    SCRATCH(scratch);
    const char *ending = backwards(&scratch, name);
    size_t low = 0;
    for (size_t high = index->samples->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(index->paths[middle].backwards, ending) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    path_range range = {index->paths + low, 0, strlen(ending)};
    while (*ending && low + range.count < index->samples->count &&
           strncmp(range.first[range.count].backwards, ending, range.shared) == 0)
        range.count++;
    return range;
}

static bool points_differ(const entry *one, const entry *other, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++)
        if (one->points[i] != other->points[i])
            return true;
    return false;
}

bool attach_landmarks(const entry_list *rows, sample_list *samples)
{
    SCRATCH(scratch);
    const name_index index = index_samples(&scratch, samples);
    struct {
        const entry *row;
        size_t length;
    } *best = arena_array(&scratch, samples->count, sizeof *best);
    size_t marked = 0;
    for (const entry *row = rows->items; row < rows->items + rows->count; row++) {
        const path_range range = paths_ending_with(&index, row->file);
        for (size_t i = 0; row->points && i < range.count; i++) {
            const size_t at = range.first[i].sample;
            if (best[at].row && best[at].length == range.shared &&
                points_differ(best[at].row, row, rows->point_count))
                return FAIL_AT(rows, row, "'%s' has other points on line %zu; keep one of the two",
                               row->file, best[at].row->line);
            if (best[at].length > range.shared)
                continue;
            marked += !best[at].row;
            best[at].row = row;
            best[at].length = range.shared;
            samples->items[at].points = row->points;
            samples->items[at].point_count = (uint8_t)rows->point_count;
        }
    }
    if (marked < samples->count)
        warn("'%s' has no points for %zu of the %zu pictures; a row's file must be how a picture's "
             "path ends",
             rows->name, samples->count - marked, samples->count);
    return true;
}

static path_range paths_of_lfw_picture(const name_index *index, const char *name)
{
    static const char *const EXTENSIONS[] = {"jpg", "png", "pgm", "ppm", "jpeg", "JPG"};
    path_range range = {0};
    SCRATCH(scratch);
    for (size_t i = 0; range.count == 0 && i < COUNT_OF(EXTENSIONS); i++)
        range = paths_ending_with(index, arena_format(&scratch, "%s.%s", name, EXTENSIONS[i]));
    return range;
}

bool find_sample(const name_index *index, const char *name, bool lfw, const char *list, size_t line,
                 size_t *found)
{
    const sample_list *samples = index->samples;
    if (samples->count > 0 && samples->items->vector)
        return (parse_count(name, found) && *found < samples->count) ||
               FAIL("'%s', line %zu: '%s' is not a row of the vectors, from 0 to %zu", list, line,
                    name, samples->count - 1);
    const path_range range =
        lfw ? paths_of_lfw_picture(index, name) : paths_ending_with(index, name);
    if (range.count == 0)
        return FAIL("'%s', line %zu: '%s' is not among the pictures", list, line, name);
    *found = range.first->sample;
    const indexed_path *last = &range.first[range.count - 1];
    if (strcmp(range.first->backwards, last->backwards) != 0)
        return FAIL("'%s', line %zu: '%s' may be '%s' or '%s'; give more of its path", list, line,
                    name, samples->items[*found].file, samples->items[last->sample].file);
    return true;
}

bool find_pairs(const name_index *index, const pair_list *list, sample_pair **pairs)
{
    *pairs = arena_array(index->memory, list->count, sizeof **pairs);
    for (size_t i = 0; i < list->count; i++) {
        const named_pair *named = &list->items[i];
        sample_pair *pair = &(*pairs)[i];
        pair->same = named->same;
        TRY(find_sample(index, named->names[0], named->lfw, list->name, named->line, &pair->first));
        TRY(find_sample(index, named->names[1], named->lfw, list->name, named->line,
                        &pair->second));
    }
    return true;
}
