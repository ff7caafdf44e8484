/* Picture files: every kind, every orientation, damage, and the limits. */
#include "image/grey.h"
#include "image/image.h"
#include "support/picture_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <jpeglib.h>

enum { WIDTH = 83, HEIGHT = 70, JPEG_TOLERANCE = 3, PNG_HEADER = 8 };

#define TEXT(literal) literal, sizeof(literal) - 1

static fm_image_t *load(picture_file file, const char *settings)
{
    fm_options_t *options = make_options(NULL, settings);
    fm_image_t *image = NULL;
    ASSERT_OK(fm_image_load_memory(file.bytes, file.size, options, &image));
    fm_options_destroy(options);
    return image;
}

/* Takes over the file. */
static fm_image_t *consume(picture_file file, const char *settings)
{
    fm_image_t *image = load(file, settings);
    free(file.bytes);
    return image;
}

static void assert_refused(const void *bytes, size_t size, const char *settings,
                           fm_status_t expected, const char *words)
{
    fm_options_t *options = make_options(NULL, settings);
    fm_image_t *image = NULL;
    ASSERT_FAILS(fm_image_load_memory(bytes, size, options, &image), expected, words);
    ck_assert_ptr_null(image);
    fm_options_destroy(options);
}

/* Destroys both. */
static int largest_difference(fm_image_t *a, fm_image_t *b)
{
    ck_assert(a->plane.width == b->plane.width && a->plane.height == b->plane.height);
    int largest = 0;
    for (int i = 0; i < a->plane.width * a->plane.height; i++)
        largest = FM_MAX(largest, abs(a->plane.pixels[i] - b->plane.pixels[i]));
    fm_image_destroy(a);
    fm_image_destroy(b);
    return largest;
}

/* The mean difference in the colour that differs most. Destroys both. */
static double colour_difference(fm_image_t *a, fm_image_t *b)
{
    fm_rgb first, second;
    ASSERT_OK(fm_image_colour(a, &first));
    ASSERT_OK(fm_image_colour(b, &second));
    const int count = a->plane.width * a->plane.height;
    double largest = 0;
    for (int c = 0; c < 3; c++) {
        ck_assert_int_eq(first.channels[c].width, a->plane.width);
        ck_assert_int_eq(second.channels[c].height, a->plane.height);
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum += abs(first.channels[c].pixels[i] - second.channels[c].pixels[i]);
        largest = FM_MAX(largest, sum / count);
    }
    fm_image_destroy(a);
    fm_image_destroy(b);
    return largest;
}

static fm_image_t *raw_waves(int width, int height)
{
    uint8_t *rgb = draw_waves(width, height);
    fm_image_t *image = NULL;
    ASSERT_OK(fm_image_create(rgb, 3 * (size_t)width * (size_t)height, (size_t)width,
                              (size_t)height, 0, FM_PIXELS_RGB, NULL, &image));
    free(rgb);
    return image;
}

/* Where the `nth` JPEG marker with this code starts, counted from 0. */
static size_t find_marker(picture_file file, uint8_t code, int nth)
{
    for (size_t at = 0; at + 1 < file.size; at++)
        if (file.bytes[at] == 0xFF && file.bytes[at + 1] == code && nth-- == 0)
            return at;
    ck_abort_msg("no marker %02X", code);
}

START_TEST(every_encoding_gives_the_grey_of_the_raw_frame)
{
    fm_image_t *image = consume(encode_waves(WIDTH, HEIGHT, _i), "");
    ck_assert_ptr_null(fm_last_warning(0));
    ck_assert_int_le(largest_difference(image, raw_waves(WIDTH, HEIGHT)),
                     _i < AS_PNG ? JPEG_TOLERANCE : 0);
}
END_TEST

