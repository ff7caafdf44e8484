#include "network/protobuf.h"

#include <stdlib.h>
#include <string.h>

enum { VARINT = 0, EIGHT_BYTES = 1, SIZED = 2, FOUR_BYTES = 5 };

uint64_t fm_read_varint(fm_reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0; fm_read_check(reader, shift < 64); shift += 7) {
        const uint8_t *byte = fm_read_bytes(reader, 1);
        value |= byte ? (uint64_t)(*byte & 0x7F) << shift : 0;
        if (!byte || *byte < 0x80)
            break;
    }
    return value;
}

bool fm_next_field(fm_reader *message, fm_field *field)
{
    static const uint64_t FIXED_SIZES[8] = {[EIGHT_BYTES] = 8, [FOUR_BYTES] = 4};
    if (message->size == 0 || message->failed)
        return false;
    const fm_reader start = *message;
    const uint64_t key = fm_read_varint(message), type = key % 8;
    const uint64_t value = type == VARINT || type == SIZED ? fm_read_varint(message) : 0;
    fm_read_check(message, key >= 8 && key <= UINT32_MAX && (type <= SIZED || type == FOUR_BYTES));
    const size_t size = (size_t)FM_MIN(type == SIZED ? value : FIXED_SIZES[type], SIZE_MAX);
    const fm_reader inner = {fm_read_bytes(message, size), size};
    *field = (fm_field){(uint32_t)(key / 8),
                        type == SIZED,
                        value,
                        inner,
                        {start.bytes, start.size - message->size}};
    return !message->failed;
}

bool fm_field_is_text(fm_field field, const char *text)
{
    return field.is_sized && field.inner.size == strlen(text) &&
           memcmp(field.inner.bytes, text, field.inner.size) == 0;
}

static void put_varint(fm_writer *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        fm_write_bytes(message, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
    fm_write_bytes(message, &(uint8_t){(uint8_t)value}, 1);
}

void fm_put_number(fm_writer *message, uint32_t number, uint64_t value)
{
    put_varint(message, 8 * (uint64_t)number + VARINT);
    put_varint(message, value);
}

void fm_put_bytes(fm_writer *message, uint32_t number, fm_blob bytes)
{
    put_varint(message, 8 * (uint64_t)number + SIZED);
    put_varint(message, bytes.size);
    fm_write_bytes(message, bytes.bytes, bytes.size);
}

void fm_put_text(fm_writer *message, uint32_t number, const char *text)
{
    fm_put_bytes(message, number, (fm_blob){text, strlen(text)});
}

void fm_put_message(fm_writer *message, uint32_t number, fm_writer inner)
{
    message->failed |= inner.failed;
    fm_put_bytes(message, number, (fm_blob){inner.bytes, inner.size});
    free(inner.bytes);
}
