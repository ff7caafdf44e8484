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
        {4, 4, 0, FORMAT_COUNT, FM_ERROR_ARGUMENT, "fm_pixel_format_t"},
        {4, 4, 0, -1, FM_ERROR_ARGUMENT, "fm_pixel_format_t"},
        {4, 4, -11, FM_PIXELS_RGB, FM_ERROR_ARGUMENT, "stride of -11"},
        {4, 3, PTRDIFF_MIN, FM_PIXELS_GRAY, FM_ERROR_BUFFER, "do not fit"},
        {4, 4, PTRDIFF_MAX, FM_PIXELS_GRAY, FM_ERROR_BUFFER, "do not fit"},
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
    tcase_add_test(tests, impossible_frames_are_refused);
    tcase_add_test(tests, marks_replace_each_other);
    tcase_add_test(tests, bad_marks_change_nothing);
}