START_TEST(every_encoding_gives_the_colours_of_the_raw_frame)
{
    fm_image_t *image = consume(encode_waves(WIDTH, HEIGHT, _i), "");
    const double difference = colour_difference(image, raw_waves(WIDTH, HEIGHT));
    if (_i == AS_JPEG_GREY)
        ck_assert_double_gt(difference, 10);
    else
        ck_assert_double_le(difference, _i < AS_PNG ? JPEG_TOLERANCE : 0);
}
END_TEST

START_TEST(colours_are_shrunk_and_turned_with_the_grey)
{
    picture_file file = encode_waves(403, 301, _i ? AS_PNG : AS_JPEG);
    add_orientation(&file, 6, true);
    fm_image_t *image = consume(file, "image.max_side=100");
    fm_rgb colour;
    ASSERT_OK(fm_image_colour(image, &colour));
    const fm_plane *rgb = colour.channels;
    ck_assert(rgb[2].width == 75 && rgb[2].height == 100);
    for (int i = 0; i < 75 * 100; i++)
        ck_assert_double_eq_tol(fm_luma(rgb[0].pixels[i], rgb[1].pixels[i], rgb[2].pixels[i]),
                                image->plane.pixels[i], JPEG_TOLERANCE);
    ck_assert_ptr_ne(rgb[0].pixels, rgb[2].pixels);
    fm_image_destroy(image);
}
END_TEST

START_TEST(interlacing_works_where_passes_are_empty)
{
    const int width = 1 + _i % 5;
    const int height = 1 + _i / 5;
    fm_image_t *image = consume(encode_waves(width, height, AS_PNG_INTERLACED), "");
    ck_assert_int_eq(largest_difference(image, raw_waves(width, height)), 0);
}
END_TEST

/* The stored pixel that EXIF shows at (x, y). */
static uint8_t shown_at(fm_plane stored, int orientation, int x, int y)
{
    const int right = stored.width - 1;
    const int bottom = stored.height - 1;
    const int places[][2] = {{x, y},          {x, y}, {right - x, y},  {right - x, bottom - y},
                             {x, bottom - y}, {y, x}, {y, bottom - x}, {right - y, bottom - x},
                             {right - y, x},  {x, y}};
    return fm_plane_row(stored, places[orientation][1])[places[orientation][0]];
}

/* 0 and 9 are no orientations, and change nothing. */
START_TEST(orientations_come_out_upright)
{
    const int orientation = _i / 4;
    picture_file file = encode_waves(WIDTH, HEIGHT, _i & 1 ? AS_PNG : AS_JPEG);
    fm_image_t *stored = load(file, "");
    add_orientation(&file, orientation, _i & 2);
    fm_image_t *upright = consume(file, "");
    const bool on_its_side = orientation >= 5 && orientation <= 8;
    ck_assert_uint_eq(fm_image_width(upright), on_its_side ? HEIGHT : WIDTH);
    ck_assert_uint_eq(fm_image_height(upright), on_its_side ? WIDTH : HEIGHT);
    int wrong = 0;
    for (int y = 0; y < upright->plane.height; y++)
        for (int x = 0; x < upright->plane.width; x++)
            wrong +=
                fm_plane_row(upright->plane, y)[x] != shown_at(stored->plane, orientation, x, y);
    ck_assert_int_eq(wrong, 0);
    fm_image_destroy(stored);
    fm_image_destroy(upright);
}
END_TEST

/* The sides reach each scale of the inverse DCT, and the size is a multiple of none. */
START_TEST(max_side_shrinks_every_container_alike)
{
    static const int SIDES[] = {403, 300, 190, 100, 50, 20};
    char setting[64];
    snprintf(setting, sizeof setting, "image.max_side=%d", SIDES[_i]);
    picture_file files[] = {encode_waves(403, 301, AS_JPEG), encode_waves(403, 301, AS_PNG)};
    add_orientation(&files[0], 6, true);
    add_orientation(&files[1], 6, true);
    fm_image_t *jpeg = consume(files[0], setting);
    ck_assert_uint_eq(fm_image_height(jpeg), SIDES[_i]);
    ck_assert_double_eq_tol(fm_image_width(jpeg), SIDES[_i] * 301. / 403, 0.5);
    ck_assert_int_le(largest_difference(jpeg, consume(files[1], setting)), JPEG_TOLERANCE);
}
END_TEST

