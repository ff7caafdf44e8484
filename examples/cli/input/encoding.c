#include "input/encoding.h"

#include "support/console.h"

#include <facemetric/names.h>
#include <iconv.h>
#include <string.h>

/* One byte of a legacy encoding never takes more of UTF-8. */
enum { MOST_GROWTH = 3, END_OF_DOS_FILE = 0x1A };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

bool check_encoding(const char *encoding)
{
    if (!encoding)
        return true;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1)
        iconv_close(converter);
    return (*encoding && (intptr_t)converter != -1) ||
           FAIL("--encoding is '%s', which is not known; 'iconv -l' lists the names", encoding);
}

/* One --encoding covers every list of a run, so it gives way to a list that is marked as UTF-8. */
static const char *encoding_of(contents file, const char *named)
{
    if (named && strncmp(file.bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) != 0)
        return named;
    const bool is_wide =
        strncmp(file.bytes, "\xFF\xFE", 2) == 0 || strncmp(file.bytes, "\xFE\xFF", 2) == 0;
    return is_wide ? "UTF-16" : "UTF-8";
}

/* Works in place, up to the first NUL, and gives the number of the last line. */
static size_t unify_lines(char *text)
{
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    size_t line = 1;
    char *out = text;
    for (const char *next = text; *next; next++) {
        if (strncmp(next, BYTE_ORDER_MARK, mark_size) == 0) { /* Joined files have several. */
            next += mark_size - 1;
        } else if (*next != '\r' || next[1] != '\n') {
            *out = *next == '\r' ? '\n' : *next;
            line += *out++ == '\n';
        }
    }
    *out = '\0';
    return line;
}

bool decode_text(arena *memory, contents file, const char *encoding, char **text)
{
    encoding = encoding_of(file, encoding);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return FAIL("'%s' is %s, which this system cannot convert", file.name, encoding);
    size_t left = file.size;
    size_t room = file.size * (strcmp(encoding, "UTF-8") == 0 ? 1 : MOST_GROWTH);
    char *in = (char *)file.bytes;
    char *out = *text = arena_array(memory, room + 1, 1);
    iconv(converter, &in, &left, &out, &room);
    iconv(converter, NULL, NULL, &out, &room); /* A last letter may be waiting for its accent. */
    iconv_close(converter);
    while (out > *text && (out[-1] == '\0' || out[-1] == END_OF_DOS_FILE))
        *--out = '\0';
    const bool is_text = left == 0 && *text + strlen(*text) == out;
    const size_t line = unify_lines(*text);
    return is_text || FAIL("'%s', line %zu: this is not text in %s. Save the list as CSV in UTF-8, "
                           "or name its encoding with --encoding, such as CP1252 or UTF-16LE",
                           file.name, line, encoding);
}

char *plain_spelling(arena *memory, const char *text)
{
    char *key = NULL;
    if (fm_name_key(text, &key) != FM_OK)
        give_up(fm_last_error());
    char *plain = arena_format(memory, "%s", key);
    fm_free(key);
    return plain;
}
