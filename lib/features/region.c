#include "features/region.h"

#include "features/words.h"

#include <float.h>
#include <string.h>

enum {
    NINE_POINTS = 9,       /* the first landmarks are the ISA paper's */
    LARGEST_PART = 1 << 14 /* pixels on a side; keeps a narrow window's parts within an int */
};

/* How much larger or smaller than in the mean face a part may be. */
static const float MOST_GROWTH = 2;

/* A part is centred `drop` below the middle of two landmarks. Lengths are the reference frame's. */
static const struct {
    fm_landmark from, to;
    float drop, width, height;
} PARTS[] = {
    [FM_REGION_RIGHT_EYE] = {FM_RIGHT_EYE_OUTER, FM_RIGHT_EYE_INNER, -4, 40, 36},
    [FM_REGION_LEFT_EYE] = {FM_LEFT_EYE_INNER, FM_LEFT_EYE_OUTER, -4, 40, 36},
    [FM_REGION_NOSE] = {FM_NOSE_RIGHT, FM_NOSE_LEFT, -11, 40, 40},
    [FM_REGION_MOUTH] = {FM_MOUTH_RIGHT, FM_MOUTH_LEFT, 2, 60, 34},
};

static bool is_part(const fm_region *region)
{
    return region->kind < FM_REGION_FACE;
}

static fm_status_t read_rect(fm_parameters *source, fm_box *rect)
{
    const float edge = 1.001F; /* forgives fractions that were rounded up */
    FM_TRY(fm_parameter_box(source, FM_KEY_RECT, FLT_EPSILON, rect));
    if (rect->x + rect->width > edge || rect->y + rect->height > edge)
        return FM_FAIL(
            FM_ERROR_ARGUMENT,
            "option 'rect' is '%g,%g,%g,%g', which leaves the picture; keep x + width and "
            "y + height within 1",
            rect->x, rect->y, rect->width, rect->height);
    return FM_OK;
}

static bool stands_for(fm_word word, fm_landmark landmark)
{
    return fm_word_among(word, fm_landmark_table[landmark].name) == 0 ||
           fm_word_among(word, "all") == 0 ||
           (fm_word_among(word, "nine") == 0 && (int)landmark < NINE_POINTS);
}

/* A landmark that is named again keeps its position in the list. */
static void choose_point(fm_region *region, fm_landmark landmark, bool wanted)
{
    int at = 0;
    while (at < region->grid.height && region->points[at] != landmark)
        at++;
    if (wanted && at == region->grid.height) {
        region->points[region->grid.height++] = landmark;
    } else if (!wanted && at < region->grid.height) {
        region->grid.height--;
        memmove(&region->points[at], &region->points[at + 1],
                (region->grid.height - at) * sizeof *region->points);
    }
}

static fm_status_t read_points(const char *list, fm_region *region)
{
    region->grid = (fm_size){1, 0};
    while (list) {
        fm_word word = fm_next_word(&list);
        const bool removed = word.length > 0 && *word.text == '-';
        word = (fm_word){word.text + removed, word.length - removed};
        bool known = false;
        for (fm_landmark landmark = 0; landmark < FM_LANDMARK_COUNT; landmark++) {
            if (stands_for(word, landmark)) {
                choose_point(region, landmark, !removed);
                known = true;
            }
        }
        if (!known)
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "option 'points' names '%.*s'; give nine, all, or landmarks such as "
                           "nose_tip and left_eye_outer",
                           fm_word_shown(word), word.text);
    }
    if (region->grid.height == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option 'points' leaves no landmark; name at least one");
    return FM_OK;
}

fm_status_t fm_region_read(fm_parameters *source, fm_region_kind kind, fm_crop crop, bool has_cells,
                           fm_region *region)
{
    *region = (fm_region){
        .kind = kind, .crop = crop, .grid = {1, 1}, .cells = {1, 1}, .rect = {0, 0, 1, 1}};
    if (has_cells || kind == FM_REGION_POINTS)
        region->cells = fm_parameter_size(source, kind == FM_REGION_BLOCKS ? FM_KEY_BLOCKS_CELLS
                                                                           : FM_KEY_CELLS);
    switch (kind) {
    case FM_REGION_RECT:
        return read_rect(source, &region->rect);
    case FM_REGION_BLOCKS:
        region->grid = fm_parameter_size(source, FM_KEY_BLOCKS);
        return read_rect(source, &region->rect);
    case FM_REGION_POINTS:
        region->point_cell = (int)fm_parameter_count(source, FM_KEY_POINTS_CELL);
        return read_points(fm_parameter_text(source, FM_KEY_POINTS), region);
    default:
        return FM_OK;
    }
}

static int whole_pixels(double length)
{
    return fm_nearest(FM_CLAMP(length, 1, LARGEST_PART));
}

/* The whole working picture at a scale. */
static fm_size level_size(const fm_region *region, double scale)
{
    return (fm_size){whole_pixels(region->crop.size.width * scale),
                     whole_pixels(region->crop.size.height * scale)};
}

/* The working picture's pixels in one of the reference frame. */
static fm_point zoom_of(fm_crop crop)
{
    return (fm_point){crop.size.width / crop.window.width, crop.size.height / crop.window.height};
}

/* n blocks that overlap by half are each 2 / (n + 1) of the whole. */
static int block_side(double whole, int blocks)
{
    return whole_pixels(2 * whole / (blocks + 1));
}