/*
 * A lossless JPEG of flat grey: every sample equals its prediction, 128, and takes one bit.
 * libjpeg-turbo reads these from release 3 on, and then ignores any reduction that is asked of it.
 */
static picture_file flat_lossless_jpeg(int side, int channels, int precision)
{
    const size_t scan_size = (size_t)(side * side * channels) / 8;
    picture_file file = {calloc(scan_size, 1), scan_size};
    insert_bytes(&file, scan_size, TEXT("\xFF\xD9"));
    const uint8_t scan[] = {0xFF, 0xDA, 0, 6 + 2 * channels, channels, 'R', 0, 'G', 0, 'B', 0};
    insert_bytes(&file, 0, TEXT("\1\0\0"));
    insert_bytes(&file, 0, scan, 5 + 2 * (size_t)channels);
    const uint8_t one_code[22] = {0xFF, 0xC4, 0, 20, 0, 1};
    insert_bytes(&file, 0, one_code, sizeof one_code);
    uint8_t frame[] = "\xFF\xD8\xFF\xC3LLPHHWWNR\x11\0G\x11\0B\x11\0";
    put_big_endian(frame + 4, 8 + 3 * channels, 2);
    put_big_endian(frame + 6, precision, 1);
    put_big_endian(frame + 7, side << 16 | side, 4);
    put_big_endian(frame + 11, channels, 1);
    insert_bytes(&file, 0, frame, 12 + 3 * (size_t)channels);
    return file;
}

START_TEST(a_lossless_jpeg_shrinks_like_any_other)
{
    const picture_file file = flat_lossless_jpeg(1000, _i ? 3 : 1, 8);
    if (LIBJPEG_TURBO_VERSION_NUMBER < 3000000) {
        assert_refused(file.bytes, file.size, "image.max_side=250", FM_ERROR_FORMAT, "rare kind");
    } else {
        fm_image_t *image = load(file, "image.max_side=250");
        ck_assert(image->plane.width == 250 && image->plane.height == 250);
        for (int i = 0; i < 250 * 250; i++)
            ck_assert_int_eq(image->plane.pixels[i], 128);
        fm_image_destroy(image);
    }
    free(file.bytes);
}
END_TEST

START_TEST(a_jpeg_of_another_precision_is_refused)
{
    const picture_file file = flat_lossless_jpeg(64, 1, _i ? 12 : 4);
    assert_refused(file.bytes, file.size, "", FM_ERROR_FORMAT, "export it");
    free(file.bytes);
}
END_TEST

START_TEST(max_side_never_enlarges_or_empties)
{
    fm_image_t *small = consume(encode_waves(WIDTH, HEIGHT, AS_PPM), "image.max_side=1000");
    ck_assert_int_eq(largest_difference(small, raw_waves(WIDTH, HEIGHT)), 0);
    fm_image_t *thin = consume(encode_waves(500, 1, AS_JPEG), "image.max_side=10");
    ck_assert(fm_image_width(thin) == 10 && fm_image_height(thin) == 1);
    fm_image_destroy(thin);
}
END_TEST

typedef struct {
    const char *bytes;
    size_t size;
    const char *words;
} sample;

