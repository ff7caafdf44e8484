#include "core/name.h"

#include <facemetric/names.h>
#include <string.h>

#ifdef FM_HAVE_UTF8PROC
#include <utf8proc.h>

static int32_t as_typed(int32_t character, void *unused)
{
    (void)unused;
    if (character == 0xA0 || character == 0x202F || character == 0x3000)
        return ' ';
    if (character == U'‘' || character == U'’')
        return '\'';
    if (character == U'“' || character == U'”')
        return '"';
    if (character >= 0x2010 && character <= 0x2014)
        return '-';
    return character;
}

/* Bytes that are not UTF-8 stay as they are. */
static const char *compose(const char *name, fm_name_buffer *buffer)
{
    const utf8proc_option_t nfc = UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    const utf8proc_ssize_t count = utf8proc_decompose_custom(
        (const uint8_t *)name, 0, buffer->characters, FM_NAME_CHARACTERS, nfc, as_typed, NULL);
    const bool is_composed = count >= 0 && count <= FM_NAME_CHARACTERS &&
                             utf8proc_reencode(buffer->characters, count, nfc) >= 0;
    return is_composed ? (const char *)buffer->characters : name;
}

void fm_name_warn_if_unsupported(const char *name)
{
    (void)name;
}
#else
static const char *compose(const char *name, fm_name_buffer *buffer)
{
    (void)buffer;
    return name;
}

void fm_name_warn_if_unsupported(const char *name)
{
    if (!fm_name_is_ascii(name))
        fm_warn("this build has no utf8proc (Debian: libutf8proc-dev), so names that differ only "
                "in how their accents are encoded are different people");
}
#endif

fm_name fm_name_trim(const char *name)
{
    static const char SPACES[] = " \t\n\r\f\v";
    name += strspn(name, SPACES);
    size_t size = strlen(name);
    while (size > 0 && strchr(SPACES, name[size - 1]))
        size--;
    return (fm_name){name, size};
}

bool fm_name_is_ascii(const char *name)
{
    while (*name && (unsigned char)*name < 0x80)
        name++;
    return !*name;
}

fm_name fm_name_normalize(const char *name, fm_name_buffer *buffer)
{
    return fm_name_trim(fm_name_is_ascii(name) ? name : compose(name, buffer));
}

char *fm_name_copy(fm_name name, fm_arena *arena)
{
    char *copy = FM_NEW(arena, char, name.size + 1);
    return copy ? memcpy(copy, name.bytes, name.size) : NULL;
}

fm_status_t fm_name_key(const char *name, char **key)
{
    FM_ENTER_MAKING(key);
    FM_REQUIRE(name);
    fm_name_buffer buffer;
    const fm_name normal = fm_name_normalize(name, &buffer);
    *key = fm_alloc(normal.size + 1, 1);
    if (!*key)
        return FM_ERROR_MEMORY;
    memcpy(*key, normal.bytes, normal.size);
    return FM_OK;
}
