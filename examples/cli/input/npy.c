/*
 * A file is a signature, a version, the length of a Python dictionary, that dictionary, and the
 * values: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 128), }
 */
#include "input/npy.h"

#include "support/console.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char SIGNATURE[] = "\x93NUMPY";

enum {
    SIGNATURE_BYTES = sizeof SIGNATURE - 1,
    LENGTH_OFFSET = SIGNATURE_BYTES + 2,
    LONGEST_DICTIONARY = 65535,
    WRITTEN_HEADER_BYTES = 128
};

typedef struct {
    char kind; /* f, i or u */
    size_t bytes;
    bool big_endian;
} value_type;

bool is_npy(const char *path)
{
    const char *dot = strrchr(path, '.');
    char start[SIGNATURE_BYTES] = {0};
    peek_file(path, start, sizeof start);
    return (dot && strcmp(dot, ".npy") == 0) || memcmp(start, SIGNATURE, sizeof start) == 0;
}

static uint64_t bits_at(const char *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (uint8_t)bytes[big_endian ? i : size - 1 - i];
    return bits;
}

static float half_to_float(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const int fraction = (int)(bits & 1023);
    const float size = exponent == 31 ? NAN
                       : exponent     ? ldexpf(1024 + fraction, exponent - 25)
                                      : ldexpf(fraction, -24);
    return bits >> 15 ? -size : size;
}

static float value_at(const char *bytes, value_type type)
{
    const uint64_t bits = bits_at(bytes, type.bytes, type.big_endian);
    const uint64_t sign = UINT64_C(1) << (8 * type.bytes - 1);
    if (type.kind == 'i' && bits & sign)
        return -(float)((~bits & (sign - 1)) + 1);
    if (type.kind != 'f')
        return (float)bits;
    if (type.bytes == sizeof(double))
        return (float)(union {
                   uint64_t bits;
                   double value;
               }){bits}
            .value;
    if (type.bytes == sizeof(float))
        return (union {
                   uint32_t bits;
                   float value;
               }){(uint32_t)bits}
            .value;
    return half_to_float(bits);
}

/* What follows a key of the dictionary, without its opening quote or bracket. */
static const char *field(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": (");
}

static bool parse_type(const char *text, value_type *type)
{
    if (strlen(text) < 4 || !strchr("<>|", text[0]) || !strchr("fiu", text[1]) ||
        !strchr(text[1] == 'f' ? "248" : "1248", text[2]) || !strchr("'\"", text[3]))
        return false;
    *type = (value_type){text[1], (size_t)(text[2] - '0'), text[0] == '>'};
    return true;
}

static bool parse_shape(const char *text, npy_matrix *matrix)
{
    *matrix = (npy_matrix){.columns = 1};
    size_t dimensions = 0;
    for (; *text >= '0' && *text <= '9'; dimensions++) {
        char *end = NULL;
        matrix->rows = matrix->columns;
        matrix->columns = strtoul(text, &end, 10);
        text = end + strspn(end, "L, ");
    }
    return *text == ')' && (dimensions == 1 || dimensions == 2) && matrix->columns > 0 &&
           matrix->columns <= UINT32_MAX;
}

bool npy_parse(arena *memory, contents file, npy_matrix *matrix)
{
    if (file.size < LENGTH_OFFSET + sizeof(uint32_t) ||
        memcmp(file.bytes, SIGNATURE, SIGNATURE_BYTES) != 0)
        return FAIL("'%s' is not a NumPy array; write it with numpy.save", file.name);
    const size_t length_bytes =
        file.bytes[SIGNATURE_BYTES] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    const size_t length = bits_at(file.bytes + LENGTH_OFFSET, length_bytes, false);
    const size_t start = LENGTH_OFFSET + length_bytes;
    if (length > LONGEST_DICTIONARY || length > file.size - start)
        return FAIL("'%s' is cut off or damaged", file.name);
    const char *dictionary = memcpy(arena_array(memory, length + 1, 1), file.bytes + start, length);
    value_type type;
    if (!parse_type(field(dictionary, "descr"), &type))
        return FAIL("'%s' does not hold plain numbers; convert it with astype('float32')",
                    file.name);
    if (!parse_shape(field(dictionary, "shape"), matrix))
        return FAIL("'%s' must have one row of numbers for each vector; reshape it", file.name);
    if (matrix->rows > (file.size - start - length) / type.bytes / matrix->columns)
        return FAIL("'%s' is cut off: it announces %zu x %zu values", file.name, matrix->rows,
                    matrix->columns);

    const bool by_columns = *field(dictionary, "fortran_order") == 'T';
    const size_t count = matrix->rows * matrix->columns;
    float *values = arena_array(memory, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const size_t place = by_columns ? i % matrix->rows * matrix->columns + i / matrix->rows : i;
        values[place] = value_at(file.bytes + start + length + i * type.bytes, type);
    }
    matrix->values = values;
    return true;
}

/* NumPy ends its dictionary with a comma. Leaving that out tells our files from the user's own. */
#define OWN_ENDING ")}"

void npy_write_header(FILE *file, size_t rows, size_t columns)
{
    const int length = WRITTEN_HEADER_BYTES - LENGTH_OFFSET - (int)sizeof(uint16_t);
    const char order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';
    char dictionary[WRITTEN_HEADER_BYTES];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%cf4', 'fortran_order': False, 'shape': (%zu, %zu" OWN_ENDING, order, rows,
             columns);
    fprintf(file, "%s%c%c%c%c%-*s\n", SIGNATURE, 1, 0, length, 0, length - 1, dictionary);
}

bool is_own_npy(const char *path)
{
    char header[WRITTEN_HEADER_BYTES + 1] = {0};
    peek_file(path, header, WRITTEN_HEADER_BYTES);
    return memcmp(header, SIGNATURE, SIGNATURE_BYTES) == 0 &&
           strstr(header + LENGTH_OFFSET + sizeof(uint16_t), OWN_ENDING);
}