static const sample NETPBM_TWINS[] = {
    {TEXT("P5 3 1 255\n\0\x55\xFF")},
    {TEXT("P5\r\n3 1\r\n255\r\n\0\x55\xFF")},
    {TEXT("P5#one\n3#two\r 1\n# three\n255#four\n\0\x55\xFF")},
    {TEXT("P5 3 1 65535 \0\x7F\x55\x00\xFF\xFF")},
    {TEXT("P5 3 1 1023\n\0\0\x01\x55\x03\xFF")},
    {TEXT("P5 3 1 3\n\0\1\3 and a second picture")},
    {TEXT("P2 3 1 15\n0 5 # five\n015")},
    {TEXT("P2\t3\t1\t65535\n0\n21845\n65535\n")},
    {TEXT("P3 3 1 255 0 0 0  255 15 0  255 255 255")},
    {TEXT("P6 3 1 65535\n\0\0\0\0\0\0\xFF\xFF\x0F\x0F\0\0\xFF\xFF\xFF\xFF\xFF\xFF")},
};

START_TEST(netpbm_variants_are_scaled_to_eight_bits)
{
    fm_image_t *image =
        load((picture_file){(uint8_t *)NETPBM_TWINS[_i].bytes, NETPBM_TWINS[_i].size}, "");
    ck_assert(fm_image_width(image) == 3 && fm_image_height(image) == 1);
    ck_assert_mem_eq(image->plane.pixels, "\0\x55\xFF", 3);
    fm_image_destroy(image);
}
END_TEST

static const sample UNREADABLE[] = {
    {TEXT(""), "empty"},
    {TEXT("Dear reader,"), "not a JPEG, PNG, HEIC"},
    {TEXT("GIF89a\1\0\1\0"), "GIF files are not read; convert"},
    {TEXT("BM\66\0\0\0"), "BMP file is cut off"},
    {TEXT("\x89PNG\n\x1A\n\0\0\0\r"), "signature"},
    {TEXT("\xFF\xD8\xFF\xD9"), "JPEG file is damaged"},
    {TEXT("P5 0 1 255\n"), "empty"},
    {TEXT("P5 -1 1 255\n0"), "where a number belongs"},
    {TEXT("P5 1 1 0\n\0"), "white level"},
    {TEXT("P5 1 1 65536\n\0\0"), "white level"},
    {TEXT("P5 1 1 255x0"), "white space"},
    {TEXT("P5 99999999999999999999 1 255\n"), "too large"},
    {TEXT("P2 1 1 15 16"), "over its white level"},
    {TEXT("P2 2 1 15 1      "), "cut off"},
    {TEXT("P3 14000 14000 255 1 2 3"), "cut off"},
    {TEXT("P6 14000 14000 255 123"), "cut off"},
};

START_TEST(unreadable_files_say_why)
{
    assert_refused(UNREADABLE[_i].bytes, UNREADABLE[_i].size, "", FM_ERROR_FORMAT,
                   UNREADABLE[_i].words);
}
END_TEST

START_TEST(a_file_cut_off_anywhere_is_refused_unless_it_lacks_only_its_end_marker)
{
    const picture_file file = encode_waves(17, 9, _i);
    for (size_t size = 4; size < file.size; size++) {
        fm_image_t *image = NULL;
        if (fm_image_load_memory(file.bytes, size, NULL, &image) == FM_OK) {
            ck_assert(_i < AS_PNG && size + 2 >= file.size);
            ck_assert_int_eq(largest_difference(image, load(file, "")), 0);
        } else {
            ck_assert_ptr_nonnull(strstr(fm_last_error(), "cut off"));
            ck_assert(_i >= AS_PNG || _i == AS_JPEG_ARITHMETIC || size + 2 < file.size);
        }
    }
    free(file.bytes);
}
END_TEST

START_TEST(stray_header_bytes_and_an_appended_video_do_no_harm)
{
    picture_file file = encode_waves(WIDTH, HEIGHT, _i);
    fm_image_t *clean = load(file, "");
    insert_bytes(&file, find_marker(file, 0xDB, 0), TEXT("stray"));
    insert_bytes(&file, file.size, TEXT("\0\0\0\030ftypmp42\xFF\xDA\xFF\xD8 and so on"));
    fm_image_t *padded = consume(file, "");
    ck_assert_ptr_null(fm_last_warning(0));
    ck_assert_int_eq(largest_difference(clean, padded), 0);
}
END_TEST

