#include "input/encoding.h"

#include "support/console.h"
#include "support/escape.h"

#include <stdint.h>
#include <string.h>
#include <uchar.h>

enum {
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATE_BITS = 10,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CHARACTER = 0x10FFFF,
    END_OF_DOS_FILE = 0x1A,
    MOST_BYTES_PER_CHARACTER = 4
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

typedef struct {
    size_t bytes;
    bool big_endian;
} code_unit;

static char *put_utf8(char *out, uint32_t character)
{
    static const uint8_t LEAD[] = {0x00, 0xC0, 0xE0, 0xF0};
    const int followers = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *out++ = (char)(LEAD[followers] | character >> 6 * followers);
    for (int i = followers - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (character >> 6 * i & 0x3F));
    return out;
}

/* By the byte-order mark, or else by where the zeros of two ASCII characters fall. */
static code_unit code_unit_of(contents file)
{
    char start[4] = {1, 1, 1, 1};
    memcpy(start, file.bytes, SMALLER(file.size, sizeof start));
    if (memcmp(start, "\xFF\xFE\0\0", 4) == 0)
        return (code_unit){4, false};
    if (memcmp(start, "\0\0\xFE\xFF", 4) == 0)
        return (code_unit){4, true};
    if (memcmp(start, "\xFF\xFE", 2) == 0 || (start[0] && !start[1] && start[2] && !start[3]))
        return (code_unit){2, false};
    if (memcmp(start, "\xFE\xFF", 2) == 0 || (!start[0] && start[1] && !start[2] && start[3]))
        return (code_unit){2, true};
    return (code_unit){1, false};
}

static uint32_t unit_at(contents file, code_unit unit, size_t index)
{
    const uint8_t *bytes = (const uint8_t *)file.bytes + index * unit.bytes;
    uint32_t value = 0;
    for (size_t i = 0; i < unit.bytes; i++)
        value = value << 8 | bytes[unit.big_endian ? i : unit.bytes - 1 - i];
    return value;
}

static bool is_surrogate(uint32_t value, uint32_t kind)
{
    return value >> SURROGATE_BITS == kind >> SURROGATE_BITS;
}

static contents wide_to_utf8(arena *memory, contents file, code_unit unit)
{
    const size_t count = file.size / unit.bytes;
    char *text = arena_array(memory, count + 1, MOST_BYTES_PER_CHARACTER);
    char *out = text;
    for (size_t i = 0; i < count; i++) {
        uint32_t character = unit_at(file, unit, i);
        if (is_surrogate(character, HIGH_SURROGATE) && i + 1 < count &&
            is_surrogate(unit_at(file, unit, i + 1), LOW_SURROGATE))
            character = FIRST_SUPPLEMENTARY + ((character - HIGH_SURROGATE) << SURROGATE_BITS) +
                        (unit_at(file, unit, ++i) - LOW_SURROGATE);
        out = put_utf8(out, SMALLER(character, LAST_CHARACTER));
    }
    return (contents){file.name, text, (size_t)(out - text)};
}

bool decode_text(arena *memory, contents file, const char **text)
{
    const code_unit unit = code_unit_of(file);
    if (unit.bytes > 1)
        file = wide_to_utf8(memory, file, unit);
    while (file.size > 0 &&
           (!file.bytes[file.size - 1] || file.bytes[file.size - 1] == END_OF_DOS_FILE))
        file.size--;
    if (memchr(file.bytes, '\0', file.size))
        return FAIL("'%s' is not a text file; a list is CSV or plain text, so save it as that",
                    file.name);
    char *out = arena_array(memory, file.size + 1, 1);
    *text = out;
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    for (size_t i = 0; i < file.size; i++) {
        if (file.size - i >= mark_size && memcmp(file.bytes + i, BYTE_ORDER_MARK, mark_size) == 0)
            i += mark_size - 1;
        else if (file.bytes[i] != '\r')
            *out++ = file.bytes[i];
        else if (i + 1 == file.size || file.bytes[i + 1] != '\n')
            *out++ = '\n';
    }
    return true;
}

const char *as_utf8(arena *memory, const char *text)
{
    /* Windows-1252 is Latin-1, but for these, from 0x80 on. */
    static const uint16_t WINDOWS[] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    const char *next = text;
    while (*next && utf8_length(next))
        next += utf8_length(next);
    if (!*next)
        return text;
    char *converted = arena_array(memory, strlen(text) + 1, MOST_BYTES_PER_CHARACTER);
    char *out = converted;
    for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++)
        out = put_utf8(out, *byte >= 0x80 && *byte < 0xA0 ? WINDOWS[*byte - 0x80] : *byte);
    return converted;
}

