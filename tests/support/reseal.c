#include "reseal.h"

#include "core/container.h"

enum { SIZE_OFFSET = 12, CHECKSUM_SIZE = 4, SMALLEST_FILE = 24 };

static void put_little_endian(uint8_t *bytes, uint64_t value, int count)
{
    for (int i = 0; i < count; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static void seal(uint8_t *file, size_t size)
{
    const size_t sealed = size - CHECKSUM_SIZE;
    put_little_endian(file + sealed, fm_crc32(file, sealed), CHECKSUM_SIZE);
}

/* Every magic opens with "FM". Going backwards seals an inner file before the one around it. */
void reseal(uint8_t *bytes, size_t size)
{
    if (size < SMALLEST_FILE)
        return;
    put_little_endian(bytes + SIZE_OFFSET, size, sizeof(uint64_t));
    for (size_t at = size - SMALLEST_FILE; at > 0; at--) {
        if (bytes[at] != 'F' || bytes[at + 1] != 'M')
            continue;
        fm_reader header = {bytes + at + SIZE_OFFSET, sizeof(uint64_t), false};
        const uint64_t inner_size = fm_read_u64(&header);
        if (inner_size >= SMALLEST_FILE && inner_size <= size - at)
            seal(bytes + at, (size_t)inner_size);
    }
    seal(bytes, size);
}
