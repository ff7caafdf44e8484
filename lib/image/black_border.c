#include "image/black_border.h"

#include <math.h>

/*
 * To take an index for a position is to measure from a pixel's top left corner. Where the map turns
 * the source, that is another corner there, so a turned picture gives the same crop.
 */
static float shift(float per_x, float per_y)
{
    const float to_corner = (fabsf(per_x) >= fabsf(per_y) ? per_x : per_y) < 0 ? -0.5F : 0.5F;
    return to_corner - (per_x + per_y) / 2;
}

fm_affine fm_as_opencv_warps(fm_affine to_source)
{
    to_source.x0 += shift(to_source.xx, to_source.xy);
    to_source.y0 += shift(to_source.yx, to_source.yy);
    return to_source;
}

/* Along one axis, the share of a bilinear sample that comes from within the source. */
static float share_within(float position, int size)
{
    const float depth = FM_MIN(position, (float)size - position) + 0.5F;
    return depth > 0 ? FM_MIN(depth, 1) : 0;
}

void fm_blacken_border(fm_plane source, fm_affine to_source, const fm_rgb *target)
{
    const fm_affine map = to_source;
    for (int y = 0; y < target->channels->height; y++) {
        for (int x = 0; x < target->channels->width; x++) {
            const float u = (float)x + 0.5F, v = (float)y + 0.5F;
            const float share = share_within(map.xx * u + map.xy * v + map.x0, source.width) *
                                share_within(map.yx * u + map.yy * v + map.y0, source.height);
            for (int c = 0; share < 1 && c < fm_rgb_plane_count(target); c++) {
                uint8_t *pixel = fm_plane_row(target->channels[c], y) + x;
                *pixel = (uint8_t)(share * (float)*pixel + 0.5F);
            }
        }
    }
}
