/*
 * The finder "yunet". The picture is shrunk until the smallest face that is wanted has
 * SEEN_SMALLEST, and scanned again at each quarter of that size. The points of a face that was seen
 * small, large or tilted are rough, so that face gets a close look.
 *
 * Revision 2 takes a large picture the other way round, from coarse to fine, and stops as soon as
 * it has the largest face. It also shrinks it further, to GLIMPSED_SMALLEST. The network is unsure
 * of faces so small, so a doubtful one counts if its close look confirms it. It turns a picture in
 * eighths, and not in sixths, so that one on its side is seen upright.
 */
#include "face/finder.h"
#include "face/yunet/look.h"

#include <math.h>
#include <stdlib.h>

/* Longer sides, as the network is shown them. A small picture costs little, and is never shrunk. */
static const float SMALL_PICTURE = 256, LARGE_PICTURE = 512;

/* The small ones stay in the CPU's cache. */
static const fm_tiling LARGE_TILES = {1024, 128}, SMALL_TILES = {672, 96};

static const float GLIMPSED_SMALLEST = 12, SEEN_SMALLEST = 20;
static const float SMALLEST_CLEAR_SIDE = 56, LARGEST_CLEAR_SIDE = 200;
static const float MOST_CLEAR_TILT = 0.2F, SIDEWAYS = 0.6F; /* in radians */
static const float MOST_GROWTH = 1.4F;                      /* of a box, under a close look */
static const float MOST_DOUBT = 6; /* how far below the threshold a glimpsed face may score */
static const float LEAST_SHARE_OF_SMALLEST = 0.8F;

static float longer_side(const fm_yunet *job)
{
    const fm_plane picture = job->picture.planes.channels[0];
    return (float)FM_MAX(picture.width, picture.height);
}

static float shorter_side(const fm_yunet *job)
{
    const fm_plane picture = job->picture.planes.channels[0];
    return (float)FM_MIN(picture.width, picture.height);
}

/* The scale at which the smallest face has the side `seen`. */
static float finest_scale(const fm_yunet *job, fm_face_search search, float seen)
{
    return fminf(fmaxf(seen / search.smallest, SMALL_PICTURE / longer_side(job)), 1);
}

/*
 * Fine lines over a face, as on an identity card, hide it from the network. They vanish where the
 * face is barely large enough to be seen, so the picture is halved again and again.
 */
static fm_status_t scan_halves(const fm_yunet *job, float scale, float threshold,
                               fm_detections *found)
{
    while (found->count == 0 && scale / 2 * shorter_side(job) >= 1.5F * SEEN_SMALLEST) {
        scale /= 2;
        FM_TRY(fm_yunet_scan(job, scale, LARGE_TILES, threshold, found));
    }
    return FM_OK;
}

static bool was_seen_clearly(const fm_detection *face, float scale, float threshold)
{
    const fm_similarity pose = fm_pose_of_shape(&face->shape);
    const float side = scale * face->box.width;
    return side >= SMALLEST_CLEAR_SIDE && side <= LARGEST_CLEAR_SIDE &&
           fabsf(atan2f(pose.b, pose.a)) <= MOST_CLEAR_TILT && face->score >= threshold;
}

/* Places the points of a face that was seen at this scale. Its score can only rise. */
static fm_status_t settle(const fm_yunet *job, float scale, float threshold, fm_detection *face)
{
    const float score = face->score;
    if (!was_seen_clearly(face, scale, threshold))
        FM_TRY(fm_yunet_look_closely(job, MOST_GROWTH, face));
    face->score = fmaxf(face->score, score);
    return FM_OK;
}

/* If only the largest face is wanted, one that a close look could not make the largest is skipped.
 */
static float least_side(fm_face_search search, const fm_detections *found)
{
    const float least = LEAST_SHARE_OF_SMALLEST * search.smallest;
    return search.largest_only && found->count > 0
               ? fmaxf(least, found->items->box.width / (MOST_GROWTH * MOST_GROWTH))
               : least;
}

/* Turns what the scans gave into faces. */
static fm_status_t settle_all(const fm_yunet *job, fm_face_search search, float scale,
                              fm_detections *found)
{
    if (found->count == 0 && search.tries_harder)
        FM_TRY(scan_halves(job, scale, search.threshold, found));
    fm_drop_duplicates(found, 0);
    const float least = least_side(search, found);
    while (found->count > 0 && found->items[found->count - 1].box.width < least)
        found->count--;
    for (size_t i = 0; i < found->count; i++)
        FM_TRY(settle(job, scale, -INFINITY, &found->items[i]));
    fm_sort_largest_first(found, 0);
    return FM_OK;
}

static fm_status_t search_fine_first(const fm_yunet *job, fm_face_search search,
                                     fm_detections *found)
{
    const float finest = finest_scale(job, search, SEEN_SMALLEST);
    float scale = 4 * finest;
    do {
        scale /= 4;
        FM_TRY(fm_yunet_scan(job, scale, LARGE_TILES, search.threshold, found));
    } while (scale * shorter_side(job) > SMALL_PICTURE && search.beyond == 0);
    return settle_all(job, search, finest, found);
}