/* Bytes that end the scan early, as a marker that is harmless, unknown, or of a false length. */
START_TEST(damage_in_a_scan_gives_a_picture_and_a_warning)
{
    static const char *const DAMAGE[] = {"\xFF\xD3..", "\xFF\x55..", "\xFF\xC4\1\1",
                                         "\xFF\xE5\xF0."};
    const bool progressive = _i & 1;
    picture_file file = encode_waves(WIDTH, HEIGHT, progressive ? AS_JPEG_PROGRESSIVE : AS_JPEG);
    fm_image_t *clean = load(file, "");
    memcpy(file.bytes + file.size - 40, DAMAGE[_i / 2], 4);
    fm_image_t *damaged = consume(file, "");
    ck_assert(warned("pixels may be wrong"));
    ck_assert_mem_eq(clean->plane.pixels, damaged->plane.pixels, WIDTH);
    fm_image_destroy(clean);
    fm_image_destroy(damaged);
}
END_TEST

START_TEST(any_changed_byte_is_survived_in_silence)
{
    const picture_file file = encode_waves(17, 9, _i);
    ck_assert(freopen("printed", "w", stderr) && dup2(fileno(stderr), STDOUT_FILENO) >= 0);
    for (size_t at = 0; at < file.size; at++) {
        fm_image_t *image = NULL;
        file.bytes[at] ^= UINT8_MAX;
        const fm_status_t status = fm_image_load_memory(file.bytes, file.size, NULL, &image);
        file.bytes[at] ^= UINT8_MAX;
        ck_assert(status == FM_OK || status == FM_ERROR_FORMAT || status == FM_ERROR_LIMIT);
        fm_image_destroy(image);
    }
    struct stat printed;
    ck_assert(fflush(NULL) == 0 && stat("printed", &printed) == 0 && printed.st_size == 0);
    free(file.bytes);
}
END_TEST

static picture_file claiming(picture_encoding encoding, uint32_t side)
{
    static const uint8_t FRAME_CODES[] = {0xC0, 0xC2, 0xC9};
    picture_file file = encode_waves(2, 2, encoding);
    const int count = encoding < AS_PNG ? 2 : 4;
    uint8_t *sides =
        file.bytes +
        (encoding < AS_PNG ? find_marker(file, FRAME_CODES[encoding], 0) + 5 : PNG_HEADER + 8);
    put_big_endian(sides, side, count);
    put_big_endian(sides + count, side, count);
    if (encoding >= AS_PNG)
        reseal_chunk(&file, PNG_HEADER);
    return file;
}

START_TEST(a_tiny_file_cannot_claim_a_huge_picture)
{
    static const picture_encoding KINDS[] = {AS_JPEG, AS_JPEG_PROGRESSIVE, AS_JPEG_ARITHMETIC,
                                             AS_PNG, AS_PNG_INTERLACED};
    const picture_file over = claiming(KINDS[_i], 60000);
    const picture_file under = claiming(KINDS[_i], 14142);
    assert_refused(over.bytes, over.size, "", FM_ERROR_LIMIT, "limit.pixels");
    assert_refused(under.bytes, under.size, "", FM_ERROR_FORMAT,
                   KINDS[_i] < AS_PNG ? "cut off" : "too short");
    free(over.bytes);
    free(under.bytes);
}
END_TEST

