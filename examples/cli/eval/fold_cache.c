/* A fold is a text file: the fingerprint, the threshold, then each pair's distance and probability.
 */
#include "eval/fold_cache.h"

#include "support/hash.h"
#include "support/output.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

/* Raise it when `eval lfw` comes to train or score in another way. */
enum { REVISION = 1 };

static uint64_t hash_file(uint64_t hash, const char *path)
{
    FILE *file = fopen(path, "rb");
    char block[BUFSIZ];
    for (size_t size = sizeof block; file && size == sizeof block;) {
        size = fread(block, 1, sizeof block, file);
        hash = hash_bytes(hash, block, size);
    }
    if (file)
        fclose(file);
    return hash_number(hash, file != NULL);
}

/* The version's text lies in the library, so its address leads to the library's file. */
static uint64_t hash_library(uint64_t hash)
{
    Dl_info place;
    hash = hash_text(hash, fm_version());
    return dladdr(fm_version(), &place) && place.dli_fname ? hash_file(hash, place.dli_fname)
                                                           : hash;
}

static uint64_t hash_data(uint64_t hash, const lfw_protocol *lfw)
{
    const size_t shape[] = {lfw->view, lfw->unrestricted, lfw->folds, lfw->pair_count,
                            lfw->samples.count};
    hash = hash_bytes(hash, shape, sizeof shape);
    for (size_t i = 0; i < lfw->pair_count; i++) {
        const size_t pair[] = {lfw->pairs[i].first, lfw->pairs[i].second, lfw->pairs[i].same};
        hash = hash_bytes(hash, pair, sizeof pair);
    }
    for (size_t i = 0; i < lfw->samples.count; i++) {
        const sample *item = &lfw->samples.items[i];
        hash = hash_number(hash_file(hash, item->file), lfw->part_of[i]);
        hash = hash_number(hash_text(hash, item->label ? item->label : ""), item->point_count);
        hash = hash_bytes(hash, item->points, 2 * item->point_count * sizeof(float));
    }
    return hash;
}

static const char *default_folder(arena *memory)
{
    static const struct {
        const char *variable, *below;
    } PLACES[] = {{"FACEMETRIC_CACHE", ""},
                  {"XDG_CACHE_HOME", "/facemetric"},
                  {"HOME", "/.cache/facemetric"}};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        const char *place = getenv(PLACES[i].variable);
        if (place && *place)
            return arena_format(memory, "%s%s", place, PLACES[i].below);
    }
    return NULL;
}

bool fold_cache_open(session *run, const lfw_protocol *lfw, fold_cache *cache)
{
    *cache = (fold_cache){run->memory};
    TRY(at_most_one_of(&run->given, WITH(CACHE) | WITH(NO_CACHE)));
    if (!given(run, FLAG_NO_CACHE))
        cache->folder =
            given(run, FLAG_CACHE) ? given(run, FLAG_CACHE) : default_folder(run->memory);
    if (!cache->folder)
        return true;
    TRY(make_folder(run->memory, cache->folder));
    uint64_t key = hash_library(hash_number(HASH_START, REVISION));
    key = hash_number(hash_text(key, given(run, FLAG_PRESET) ? given(run, FLAG_PRESET) : ""),
                      run->seed);
    for (size_t i = 0; i < run->given.setting_count; i++)
        key = hash_text(key, run->given.settings[i]);
    static const char *const FILES[] = {"network", "finder"};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const char *path = "";
        fm_options_get(run->options, FILES[i], &path);
        key = *path ? hash_file(key, path) : key;
    }
    key = given(run, FLAG_FAMILY) ? hash_text(key, given(run, FLAG_FAMILY)) : key;
    cache->key = hash_data(key, lfw);
    return check_writable(run->memory, join_path(run->memory, cache->folder, "fold"));
}

static const char *path_of(const fold_cache *cache, size_t fold)
{
    return arena_format(cache->memory, "%s/lfw-%016" PRIx64 "-fold-%zu.txt", cache->folder,
                        cache->key, fold);
}

/* Each number is followed by a space or a line's end, so a file that is cut off is noticed. */
static bool take_number(const char **text, double *number)
{
    char *end = NULL;
    *number = strtod(*text, &end);
    const bool whole = end != *text && *end;
    *text = end;
    return whole;
}

bool fold_cache_read(const fold_cache *cache, size_t fold, fold_result *result)
{
    contents file;
    if (!cache->folder || !path_exists(path_of(cache, fold)) ||
        !read_file(cache->memory, path_of(cache, fold), SIZE_MAX, "", &file))
        return false;
    const char *next = file.bytes + strcspn(file.bytes, "\n");
    result->fingerprint = arena_format(cache->memory, "%.*s", (int)(next - file.bytes), file.bytes);
    TRY(take_number(&next, &result->threshold));
    for (size_t i = 0; i < result->trials.count; i++)
        TRY(take_number(&next, &result->trials.items[i].distance) &&
            take_number(&next, &result->trials.items[i].probability));
    return strcmp(next, "\n") == 0;
}

bool fold_cache_write(const fold_cache *cache, size_t fold, const fold_result *result)
{
    if (!cache->folder)
        return true;
    output out;
    TRY(output_open(cache->memory, path_of(cache, fold), &out));
    fprintf(out.file, "%s\n%.17g\n", result->fingerprint, result->threshold);
    for (size_t i = 0; i < result->trials.count; i++)
        fprintf(out.file, "%.17g %.17g\n", result->trials.items[i].distance,
                result->trials.items[i].probability);
    return output_close(&out, true);
}
