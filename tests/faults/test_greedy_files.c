/* Whatever its counts and options claim, a file cannot make the loader take much memory. */
#include "faults.h"

#include "core/status.h"
#include "support/reseal.h"

#include <ctype.h>

/* The bound is a multiple of the file's size, and an allowance for tables of a fixed size. */
enum {
    BYTES_PER_FILE_BYTE = 16,
    ALLOWANCE = 2 << 20
};

/* Loads a gallery, and so the model within it. Returns whether it was accepted. */
static bool load_within_bounds(snapshot file, size_t changed)
{
    fm_gallery_t *gallery = NULL;
    reseal(file.bytes, file.size);
    take_peak_bytes();
    const fm_status_t status = fm_gallery_load_memory(file.bytes, file.size, NULL, &gallery);
    const size_t peak = take_peak_bytes();
    fm_gallery_destroy(gallery);
    ck_assert_msg(status != FM_ERROR_MEMORY && peak <= BYTES_PER_FILE_BYTE * file.size + ALLOWANCE,
                  "with byte %zu changed, %zu bytes took %zu: %s", changed, file.size, peak,
                  fm_last_error());
    return status == FM_OK;
}

/* Each byte in turn becomes large: as a digit of an option, or as a part of a count. */
START_TEST(no_changed_byte_takes_much_memory)
{
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_gallery(_i, 4, &gallery));
    const snapshot file = snapshot_of_gallery(gallery);
    uint8_t *bytes = file.bytes;
    size_t accepted = 0;
    for (size_t at = 0; at < file.size; at++) {
        const uint8_t sound = bytes[at];
        bytes[at] = isdigit(sound) ? '9' : INT8_MAX;
        accepted += load_within_bounds(file, at);
        bytes[at] = sound;
    }
    /* Changes did get past the checksums, and were judged. */
    ck_assert(accepted > file.size / 100 && accepted < file.size);
    fm_free(file.bytes);
    fm_gallery_destroy(gallery);
}
END_TEST

void add_tests(TCase *tests)
{
    forbid_leaks(tests);
    tcase_add_loop_test(tests, no_changed_byte_takes_much_memory, 0, TINY_PHOTO);
}