START_TEST(limits_are_exact_and_name_their_option)
{
    const picture_file file = encode_waves(20, 10, AS_JPEG_PROGRESSIVE);
    assert_refused(file.bytes, file.size, "limit.pixels=199", FM_ERROR_LIMIT, "limit.pixels");
    assert_refused(file.bytes, file.size, "limit.side=19", FM_ERROR_LIMIT, "limit.side");
    assert_refused(file.bytes, file.size, "limit.jpeg_scans=9", FM_ERROR_LIMIT, "limit.jpeg_scans");
    assert_refused(file.bytes, file.size, "limit.image_bytes=99", FM_ERROR_LIMIT, "image_bytes");
    fm_image_destroy(consume(file, "limit.pixels=200 limit.side=20 limit.jpeg_scans=10"));
}
END_TEST

static void save(const char *path, const void *bytes, size_t size)
{
    FILE *stream = fopen(path, "wb");
    ck_assert(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
}

START_TEST(a_file_is_told_by_content_and_named_in_errors)
{
    static const char *const NAMES[] = {"png.jpg", "UPPER.JPG", "long.jpeg", "bare"};
    const picture_file file = encode_waves(WIDTH, HEIGHT, _i == 0 ? AS_PNG : AS_JPEG);
    fm_image_t *image = NULL;
    ASSERT_FAILS(fm_image_load(NAMES[_i], NULL, &image), FM_ERROR_NOT_FOUND, NAMES[_i]);
    save(NAMES[_i], file.bytes, 0);
    ASSERT_FAILS(fm_image_load(NAMES[_i], NULL, &image), FM_ERROR_FORMAT, NAMES[_i]);
    save(NAMES[_i], file.bytes, file.size);
    fm_options_t *options = make_options(NULL, "limit.image_bytes=99");
    ASSERT_FAILS(fm_image_load(NAMES[_i], options, &image), FM_ERROR_LIMIT, "limit.image_bytes");
    fm_options_destroy(options);
    ASSERT_OK(fm_image_load(NAMES[_i], NULL, &image));
    ck_assert_int_eq(largest_difference(image, consume(file, "")), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_encoding_gives_the_grey_of_the_raw_frame, 0, ENCODING_COUNT);
    tcase_add_loop_test(tests, every_encoding_gives_the_colours_of_the_raw_frame, 0,
                        ENCODING_COUNT);
    tcase_add_loop_test(tests, colours_are_shrunk_and_turned_with_the_grey, 0, 2);
    tcase_add_loop_test(tests, interlacing_works_where_passes_are_empty, 0, 25);
    tcase_add_loop_test(tests, orientations_come_out_upright, 0, 40);
    tcase_add_loop_test(tests, max_side_shrinks_every_container_alike, 0, 6);
    tcase_add_loop_test(tests, a_lossless_jpeg_shrinks_like_any_other, 0, 2);
    tcase_add_loop_test(tests, a_jpeg_of_another_precision_is_refused, 0, 2);
    tcase_add_test(tests, max_side_never_enlarges_or_empties);
    tcase_add_loop_test(tests, netpbm_variants_are_scaled_to_eight_bits, 0,
                        FM_COUNT_OF(NETPBM_TWINS));
    tcase_add_loop_test(tests, unreadable_files_say_why, 0, FM_COUNT_OF(UNREADABLE));
    tcase_add_loop_test(tests,
                        a_file_cut_off_anywhere_is_refused_unless_it_lacks_only_its_end_marker, 0,
                        ENCODING_COUNT);
    tcase_add_loop_test(tests, stray_header_bytes_and_an_appended_video_do_no_harm, AS_JPEG,
                        AS_JPEG_PROGRESSIVE + 1);
    tcase_add_loop_test(tests, damage_in_a_scan_gives_a_picture_and_a_warning, 0, 8);
    tcase_add_loop_test(tests, any_changed_byte_is_survived_in_silence, 0, ENCODING_COUNT);
    tcase_add_loop_test(tests, a_tiny_file_cannot_claim_a_huge_picture, 0, 5);
    tcase_add_test(tests, limits_are_exact_and_name_their_option);
    tcase_add_loop_test(tests, a_file_is_told_by_content_and_named_in_errors, 0, 4);
}