static int block_start(double start, double whole, int blocks, int block)
{
    const double slack = fmax(whole - block_side(whole, blocks), 0);
    return fm_nearest(start + slack * block / FM_MAX(blocks - 1, 1));
}

/* The rectangle in a level's coordinates. */
static fm_box scaled_rect(const fm_region *region, double scale)
{
    const fm_size level = level_size(region, scale);
    const fm_box rect = region->rect;
    return (fm_box){rect.x * level.width, rect.y * level.height, rect.width * level.width,
                    rect.height * level.height};
}

fm_patch_shape fm_region_shape(const fm_region *region, double scale)
{
    const fm_size cells = region->cells;
    if (region->kind == FM_REGION_POINTS)
        return (fm_patch_shape){
            {cells.width * region->point_cell, cells.height * region->point_cell}, cells};
    if (is_part(region)) {
        const fm_point zoom = zoom_of(region->crop);
        return (fm_patch_shape){{whole_pixels(PARTS[region->kind].width * zoom.x * scale),
                                 whole_pixels(PARTS[region->kind].height * zoom.y * scale)},
                                cells};
    }
    const fm_box rect = scaled_rect(region, scale);
    return (fm_patch_shape){
        {block_side(rect.width, region->grid.width), block_side(rect.height, region->grid.height)},
        cells};
}

fm_size fm_region_extent(const fm_region *region, double scale)
{
    const fm_size patch = fm_region_shape(region, scale).size, level = level_size(region, scale);
    if (region->kind == FM_REGION_POINTS)
        return (fm_size){level.width + patch.width, level.height + patch.height};
    return is_part(region) ? patch : level;
}

fm_component fm_region_component(const fm_region *region, size_t place)
{
    if (is_part(region))
        return (fm_component)region->kind;
    if (region->kind == FM_REGION_POINTS)
        return fm_landmark_table[region->points[place]].component;
    const fm_crop crop = region->crop;
    fm_point mean[FM_LANDMARK_COUNT];
    fm_mean_landmarks(crop.window, crop.size.width, crop.size.height, mean);
    const fm_point corner = fm_region_corner(region, 1, mean, place);
    const fm_size size = fm_region_shape(region, 1).size;
    size_t nearest = 0;
    float least = INFINITY;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        const float distance = hypotf(corner.x + (float)size.width / 2 - mean[i].x,
                                      corner.y + (float)size.height / 2 - mean[i].y);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return fm_landmark_table[nearest].component;
}

bool fm_regions_share_levels(const fm_region *a, const fm_region *b)
{
    return a->kind == b->kind || (!is_part(a) && !is_part(b));
}

/* The distance between the outer corners of the eyes, over that in the mean face. */
static float growth_of(const fm_point *landmarks, fm_point zoom)
{
    const fm_point right = landmarks[FM_RIGHT_EYE_OUTER], left = landmarks[FM_LEFT_EYE_OUTER];
    const float usual =
        fm_landmark_table[FM_LEFT_EYE_OUTER].mean.x - fm_landmark_table[FM_RIGHT_EYE_OUTER].mean.x;
    const float growth = hypotf((left.x - right.x) / zoom.x, (left.y - right.y) / zoom.y) / usual;
    return FM_CLAMP(growth, 1 / MOST_GROWTH, MOST_GROWTH);
}

/* A part has a level of its own, which its one patch fills. */
static fm_level_frame part_frame(const fm_region *region, double scale, const fm_point *landmarks)
{
    const fm_point zoom = zoom_of(region->crop);
    const float growth = growth_of(landmarks, zoom);
    const fm_point from = landmarks[PARTS[region->kind].from],
                   to = landmarks[PARTS[region->kind].to];
    const float width = PARTS[region->kind].width * growth * zoom.x;
    const float height = PARTS[region->kind].height * growth * zoom.y;
    const float drop = PARTS[region->kind].drop * growth * zoom.y;
    const fm_size size = fm_region_shape(region, scale).size;
    return (fm_level_frame){{(from.x + to.x - width) / 2, (from.y + to.y - height) / 2 + drop},
                            {width / size.width, height / size.height}};
}

fm_level_frame fm_region_frame(const fm_region *region, double scale, const fm_point *landmarks)
{
    if (is_part(region))
        return part_frame(region, scale, landmarks);
    const fm_size working = region->crop.size, level = level_size(region, scale);
    return (fm_level_frame){
        {0, 0}, {(float)working.width / level.width, (float)working.height / level.height}};
}

fm_point fm_region_corner(const fm_region *region, double scale, const fm_point *landmarks,
                          size_t place)
{
    if (is_part(region))
        return (fm_point){0, 0};
    if (region->kind == FM_REGION_POINTS) {
        const fm_point centre = landmarks[region->points[place]];
        const fm_point pixel = fm_region_frame(region, scale, landmarks).pixel;
        const fm_size size = fm_region_shape(region, scale).size;
        return (fm_point){centre.x / pixel.x - (float)size.width / 2,
                          centre.y / pixel.y - (float)size.height / 2};
    }
    const fm_box rect = scaled_rect(region, scale);
    const fm_size grid = region->grid;
    return (fm_point){block_start(rect.x, rect.width, grid.width, (int)place % grid.width),
                      block_start(rect.y, rect.height, grid.height, (int)place / grid.width)};
}
