/* Raw frames, and the marks that say where the face is. */
#include "image/image.h"
#include "support/support.h"

#include <math.h>

enum { WIDTH = 131, HEIGHT = 3, PADDING = 5, FORMAT_COUNT = FM_PIXELS_YUYV_VIDEO + 1 };

/* The meaning of each byte of a pixel: a colour, luma (y), video luma (v), or nothing. */
static const char *const LAYOUTS[FORMAT_COUNT] = {"y",    "rgb", "bgr", "rgb.",
                                                  "bgr.", "v",   "y.",  "v."};

static double grey_of(const uint8_t *pixel, const char *layout)
{
    double grey = 0;
    for (; *layout; layout++, pixel++) {
        grey += *pixel * (0.299 * (*layout == 'r') + 0.587 * (*layout == 'g') +
                          0.114 * (*layout == 'b') + (*layout == 'y'));
        if (*layout == 'v')
            grey += fmin(fmax((*pixel - 16) * 255. / 219, 0), 255);
    }
    return grey;
}

/* Rows are packed, padded, or padded and bottom up. The last one has no padding. */
START_TEST(every_format_and_stride_gives_luma)
{
    const fm_pixel_format_t format = _i % FORMAT_COUNT;
    const int direction = _i / FORMAT_COUNT - 1;
    const size_t pixel_size = strlen(LAYOUTS[format]);
    const size_t pitch = WIDTH * pixel_size + (direction ? PADDING : 0);
    const size_t size = (HEIGHT - 1) * pitch + WIDTH * pixel_size;
    const ptrdiff_t stride = direction * (ptrdiff_t)pitch;
    uint8_t frame[HEIGHT * (4 * WIDTH + PADDING)];
    for (size_t i = 0; i < sizeof frame; i++)
        frame[i] = (uint8_t)(i * 89 + i / 7);

    fm_image_t *image = NULL;
    ASSERT_FAILS(fm_image_create(frame, size - 1, WIDTH, HEIGHT, stride, format, NULL, &image),
                 FM_ERROR_BUFFER, "do not fit");
    ASSERT_OK(fm_image_create(frame, size, WIDTH, HEIGHT, stride, format, NULL, &image));
    uint8_t grey[HEIGHT][WIDTH];
    ASSERT_OK(fm_image_pixels(image, grey[0], sizeof grey));
    for (size_t y = 0; y < HEIGHT; y++) {
        const uint8_t *row = frame + (direction < 0 ? HEIGHT - 1 - y : y) * pitch;
        for (size_t x = 0; x < WIDTH; x++)
            ck_assert_double_eq_tol(grey[y][x], grey_of(row + x * pixel_size, LAYOUTS[format]),
                                    0.51);
    }
    fm_image_destroy(image);
}
END_TEST

static void assert_colour(const fm_image_t *image, int x, int y, const double expected[3])
{
    fm_rgb colour;
    ASSERT_OK(fm_image_colour(image, &colour));
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(fm_plane_row(colour.channels[c], y)[x],
                                fmin(fmax(expected[c], 0), 255), 1.01);
}

START_TEST(packed_formats_keep_their_colours_after_the_buffer_is_gone)
{
    const fm_pixel_format_t format = FM_PIXELS_RGB + _i;
    const char *layout = LAYOUTS[format];
    const size_t pixel_size = strlen(layout);
    uint8_t frame[2 * 2 * 4], copy[sizeof frame];
    for (size_t i = 0; i < sizeof frame; i++)
        copy[i] = frame[i] = (uint8_t)(15 * i);
    fm_image_t *image = NULL;
    ASSERT_OK(fm_image_create(frame, sizeof frame, 2, 2, 0, format, NULL, &image));
    memset(frame, 0, sizeof frame);
    const uint8_t *last = copy + 3 * pixel_size;
    assert_colour(image, 1, 1,
                  (double[]){last[strcspn(layout, "r")], last[1], last[strcspn(layout, "b")]});
    fm_image_destroy(image);
}
END_TEST

/* Frames of 3 x 3 with a stride of 8. The pixel at (2, 2) has the luma 120, U 90 and V 170. */
START_TEST(yuv_frames_give_their_colours)
{
    static const struct {
        size_t luma, u, v, size;
    } PLACES[] = {{20, 17, 19, 22}, {18, 34, 35, 36}, {18, 35, 34, 36}, {18, 29, 37, 38}};
    const fm_pixel_format_t format = FM_PIXELS_YUYV + _i;
    const bool video = _i % 2;
    uint8_t frame[40] = {0};
    frame[PLACES[_i / 2].luma] = 120;
    frame[PLACES[_i / 2].u] = 90;
    frame[PLACES[_i / 2].v] = 170;
    const size_t size = PLACES[_i / 2].size;
    fm_image_t *image = NULL;
    ASSERT_FAILS(fm_image_create(frame, size - 1, 3, 3, 8, format, NULL, &image), FM_ERROR_BUFFER,
                 "do not fit");
    ASSERT_OK(fm_image_create(frame, size, 3, 3, 8, format, NULL, &image));
    const double y = video ? (120 - 16) * 255. / 219 : 120, gain = video ? 255. / 224 : 1;
    const double red = y + 1.402 * 42 * gain, blue = y - 1.772 * 38 * gain;
    ck_assert_double_eq_tol(fm_plane_row(image->plane, 2)[2], y, 0.51);
    assert_colour(image, 2, 2, (double[]){red, (y - 0.299 * red - 0.114 * blue) / 0.587, blue});
    fm_image_destroy(image);
}
END_TEST

