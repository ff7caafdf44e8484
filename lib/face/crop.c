#include "face/crop.h"

#include "image/black_border.h"

#include <math.h>

enum {
    BOX_NUMBERS = 4,
    SMALLEST_WINDOW = 8,
    BLANK_RANGE = 2, /* Of grey levels: what rounding and compression leave of a flat field. */
    NOISE_GRID = 8,
    SMALLEST_NOISE_CELL = 64 /* In pixels. Fewer average too little. */
};

#define LEAST_EXPLAINED_SHARE 0.06

fm_status_t fm_parameter_box(fm_parameters *source, fm_key key, float least, fm_box *box)
{
    double numbers[BOX_NUMBERS] = {0};
    const size_t count = fm_parameter_numbers(source, key, numbers, BOX_NUMBERS);
    *box = (fm_box){(float)numbers[0], (float)numbers[1], (float)numbers[2], (float)numbers[3]};
    const char *name = fm_key_describe(key)->name;
    if (count != BOX_NUMBERS)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "option '%s' has %zu numbers; give x, y, a width and a height", name, count);
    if (box->width <= 0 || box->height <= 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option '%s' is empty; give a width and a height above 0",
                       name);
    if (box->width < least || box->height < least)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option '%s' has sides of %g and %g; give at least %g",
                       name, box->width, box->height, least);
    return FM_OK;
}

fm_status_t fm_window_read(fm_parameters *source, fm_box *window)
{
    return fm_parameter_box(source, FM_KEY_FACE_WINDOW, SMALLEST_WINDOW, window);
}

fm_status_t fm_crop_read(fm_parameters *source, fm_crop *crop)
{
    crop->size = fm_parameter_size(source, FM_KEY_FACE_SIZE);
    return fm_window_read(source, &crop->window);
}

fm_box fm_window_of_key_points(fm_size size, const fm_point *key_points)
{
    const fm_similarity to_reference =
        fm_similarity_invert(fm_pose_of_key_points(key_points, FM_KEY_POINT_COUNT));
    const fm_point half = {(float)size.width / 2, (float)size.height / 2};
    const fm_point centre = fm_similarity_apply(to_reference, half);
    const float scale = fm_similarity_scale(to_reference);
    return (fm_box){roundf(centre.x - scale * half.x), roundf(centre.y - scale * half.y),
                    roundf(2 * scale * half.x), roundf(2 * scale * half.y)};
}

bool fm_crops_equal(const fm_crop *first, const fm_crop *second)
{
    return first->size.width == second->size.width && first->size.height == second->size.height &&
           fm_boxes_equal(first->window, second->window) && first->in_colour == second->in_colour &&
           first->key_points == second->key_points && first->black_border == second->black_border &&
           first->source == second->source;
}

/* These three put the landmarks into the crop. The last two give its map to the picture. */
static void place_whole(fm_plane picture, const fm_shape *shape, fm_face *face)
{
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        face->points[i] =
            (fm_point){shape->points[i].x * (float)face->plane.width / (float)picture.width,
                       shape->points[i].y * (float)face->plane.height / (float)picture.height};
}

static fm_affine place_by_pose(const fm_shape *shape, fm_box window, fm_face *face)
{
    const fm_similarity pose = fm_pose_of_shape(shape);
    const fm_point step = {window.width / (float)face->plane.width,
                           window.height / (float)face->plane.height};
    const fm_shape aligned = fm_shape_transform(shape, fm_similarity_invert(pose));
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        face->points[i] = (fm_point){(aligned.points[i].x - window.x) / step.x,
                                     (aligned.points[i].y - window.y) / step.y};
    const fm_point corner = fm_similarity_apply(pose, (fm_point){window.x, window.y});
    return (fm_affine){pose.a * step.x, -pose.b * step.y, corner.x,
                       pose.b * step.x, pose.a * step.y,  corner.y};
}

/* The error is least in the crop, and not in the picture, as in the networks' own training. */
static fm_affine place_by_key_points(const fm_shape *shape, const fm_point *targets, fm_face *face)
{
    fm_point own[FM_KEY_POINT_COUNT];
    fm_shape_key_points(shape, own);
    const fm_similarity to_crop = fm_similarity_fit(own, targets, FM_KEY_POINT_COUNT);
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        face->points[i] = fm_similarity_apply(to_crop, shape->points[i]);
    return fm_similarity_as_affine(fm_similarity_invert(to_crop));
}

