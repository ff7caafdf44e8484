/*
 * For each cell of three grids, with strides of 8, 16 and 32 pixels, the network gives two
 * confidences, a box, and the five key points:
 *
 *     p = sqrt(cls obj)     centre = (cell + offset) stride     side = exp(value) stride
 *     score = SCORE_GAIN (logit(p) - logit(USUAL_CONFIDENCE))
 */
#include "face/yunet/look.h"

#include <math.h>
#include <stdlib.h>

enum {
    GRIDS = 3,
    FINEST_STRIDE = 8,
    COARSEST_STRIDE = 32,
    MARGIN = 16, /* around the picture, for faces that fill it */
    MOST_LOOKS = 4,
    CLOSE_VIEW = 160 /* the side of a second look, which shows the reference frame's 200 */
};

enum { CLS, OBJ, BBOX, KPS, OUTPUTS_PER_GRID };

static const char *const OUTPUTS[GRIDS * OUTPUTS_PER_GRID] = {
    "cls_8",   "obj_8",  "bbox_8", "kps_8",  "cls_16",  "obj_16",
    "bbox_16", "kps_16", "cls_32", "obj_32", "bbox_32", "kps_32"};
static const size_t VALUES_PER_CELL[OUTPUTS_PER_GRID] = {1, 1, 4, 2 * FM_KEY_POINT_COUNT};

static const float USUAL_CONFIDENCE = 0.7F, SCORE_GAIN = 4;
static const float LEAST_TURN = 0.1F;         /* in radians, for which a face is looked at again */
static const float CLOSE_VIEW_STEP = 1.25F;   /* in pixels of the reference frame */
static const float CLOSE_VIEW_THRESHOLD = -6; /* The face is known to be there. */
static const float BOX_SIDE = 0.92F;          /* of ours, over the mean side of the network's */

/* What the network is shown: `size` pixels, which `to_picture` lays on the picture. */
typedef struct {
    fm_size size;
    fm_similarity to_picture;
    fm_box trusted; /* A face that reaches beyond this part of it is cut off by a tile's edge. */
} view;

/* Far beyond any view, but near enough that a float still tells whole pixels. */
static const fm_box EVERYWHERE = {-1e6F, -1e6F, 2e6F, 2e6F};

static float logit(float p)
{
    return logf(p / (1 - p));
}

static float score_of(float cls, float obj)
{
    const float p = sqrtf(FM_CLAMP(cls, 0, 1) * FM_CLAMP(obj, 0, 1));
    return SCORE_GAIN * (logit(fminf(p, 0.9999F)) - logit(USUAL_CONFIDENCE));
}

static bool lies_within(fm_box outer, fm_point centre, float side)
{
    return centre.x - side / 2 >= outer.x && centre.x + side / 2 <= outer.x + outer.width &&
           centre.y - side / 2 >= outer.y && centre.y + side / 2 <= outer.y + outer.height;
}

/* False for a face that is cut off, or whose numbers are not finite. */
static bool decode_face(const view *seen, fm_point cell, float stride, const float *box,
                        const float *offsets, fm_detection *face)
{
    const fm_point middle = {(cell.x + box[0]) * stride, (cell.y + box[1]) * stride};
    const float seen_side = BOX_SIDE * expf((box[2] + box[3]) / 2) * stride;
    fm_point points[FM_KEY_POINT_COUNT];
    for (size_t k = 0; k < FM_KEY_POINT_COUNT; k++)
        points[k] = fm_similarity_apply(
            seen->to_picture,
            (fm_point){(cell.x + offsets[2 * k]) * stride, (cell.y + offsets[2 * k + 1]) * stride});
    face->shape = fm_shape_through(points);
    const fm_point centre = fm_similarity_apply(seen->to_picture, middle);
    const float side = seen_side * fm_similarity_scale(seen->to_picture);
    face->box = (fm_box){centre.x - side / 2, centre.y - side / 2, side, side};
    return lies_within(seen->trusted, middle, seen_side) &&
           isnormal(fm_similarity_scale(fm_pose_of_shape(&face->shape)));
}

static fm_status_t decode_grid(const view *seen, fm_size padded, int stride,
                               const fm_tensor *outputs, float threshold, fm_detections *found)
{
    const size_t columns = (size_t)(padded.width / stride);
    const size_t cells = columns * (size_t)(padded.height / stride);
    for (size_t i = 0; i < OUTPUTS_PER_GRID; i++)
        if (outputs[i].count != cells * VALUES_PER_CELL[i])
            return FM_FAIL(FM_ERROR_FORMAT, "the finder's outputs have the wrong shapes");
    const float least_product =
        powf(1 / (1 + expf(-threshold / SCORE_GAIN - logit(USUAL_CONFIDENCE))), 2);
    for (size_t cell = 0; cell < cells; cell++) {
        const float cls = outputs[CLS].values[cell], obj = outputs[OBJ].values[cell];
        if (!(cls * obj >= least_product))
            continue;
        const size_t row = cell / columns;
        fm_detection face = {.score = score_of(cls, obj)};
        if (decode_face(seen, (fm_point){(float)(cell % columns), (float)row}, (float)stride,
                        outputs[BBOX].values + cell * VALUES_PER_CELL[BBOX],
                        outputs[KPS].values + cell * VALUES_PER_CELL[KPS], &face))
            FM_TRY(fm_detections_add(found, face));
    }
    return FM_OK;
}

static int padded_side(int side, int fixed)
{
    return fixed ? fixed : (side + COARSEST_STRIDE - 1) / COARSEST_STRIDE * COARSEST_STRIDE;
}

