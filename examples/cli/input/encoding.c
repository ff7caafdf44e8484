#include "input/encoding.h"

#include "support/console.h"

#include <facemetric/names.h>
#include <iconv.h>
#include <string.h>
#include <utf8proc.h>

enum { END_OF_DOS_FILE = 0x1A, MOST_BYTES_PER_CHARACTER = 4 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

/* Makes the file UTF-8. After a failure it holds the text before the first invalid byte. */
static bool convert(arena *memory, const char *encoding, contents *file)
{
    char *in = (char *)file->bytes;
    char *out = arena_array(memory, file->size + 1, MOST_BYTES_PER_CHARACTER);
    size_t left = file->size;
    size_t room = file->size * MOST_BYTES_PER_CHARACTER;
    *file = (contents){file->name, out, 0};
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    iconv(converter, &in, &left, &out, &room);
    iconv(converter, NULL, NULL, &out, &room); /* a last letter may be waiting for its accent */
    iconv_close(converter);
    file->size = (size_t)(out - file->bytes);
    return left == 0;
}

bool check_encoding(arena *memory, const char *encoding)
{
    return !encoding || (*encoding && convert(memory, encoding, &(contents){.bytes = ""})) ||
           FAIL("--encoding is '%s', which is not known; 'iconv -l' lists the names", encoding);
}

/* By the byte-order mark, or else by where the zeros of two ASCII characters fall. */
static const char *wide_encoding(contents file)
{
    char start[4] = {1, 1, 1, 1};
    memcpy(start, file.bytes, SMALLER(file.size, sizeof start));
    if (memcmp(start, "\xFF\xFE\0\0", 4) == 0 || memcmp(start, "\0\0\xFE\xFF", 4) == 0)
        return start[0] ? "UTF-32LE" : "UTF-32BE";
    if (memcmp(start, "\xFF\xFE", 2) == 0 || (start[0] && !start[1] && start[2] && !start[3]))
        return "UTF-16LE";
    if (memcmp(start, "\xFE\xFF", 2) == 0 || (!start[0] && start[1] && !start[2] && start[3]))
        return "UTF-16BE";
    return NULL;
}

bool decode_text(arena *memory, contents file, const char *encoding, const char **text)
{
    if (!encoding && (encoding = wide_encoding(file)))
        file.size -= file.size % (strstr(encoding, "32") ? 4 : 2); /* an appended \n or Ctrl-Z */
    const bool valid = !encoding || convert(memory, encoding, &file);
    while (file.size > 0 &&
           (!file.bytes[file.size - 1] || file.bytes[file.size - 1] == END_OF_DOS_FILE))
        file.size--;
    if (memchr(file.bytes, '\0', file.size))
        return FAIL("'%s' is not a text file; a list is CSV or plain text, so save it as that",
                    file.name);
    char *out = arena_array(memory, file.size + 1, 1);
    *text = out;
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    size_t line = 1;
    for (size_t i = 0; i < file.size; i++) {
        if (file.size - i >= mark_size && memcmp(file.bytes + i, BYTE_ORDER_MARK, mark_size) == 0) {
            i += mark_size - 1;
        } else if (file.bytes[i] != '\r' || file.bytes[i + 1] != '\n') {
            *out = file.bytes[i] == '\r' ? '\n' : file.bytes[i];
            line += *out++ == '\n';
        }
    }
    return valid || FAIL("'%s', line %zu: this is not %s; give the list's encoding with --encoding",
                         file.name, line, encoding);
}

bool is_utf8(const char *text)
{
    return utf8proc_decompose((const uint8_t *)text, 0, NULL, 0, UTF8PROC_NULLTERM) >= 0;
}

const char *as_utf8(arena *memory, const char *text)
{
    contents cell = {.bytes = text, .size = strlen(text)};
    return !is_utf8(text) && convert(memory, "WINDOWS-1252", &cell) ? cell.bytes : text;
}

char *plain_spelling(arena *memory, const char *text)
{
    char *key = NULL;
    if (fm_name_key(as_utf8(memory, text), &key) != FM_OK)
        give_up(fm_last_error());
    char *plain = arena_format(memory, "%s", key);
    fm_free(key);
    return plain;
}