/* Adds the faces that are new at this scale. The list stays in order, largest face first. */
static fm_status_t add_glimpsed(const fm_yunet *job, fm_face_search search, float scale,
                                fm_detections *found)
{
    fm_detections glimpsed = {0};
    fm_status_t status =
        fm_yunet_scan(job, scale, SMALL_TILES, search.threshold - MOST_DOUBT, &glimpsed);
    fm_drop_duplicates(&glimpsed, 0);
    for (size_t i = 0; status == FM_OK && i < glimpsed.count; i++) {
        fm_detection *face = &glimpsed.items[i];
        if (face->box.width < least_side(search, found) ||
            fm_is_duplicate(found->items, found->count, face->box))
            continue;
        status = settle(job, scale, search.threshold, face);
        /* A face that the looks have turned this far may not be upright yet. */
        if (status == FM_OK && fabsf(fm_shape_roll(&face->shape)) > SIDEWAYS)
            status = settle(job, scale, search.threshold, face);
        if (status == FM_OK && face->score >= search.threshold &&
            !fm_is_duplicate(found->items, found->count, face->box)) {
            status = fm_detections_add(found, *face);
            fm_sort_largest_first(found, 0);
        }
    }
    free(glimpsed.items);
    return status;
}

static fm_status_t search_coarse_first(const fm_yunet *job, fm_face_search search,
                                       fm_detections *found)
{
    const float finest = finest_scale(job, search, GLIMPSED_SMALLEST);
    float scale = SMALL_PICTURE / longer_side(job);
    while (scale < finest / 2) {
        FM_TRY(add_glimpsed(job, search, scale, found));
        if (search.largest_only && found->count > 0 &&
            scale * found->items->box.width >= SEEN_SMALLEST)
            return FM_OK;
        scale *= search.largest_only ? 2 : 3;
    }
    FM_TRY(add_glimpsed(job, search, finest, found));
    return found->count > 0 ? FM_OK : settle_all(job, search, finest, found);
}

static fm_status_t search_picture_1(const void *state, const fm_image_t *image,
                                    fm_face_search search, fm_detections *found)
{
    fm_yunet job = {(fm_network *)state};
    FM_TRY(fm_image_colours(image, FM_FROM_RGB, &job.picture));
    return search_fine_first(&job, search, found);
}

static fm_status_t search_picture(const void *state, const fm_image_t *image, fm_face_search search,
                                  fm_detections *found)
{
    fm_yunet job = {(fm_network *)state};
    FM_TRY(fm_image_colours(image, FM_FROM_ANY_PLANES, &job.picture));
    const bool is_large =
        finest_scale(&job, search, SEEN_SMALLEST) * longer_side(&job) > LARGE_PICTURE;
    return (is_large ? search_coarse_first : search_fine_first)(&job, search, found);
}

static fm_status_t refine_from(fm_colour_source source, const void *state, const fm_image_t *image,
                               fm_detection *face)
{
    fm_yunet job = {(fm_network *)state};
    FM_TRY(fm_image_colours(image, source, &job.picture));
    face->score = -INFINITY;
    return fm_yunet_look_closely(&job, MOST_GROWTH * MOST_GROWTH, face);
}

static fm_status_t refine_1(const void *state, const fm_image_t *image, fm_detection *face)
{
    return refine_from(FM_FROM_RGB, state, image, face);
}

static fm_status_t refine(const void *state, const fm_image_t *image, fm_detection *face)
{
    return refine_from(FM_FROM_ANY_PLANES, state, image, face);
}

static fm_status_t prepare(const void *state)
{
    return fm_yunet_open((fm_network *)state);
}

/* A new model's network is tried at once, on one black pixel. */
static fm_status_t configure(fm_parameters *source, fm_blob weights, fm_arena *arena,
                             const void **state)
{
    const fm_blob kept = {fm_arena_copy(arena, weights.bytes, weights.size, 1), weights.size};
    fm_network *network = NULL;
    FM_TRY(kept.bytes ? fm_network_new(kept, arena, &network) : FM_ERROR_MEMORY);
    *state = network;
    if (source->stored)
        return FM_OK;
    enum { COSTLY_TILE = 480 };
    fm_network_shape shape;
    FM_TRY(prepare(network));
    FM_TRY(fm_network_open(network, &shape));
    if (shape.size.width >= COSTLY_TILE)
        fm_warn("this YuNet file takes only %d x %d pixels, so every look at a face costs a whole "
                "tile, and a photo takes several times as long. Use yunet_n_dynamic.onnx of "
                "ShiqiYu/libfacedetection.train, as 'facemetric fetch' does",
                shape.size.width, shape.size.height);
    const fm_yunet black = {network, {fm_rgb_of_grey((fm_plane){(uint8_t[]){0}, 1, 1, 1})}};
    return fm_yunet_look_closely(&black, 1, &(fm_detection){{0, 0, 1, 1}});
}

const fm_finder_type fm_yunet_finder_type_1 = {{"yunet", 1},     5,        6,      6, configure,
                                               search_picture_1, refine_1, prepare};
const fm_finder_type fm_yunet_finder_type = {
    {"yunet", 2}, 5, 6, 8, configure, search_picture, refine, prepare, .is_coarse_first = true};