static bool is_flat(fm_plane plane)
{
    uint8_t darkest = UINT8_MAX;
    uint8_t brightest = 0;
    for (int y = 0; y < plane.height && brightest <= darkest + BLANK_RANGE; y++) {
        const uint8_t *row = fm_plane_row(plane, y);
        for (int x = 0; x < plane.width; x++) {
            darkest = FM_MIN(darkest, row[x]);
            brightest = FM_MAX(brightest, row[x]);
        }
    }
    return brightest <= darkest + BLANK_RANGE;
}

/*
 * A covered lens gives noise. That averages out over the cells of a coarse grid, whose means then
 * explain next to none of the variance. In a face they explain a fifth or more, however dark it is.
 */
static bool is_noise(fm_plane plane)
{
    const int width = plane.width / NOISE_GRID, height = plane.height / NOISE_GRID;
    const double cell = width * height, count = NOISE_GRID * NOISE_GRID * cell;
    if (cell < SMALLEST_NOISE_CELL)
        return false;
    double total = 0, squares = 0, squared_means = 0;
    for (int index = 0; index < NOISE_GRID * NOISE_GRID; index++) {
        uint32_t sum = 0, sum_of_squares = 0;
        for (int y = 0; y < height; y++) {
            const uint8_t *row =
                fm_plane_row(plane, index / NOISE_GRID * height + y) + index % NOISE_GRID * width;
            for (int x = 0; x < width; x++) {
                sum += row[x];
                sum_of_squares += (uint32_t)(row[x] * row[x]);
            }
        }
        total += sum;
        squares += sum_of_squares;
        squared_means += (double)sum * sum / cell;
    }
    const double offset = total * total / count;
    return squared_means - offset < LEAST_EXPLAINED_SHARE * (squares - offset);
}

static fm_status_t check_not_blank(const fm_rgb *drawn)
{
    for (int c = 0; c < fm_rgb_plane_count(drawn); c++)
        if (!is_flat(drawn->channels[c]) && !is_noise(drawn->channels[c]))
            return FM_OK;
    return FM_FAIL(FM_ERROR_NO_FACE, "no face: the picture is blank");
}

static fm_status_t draw_whole(const fm_rgb *picture, const fm_shape *shape, fm_face *face)
{
    const fm_plane first = picture->channels[0];
    const fm_box whole = {0, 0, (float)first.width, (float)first.height};
    place_whole(first, shape, face);
    for (int c = 0; c < fm_rgb_plane_count(picture); c++)
        FM_TRY(fm_resize(picture->channels[c], whole, face->colour.channels[c]));
    return check_not_blank(&face->colour);
}

/* A black border would make a blank picture seem to have contrast, so it comes after that check. */
static fm_status_t draw_aligned(const fm_crop *crop, const fm_colours *picture,
                                const fm_shape *shape, fm_face *face)
{
    fm_affine to_picture = crop->key_points ? place_by_key_points(shape, crop->key_points, face)
                                            : place_by_pose(shape, crop->window, face);
    if (crop->black_border)
        to_picture = fm_as_opencv_warps(to_picture);
    FM_TRY(fm_colours_warp(picture, crop->black_border ? fm_warp_sharply : fm_warp, to_picture,
                           &face->colour));
    FM_TRY(check_not_blank(&face->colour));
    if (crop->black_border)
        fm_blacken_border(picture->planes.channels[0], to_picture, &face->colour);
    return FM_OK;
}

fm_status_t fm_crop_draw(const fm_crop *crop, const fm_image_t *image, const fm_shape *shape,
                         bool fills_frame, fm_arena *arena, fm_face *face)
{
    fm_colours picture = {fm_rgb_of_grey(image->plane)};
    if (crop->in_colour)
        FM_TRY(fm_image_colours(image, fills_frame ? FM_FROM_RGB : crop->source, &picture));
    *face = fm_face_on(fm_rgb_new(arena, crop->size.width, crop->size.height,
                                  fm_rgb_plane_count(&picture.planes)));
    if (arena->failed)
        return FM_ERROR_MEMORY;
    return fills_frame ? draw_whole(&picture.planes, shape, face)
                       : draw_aligned(crop, &picture, shape, face);
}