static fm_status_t look_in(const fm_yunet *job, const view *seen, float threshold,
                           fm_arena *scratch, fm_detections *found)
{
    fm_network_shape shape;
    FM_TRY(fm_network_open(job->network, &shape));
    const fm_rgb drawn = fm_rgb_new(scratch, seen->size.width, seen->size.height,
                                    fm_rgb_plane_count(&job->picture.planes));
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(
        fm_colours_warp(&job->picture, fm_warp, fm_similarity_as_affine(seen->to_picture), &drawn));
    const fm_network_picture input = {{drawn.channels[2], drawn.channels[1], drawn.channels[0]},
                                      .scales = {1, 1, 1},
                                      .size = {padded_side(seen->size.width, shape.size.width),
                                               padded_side(seen->size.height, shape.size.height)}};
    fm_tensor outputs[FM_COUNT_OF(OUTPUTS)];
    FM_TRY(fm_network_run(job->network, &input, OUTPUTS, FM_COUNT_OF(OUTPUTS), scratch, outputs));
    for (size_t grid = 0; grid < GRIDS; grid++)
        FM_TRY(decode_grid(seen, input.size, FINEST_STRIDE << grid,
                           outputs + grid * OUTPUTS_PER_GRID, threshold, found));
    return FM_OK;
}

/* Appends the faces of a view, with their duplicates. */
static fm_status_t look(const fm_yunet *job, view seen, float threshold, fm_detections *found)
{
    fm_arena scratch = {0};
    const fm_status_t status = look_in(job, &seen, threshold, &scratch, found);
    fm_arena_free(&scratch);
    return status;
}

/* One axis of a tile. */
typedef struct {
    int start, length;
    float trusted_from, trusted_length;
    bool is_last;
} stretch;

static stretch stretch_at(int start, int tile, int whole)
{
    const bool is_last = whole - start <= tile;
    const float from = start == 0 ? EVERYWHERE.x : 0, to = is_last ? -EVERYWHERE.x : (float)tile;
    return (stretch){start, FM_MIN(tile, whole - start), from, to - from, is_last};
}

fm_status_t fm_yunet_scan(const fm_yunet *job, float scale, fm_tiling tiling, float threshold,
                          fm_detections *found)
{
    fm_network_shape shape;
    FM_TRY(fm_network_open(job->network, &shape));
    const fm_size tile = {shape.size.width ? shape.size.width : tiling.side,
                          shape.size.height ? shape.size.height : tiling.side};
    const int width = (int)ceilf(scale * (float)job->picture.planes.channels->width) + 2 * MARGIN;
    const int height = (int)ceilf(scale * (float)job->picture.planes.channels->height) + 2 * MARGIN;
    stretch down = {0};
    for (int y = 0; !down.is_last; y += tile.height - tiling.overlap) {
        down = stretch_at(y, tile.height, height);
        stretch across = {0};
        for (int x = 0; !across.is_last; x += tile.width - tiling.overlap) {
            across = stretch_at(x, tile.width, width);
            const view seen = {
                {across.length, down.length},
                {1 / scale, 0, {(float)(x - MARGIN) / scale, (float)(y - MARGIN) / scale}},
                {across.trusted_from, down.trusted_from, across.trusted_length,
                 down.trusted_length}};
            FM_TRY(look(job, seen, threshold, found));
        }
    }
    return FM_OK;
}

/* Replaces the face by what a second look shows, if that sees it again. */
static fm_status_t look_once(const fm_yunet *job, float most_growth, fm_detection *face)
{
    const fm_similarity pose = fm_pose_of_shape(&face->shape);
    const fm_box box = face->box;
    const view seen = {
        {CLOSE_VIEW, CLOSE_VIEW},
        fm_similarity_between((fm_point){CLOSE_VIEW / 2.0F, CLOSE_VIEW / 2.0F},
                              (fm_point){box.x + box.width / 2, box.y + box.height / 2},
                              CLOSE_VIEW_STEP * box.width / FM_REFERENCE_BOX_SIDE,
                              atan2f(pose.b, pose.a)),
        EVERYWHERE};
    fm_detections found = {0};
    const fm_status_t status = look(job, seen, CLOSE_VIEW_THRESHOLD, &found);
    fm_sort_surest_first(&found, 0);
    for (const fm_detection *next = found.items; next < found.items + found.count; next++) {
        if (fm_is_duplicate(next, 1, box) && next->box.width < most_growth * box.width &&
            next->box.width > box.width / most_growth) {
            *face = *next;
            break;
        }
    }
    free(found.items);
    return status;
}

/* The network sees less of a tilt than there is, so each look may turn the face further. */
fm_status_t fm_yunet_look_closely(const fm_yunet *job, float most_growth, fm_detection *face)
{
    float turn = INFINITY;
    for (int look = 0; look < MOST_LOOKS && turn > LEAST_TURN; look++) {
        const fm_shape before = face->shape;
        FM_TRY(look_once(job, most_growth, face));
        turn = fm_shape_turn(&before, &face->shape);
    }
    return FM_OK;
}

static bool is_tile_side(int side)
{
    return side == 0 || (side >= CLOSE_VIEW && side % COARSEST_STRIDE == 0);
}

fm_status_t fm_yunet_open(fm_network *network)
{
    fm_network_shape shape;
    FM_TRY(fm_network_open(network, &shape));
    if (shape.channels != 3 || shape.output_count != FM_COUNT_OF(OUTPUTS) ||
        !is_tile_side(shape.size.width) || !is_tile_side(shape.size.height))
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the finder is not YuNet of 2023 or later, which takes colour pictures of "
                       "%d pixels or more, and has the 12 outputs cls_8 to kps_32",
                       CLOSE_VIEW);
    return FM_OK;
}
