/* Whatever its counts and options claim, a file cannot make the loader take much memory. */
#include "faults.h"

#include "core/container.h"
#include "support/reseal.h"

#include <ctype.h>

/* The bound is a multiple of the file's size, and an allowance for tables of a fixed size. */
enum { BYTES_PER_FILE_BYTE = 16, ALLOWANCE = 2 << 20 };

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
    uint8_t *bytes = fm_alloc(file.size, 1);
    size_t accepted = 0;
    for (size_t at = 0; at < file.size; at++) {
        memcpy(bytes, file.bytes, file.size);
        bytes[at] = isdigit(bytes[at]) ? '9' : INT8_MAX;
        accepted += load_within_bounds((snapshot){bytes, file.size}, at);
    }
    /* Changes did get past the checksums, and were judged. */
    ck_assert(accepted > file.size / 20 && accepted < file.size);
    fm_free(bytes);
    fm_free(file.bytes);
    fm_gallery_destroy(gallery);
}
END_TEST

/* Short options that describe many features, in a model of format 1 with no weights for them. */
static const char *const GRAND_OPTIONS[] = {
    "branches=64\nface.size=1024\nfeatures=pixels@face\nscales=4\n",
    "branches=64\nface.size=1024\nfeatures=gabor@face,gabor@face,gabor@face,gabor@face\n"
    "gabor.bands=8\ngabor.wavelength=64\ngabor.sigma=2\ngabor.step=128\n",
    "branches=64\nface.size=64\nfeatures=pixels@blocks,pixels@blocks,pixels@blocks\nblocks=32\n"
    "scales=.3,.3,.3,.3\n",
    "branches=64\nfeatures=pixels@points,pixels@points,pixels@points,pixels@points\npoints=all\n"
    "points.cell=1\ncells=1\npoints.split=true\nscales=1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1\n",
    "branches=64\nfeatures=lbp@face,lbp@face,lbp@face,lbp@face,lbp@face\ncells=1\n",
};

START_TEST(no_options_take_much_memory)
{
    fm_writer writer = fm_writer_open(&(fm_file_kind){fm_model_file.magic, .version = 1});
    size_t mark = fm_write_section(&writer, "HEAD");
    fm_write_bytes(&writer, (const uint64_t[3]){0}, 3 * sizeof(uint64_t));
    fm_write_section_end(&writer, mark);
    mark = fm_write_section(&writer, "OPTS");
    fm_write_string(&writer, GRAND_OPTIONS[_i]);
    fm_write_section_end(&writer, mark);
    snapshot file = {0};
    ASSERT_OK(fm_writer_close(&writer, &file.bytes, &file.size));

    fm_model_t *model = NULL;
    take_peak_bytes();
    const fm_status_t status = fm_model_load_memory(file.bytes, file.size, NULL, &model);
    ck_assert_uint_le(take_peak_bytes(), ALLOWANCE);
    ck_assert_msg(status == FM_ERROR_LIMIT || strstr(fm_last_error(), "damaged in its revisions"),
                  "%s", fm_last_error());
    fm_free(file.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    forbid_leaks(tests);
    tcase_add_loop_test(tests, no_changed_byte_takes_much_memory, 0, TINY_PHOTO);
    tcase_add_loop_test(tests, no_options_take_much_memory, 0, FM_COUNT_OF(GRAND_OPTIONS));
}
