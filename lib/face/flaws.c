/*
 * The measures look at the middle of the face, levelled and at one size, so that neither the
 * background nor the resolution counts. Sharpness is the root mean square of the differences
 * between neighbouring pixels, over that of pixels four apart. It is 1/4 for a smooth ramp, and
 * does not depend on the contrast. The lesser of the two axes counts, since motion blurs along one.
 */
#include "face/flaws.h"

#include "image/resample.h"

#include <math.h>

enum { SIDE = 48, FAR_STEP = 4, DARK_LEVEL = 60, CLIPPED_LEVEL = 250 };

static const float SHOWN_PART = 0.75F; /* of the side of the face's box */
static const double MOST_DARK_SHARE = 0.95, MOST_CLIPPED_SHARE = 0.25;
static const double LEAST_SHARPNESS = 0.286;
static const float LEAST_WIDTH = 40;
static const double MOST_YAW = 40 * M_PI / 180;

static double share_below(const uint8_t *pixels, int level)
{
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        count += pixels[i] < level;
    return (double)count / (SIDE * SIDE);
}

static double mean_squared_difference(const uint8_t *pixels, int dx, int dy)
{
    int sum = 0;
    for (int y = dy; y < SIDE; y++) {
        for (int x = dx; x < SIDE; x++) {
            const int difference = pixels[y * SIDE + x] - pixels[(y - dy) * SIDE + x - dx];
            sum += difference * difference;
        }
    }
    return (double)sum / ((SIDE - dx) * (SIDE - dy));
}

static bool is_blurred_along(const uint8_t *pixels, int dx, int dy)
{
    return mean_squared_difference(pixels, dx, dy) <
           LEAST_SHARPNESS * LEAST_SHARPNESS *
               mean_squared_difference(pixels, FAR_STEP * dx, FAR_STEP * dy);
}

fm_status_t fm_find_flaws(fm_plane picture, const fm_detection *face, unsigned *flaws)
{
    const fm_similarity pose = fm_pose_of_shape(&face->shape);
    const float side = SHOWN_PART * FM_REFERENCE_BOX_SIDE, step = side / SIDE;
    const fm_point corner = fm_similarity_apply(
        pose, (fm_point){fm_reference_centre.x - side / 2, fm_reference_centre.y - side / 2});
    const fm_affine to_picture = {pose.a * step, -pose.b * step, corner.x,
                                  pose.b * step, pose.a * step,  corner.y};
    uint8_t pixels[SIDE * SIDE];
    FM_TRY(fm_warp(picture, to_picture, (fm_plane){pixels, SIDE, SIDE, SIDE}));

    *flaws = 0;
    if (share_below(pixels, DARK_LEVEL) > MOST_DARK_SHARE)
        *flaws |= FM_FLAW_DARK;
    if (1 - share_below(pixels, CLIPPED_LEVEL) > MOST_CLIPPED_SHARE)
        *flaws |= FM_FLAW_BRIGHT;
    if (face->box.width < LEAST_WIDTH)
        *flaws |= FM_FLAW_SMALL;
    else if (is_blurred_along(pixels, 1, 0) || is_blurred_along(pixels, 0, 1))
        *flaws |= FM_FLAW_BLURRED;
    if (fabsf(fm_shape_yaw(&face->shape)) > MOST_YAW)
        *flaws |= FM_FLAW_TURNED;
    return FM_OK;
}
