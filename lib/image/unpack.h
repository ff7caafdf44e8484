/* Numbers in a picture file's bytes. */
#ifndef FM_IMAGE_UNPACK_H
#define FM_IMAGE_UNPACK_H

#include <stdbool.h>
#include <stdint.h>

/* An unsigned number of `count` bytes, at most 4. */
static inline uint32_t fm_unpack(const uint8_t *bytes, int count, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

#endif
