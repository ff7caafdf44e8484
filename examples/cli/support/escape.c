#include "support/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

size_t utf8_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    /* The second byte's range rules out long forms, surrogates, and all beyond U+10FFFF. */
    const int lowest = bytes[0] == 0xE0 ? 0xA0 : bytes[0] == 0xF0 ? 0x90 : 0x80;
    const int highest = bytes[0] == 0xED ? 0x9F : bytes[0] == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

size_t plain_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        const size_t length = utf8_length(text);
        /* Near enough: what starts with these bytes is Chinese, Japanese or Korean. */
        const bool wide =
            length == 3 && (unsigned char)*text >= 0xE3 && (unsigned char)*text <= 0xED;
        width += wide ? 2 : 1;
        text += length ? length : 1;
    }
    return width;
}

void put_plain(FILE *file, const char *text, size_t width)
{
    for (const char *next = text; *next; next++)
        fputc(iscntrl((unsigned char)*next) ? '?' : *next, file);
    for (size_t used = plain_width(text); used < width; used++)
        fputc(' ', file);
}

void put_json(FILE *file, const char *text)
{
    fputc('"', file);
    while (*text) {
        const unsigned char byte = (unsigned char)*text;
        const size_t length = utf8_length(text);
        if (length == 0)
            fprintf(file, "\\udc%02x", byte);
        else if (byte == '"' || byte == '\\')
            fprintf(file, "\\%c", byte);
        else if (iscntrl(byte))
            fprintf(file, "\\u%04x", byte);
        else
            fwrite(text, 1, length, file);
        text += length ? length : 1;
    }
    fputc('"', file);
}

void put_html(FILE *file, const char *text)
{
    while (*text) {
        const size_t length = utf8_length(text);
        if (length == 0 || iscntrl((unsigned char)*text))
            fputs("&#xFFFD;", file);
        else if (strchr("<>&\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fwrite(text, 1, length, file);
        text += length ? length : 1;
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