static uint32_t take_utf8(const char **text)
{
    const size_t length = utf8_length(*text);
    uint32_t character = (uint8_t) * (*text)++ & (length > 1 ? 0x7FU >> length : 0x7FU);
    for (size_t i = 1; i < length; i++)
        character = character << 6 | ((uint8_t) * (*text)++ & 0x3FU);
    return character;
}

/* A syllable is numbered by its leading consonant, its vowel and its final consonant, if any. */
static uint32_t compose_hangul(uint32_t first, uint32_t second)
{
    enum {
        SYLLABLE = 0xAC00,
        LEAD = 0x1100,
        VOWEL = 0x1161,
        NO_FINAL = 0x11A7,
        LEADS = 19,
        VOWELS = 21,
        FINALS = 28
    };
    if (first - LEAD < LEADS && second - VOWEL < VOWELS)
        return SYLLABLE + ((first - LEAD) * VOWELS + second - VOWEL) * FINALS;
    const bool open =
        first - SYLLABLE < LEADS * VOWELS * FINALS && (first - SYLLABLE) % FINALS == 0;
    return open && second > NO_FINAL && second < NO_FINAL + FINALS ? first + second - NO_FINAL : 0;
}

/* The one character that two make, for European letters and Hangul; otherwise 0. */
static uint32_t compose(uint32_t first, uint32_t second)
{
    static const struct {
        uint32_t accent;
        const char32_t *bare, *accented;
    } LETTERS[] = {
        {0x300, U"AEIOUaeiouЕИеи", U"ÀÈÌÒÙàèìòùЀЍѐѝ"},
        {0x301, U"AEIOUYaeiouyCcLlNnRrSsZzΑΕΗΙΟΥΩϊαεηιϋουωГКгк",
         U"ÁÉÍÓÚÝáéíóúýĆćĹĺŃńŔŕŚśŹźΆΈΉΊΌΎΏΐάέήίΰόύώЃЌѓќ"},
        {0x302, U"AEIOUaeiouCcGgHhJjSsWwYy", U"ÂÊÎÔÛâêîôûĈĉĜĝĤĥĴĵŜŝŴŵŶŷ"},
        {0x303, U"ANOanoIiUu", U"ÃÑÕãñõĨĩŨũ"},
        {0x304, U"AaEeIiOoUu", U"ĀāĒēĪīŌōŪū"},
        {0x306, U"AaEeGgIiOoUuУИиу", U"ĂăĔĕĞğĬĭŎŏŬŭЎЙйў"},
        {0x307, U"CcEeGgIZz", U"ĊċĖėĠġİŻż"},
        {0x308, U"AEIOUaeiouyYΙΥιυЕІеі", U"ÄËÏÖÜäëïöüÿŸΪΫϊϋЁЇёї"},
        {0x30A, U"AaUu", U"ÅåŮů"},
        {0x30B, U"OoUu", U"ŐőŰű"},
        {0x30C, U"CcDdEeLlNnRrSsTtZz", U"ČčĎďĚěĽľŇňŘřŠšŤťŽž"},
        {0x326, U"SsTt", U"ȘșȚț"},
        {0x327, U"CcGgKkLlNnRrSsTt", U"ÇçĢģĶķĻļŅņŖŗŞşŢţ"},
        {0x328, U"AaEeIiUu", U"ĄąĘęĮįŲų"},
    };
    for (size_t i = 0; i < COUNT_OF(LETTERS); i++)
        for (size_t at = 0; LETTERS[i].accent == second && LETTERS[i].bare[at]; at++)
            if (LETTERS[i].bare[at] == first)
                return LETTERS[i].accented[at];
    return compose_hangul(first, second);
}

static uint32_t as_typed(uint32_t character)
{
    static const char32_t TYPESET[] = U"\u00A0\u202F‘’“”–—";
    static const char TYPED[] = "  ''\"\"--";
    for (size_t i = 0; TYPESET[i]; i++)
        if (character == TYPESET[i])
            return (uint32_t)TYPED[i];
    return character;
}

char *plain_spelling(arena *memory, const char *text)
{
    text = as_utf8(memory, text);
    char *plain = arena_array(memory, strlen(text) + 1, 1);
    char *out = plain;
    for (uint32_t held = 0; held || *text;) {
        const uint32_t next = *text ? as_typed(take_utf8(&text)) : 0;
        const uint32_t joined = next >= 0x80 ? compose(held, next) : 0;
        if (held && !joined)
            out = put_utf8(out, held);
        held = joined ? joined : next;
    }
    return plain;
}
