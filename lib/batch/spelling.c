#include "batch/spelling.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Two functions of utf8proc, and its options for the normal form NFC of a C string. */
typedef struct {
    ptrdiff_t (*decompose)(const char *text, ptrdiff_t length, int32_t *characters,
                           ptrdiff_t capacity, int options);
    ptrdiff_t (*reencode)(int32_t *characters, ptrdiff_t count, int options);
} utf8proc;

enum { NULLTERM = 1 << 0, STABLE = 1 << 1, COMPOSE = 1 << 3, NFC = NULLTERM | STABLE | COMPOSE };

/* Far more than the name of a folder decomposes into. */
enum { MOST_CHARACTERS = 1024 };

typedef struct {
    const char *normal;
    const char **name;
} spelling;

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static int by_normal_form(const void *first, const void *second)
{
    return strcmp(((const spelling *)first)->normal, ((const spelling *)second)->normal);
}

/* Bytes that are not UTF-8 stay as they are. */
static const char *normal_form(utf8proc unicode, const char *name, fm_arena *arena)
{
    int32_t buffer[MOST_CHARACTERS + 1];
    const ptrdiff_t count = unicode.decompose(name, 0, buffer, MOST_CHARACTERS, NFC);
    if (count < 0 || count > MOST_CHARACTERS || unicode.reencode(buffer, count, NFC) < 0)
        return name;
    return fm_arena_string(arena, (const char *)buffer);
}

static fm_status_t unite(utf8proc unicode, const char **names, size_t count, fm_arena *arena)
{
    spelling *sorted = FM_NEW(arena, spelling, count);
    for (size_t i = 0; !arena->failed && i < count; i++)
        sorted[i] = (spelling){normal_form(unicode, names[i], arena), &names[i]};
    if (arena->failed)
        return FM_ERROR_MEMORY;
    qsort(sorted, count, sizeof *sorted, by_normal_form);
    for (size_t i = 1; i < count; i++)
        if (by_normal_form(&sorted[i - 1], &sorted[i]) == 0)
            *sorted[i - 1].name = *sorted[i].name = sorted[i].normal;
    return FM_OK;
}

fm_status_t fm_unite_spellings(const char **names, size_t count, fm_arena *arena)
{
    size_t beyond_ascii = 0;
    for (size_t i = 0; i < count; i++)
        beyond_ascii += !is_ascii(names[i]);
    if (beyond_ascii < 2)
        return FM_OK;

    void *library = dlopen("libutf8proc.so.3", RTLD_NOW);
    if (!library)
        library = dlopen("libutf8proc.so.2", RTLD_NOW);
    utf8proc unicode = {0};
    if (library)
        unicode =
            (utf8proc){dlsym(library, "utf8proc_decompose"), dlsym(library, "utf8proc_reencode")};
    fm_status_t status = FM_OK;
    if (unicode.decompose && unicode.reencode)
        status = unite(unicode, names, count, arena);
    else
        fm_warn("utf8proc is not installed (Debian: libutf8proc-dev), so two folders whose names "
                "differ only in how their accents are encoded would be two people");
    if (library)
        dlclose(library);
    return status;
}
