#include "support/escape.h"

#include <string.h>
#include <utf8proc.h>

typedef struct {
    int32_t code; /* or the byte itself, if it is not UTF-8 */
    size_t bytes;
    bool valid;
} character;

static character first_of(const char *text)
{
    int32_t code = 0;
    const utf8proc_ssize_t bytes = utf8proc_iterate((const uint8_t *)text, -1, &code);
    return bytes > 0 ? (character){code, (size_t)bytes, true} : (character){(uint8_t)*text, 1};
}

/* C0 and C1 controls, the line and paragraph separators, and Unicode's Bidi_Control characters. */
static bool is_control(int32_t code)
{
    return utf8proc_category(code) == UTF8PROC_CATEGORY_CC || code == 0x061C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t plain_width(const char *text)
{
    size_t width = 0;
    for (character next; (next = first_of(text)).code; text += next.bytes)
        width += !next.valid || is_control(next.code) ? 1 : (size_t)utf8proc_charwidth(next.code);
    return width;
}

void put_plain(FILE *file, const char *text, size_t width)
{
    size_t used = plain_width(text);
    for (character next; (next = first_of(text)).code; text += next.bytes) {
        if (is_control(next.code))
            fputc('?', file);
        else
            fwrite(text, 1, next.bytes, file);
    }
    for (; used < width; used++)
        fputc(' ', file);
}

void put_json(FILE *file, const char *text)
{
    fputc('"', file);
    for (character next; (next = first_of(text)).code; text += next.bytes) {
        if (!next.valid || is_control(next.code))
            fprintf(file, next.valid ? "\\u%04x" : "\\udc%02x", (unsigned)next.code);
        else if (*text == '"' || *text == '\\')
            fprintf(file, "\\%c", *text);
        else
            fwrite(text, 1, next.bytes, file);
    }
    fputc('"', file);
}

void put_html(FILE *file, const char *text)
{
    for (character next; (next = first_of(text)).code; text += next.bytes) {
        if (!next.valid || is_control(next.code))
            fputs("&#xFFFD;", file);
        else if (strchr("<>&\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fwrite(text, 1, next.bytes, file);
    }
}

void put_csv(FILE *file, const char *text)
{
    const bool formula = *text && strchr("=+-@\t\r", *text);
    if (!formula && !strpbrk(text, ",;\"\t\r\n")) {
        fputs(text, file);
        return;
    }
    fputs(formula ? "\"'" : "\"", file);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputc('"', file);
}