START_TEST(colour_can_be_dropped)
{
    fm_options_t *options = make_options(NULL, "image.color=false");
    fm_image_t *image = NULL;
    ASSERT_OK(fm_image_create((uint8_t[]){255, 0, 0}, 3, 1, 1, 0, FM_PIXELS_RGB, options, &image));
    assert_colour(image, 0, 0, (double[]){76, 76, 76});
    fm_image_destroy(image);
    fm_options_destroy(options);
}
END_TEST

START_TEST(impossible_frames_are_refused)
{
    static const struct {
        size_t width, height;
        ptrdiff_t stride;
        int format;
        fm_status_t status;
        const char *words;
    } CASES[] = {
        {0, 4, 0, FM_PIXELS_GRAY, FM_ERROR_ARGUMENT, "empty"},
        {4, 0, 0, FM_PIXELS_GRAY, FM_ERROR_ARGUMENT, "empty"},
        {4, 4, 0, FM_PIXELS_BGR_ALPHA + 1, FM_ERROR_ARGUMENT, "fm_pixel_format_t"},
        {4, 4, 0, -1, FM_ERROR_ARGUMENT, "fm_pixel_format_t"},
        {4, 4, -11, FM_PIXELS_RGB, FM_ERROR_ARGUMENT, "stride of -11"},
        {4, 3, PTRDIFF_MIN, FM_PIXELS_GRAY, FM_ERROR_BUFFER, "do not fit"},
        {4, 4, PTRDIFF_MAX, FM_PIXELS_GRAY, FM_ERROR_BUFFER, "do not fit"},
        {8, 6, 0, FM_PIXELS_NV12, FM_ERROR_BUFFER, "whole frame"},
        {4, 1, PTRDIFF_MAX, FM_PIXELS_I420, FM_ERROR_BUFFER, "whole frame"},
        {65, 1, 0, FM_PIXELS_GRAY, FM_ERROR_BUFFER, "do not fit"},
        {SIZE_MAX, SIZE_MAX, 0, FM_PIXELS_GRAY, FM_ERROR_LIMIT, "limit.pixels"},
    };
    const uint8_t frame[64] = {0};
    fm_image_t *image = NULL;
    for (size_t i = 0; i < FM_COUNT_OF(CASES); i++)
        ASSERT_FAILS(fm_image_create(frame, sizeof frame, CASES[i].width, CASES[i].height,
                                     CASES[i].stride, CASES[i].format, NULL, &image),
                     CASES[i].status, CASES[i].words);
}
END_TEST

static fm_image_t *blank(void)
{
    static const uint8_t FRAME[40 * 30] = {0};
    fm_image_t *image = NULL;
    ASSERT_OK(fm_image_create(FRAME, sizeof FRAME, 40, 30, 0, FM_PIXELS_GRAY, NULL, &image));
    return image;
}

START_TEST(marks_replace_each_other)
{
    fm_image_t *image = blank();
    ASSERT_OK(fm_image_set_box(image, -5, 2, 20, 50));
    ck_assert(image->marks.has_box && image->marks.box.x == -5 && image->marks.box.height == 50);
    ASSERT_OK(fm_image_set_landmarks(image, (const float[]){10, 11, 45, 13}, 2));
    ck_assert(!image->marks.has_box && image->marks.point_count == 2 &&
              image->marks.points[1].y == 13);
    ASSERT_OK(fm_image_set_box(image, 1, 2, 3, 4));
    ck_assert(image->marks.has_box && image->marks.point_count == 0);
    ASSERT_OK(fm_image_set_landmarks(image, NULL, 0));
    ck_assert(!image->marks.has_box && image->marks.point_count == 0);
    fm_image_destroy(image);
}
END_TEST

START_TEST(bad_marks_change_nothing)
{
    static const struct {
        float points[6];
        size_t count;
        const char *words;
    } CASES[] = {
        {{1, 2, 3, 4, 5, 6}, 3, "not 3"},           {{1, 2, NAN, 4}, 2, "no coordinate"},
        {{1, 2, 3, 1e30F}, 2, "no coordinate"},     {{0.3F, 0.4F, 0.7F, 0.4F}, 2, "in pixels"},
        {{50, 5, 60, 5}, 2, "outside the 40 x 30"},
    };
    fm_image_t *image = blank();
    ASSERT_OK(fm_image_set_box(image, 1, 2, 3, 4));
    for (size_t i = 0; i < FM_COUNT_OF(CASES); i++)
        ASSERT_FAILS(fm_image_set_landmarks(image, CASES[i].points, CASES[i].count),
                     FM_ERROR_ARGUMENT, CASES[i].words);
    ASSERT_FAILS(fm_image_set_box(image, 1, 2, 0, 4), FM_ERROR_ARGUMENT, "empty");
    ASSERT_FAILS(fm_image_set_box(image, 1, 2, 3, NAN), FM_ERROR_ARGUMENT, "empty");
    ASSERT_FAILS(fm_image_set_box(image, 1, 2, INFINITY, 4), FM_ERROR_ARGUMENT, "no coordinate");
    ASSERT_FAILS(fm_image_set_box(image, 1, -20, 9, 9), FM_ERROR_ARGUMENT, "outside");
    ck_assert(image->marks.has_box && image->marks.box.y == 2 && image->marks.point_count == 0);
    fm_image_destroy(image);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_format_and_stride_gives_luma, 0, 3 * FORMAT_COUNT);
    tcase_add_loop_test(tests, packed_formats_keep_their_colours_after_the_buffer_is_gone, 0, 4);
    tcase_add_loop_test(tests, yuv_frames_give_their_colours, 0, 8);
    tcase_add_test(tests, colour_can_be_dropped);
    tcase_add_test(tests, impossible_frames_are_refused);
    tcase_add_test(tests, marks_replace_each_other);
    tcase_add_test(tests, bad_marks_change_nothing);
}
