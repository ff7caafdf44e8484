#include "image/warp_on_black.h"

#include <math.h>

static const float SAMPLE_SPACING = 1.5F, MOST_SAMPLES = 4; /* along each axis of a pixel */

static float pixel_at(fm_plane plane, int x, int y)
{
    const bool inside = x >= 0 && x < plane.width && y >= 0 && y < plane.height;
    return inside ? (float)fm_plane_row(plane, y)[x] : 0;
}

static float bilinear(fm_plane plane, float x, float y)
{
    if (!(x > -1 && x < (float)plane.width && y > -1 && y < (float)plane.height))
        return 0;
    const int left = (int)(x + 1) - 1, top = (int)(y + 1) - 1;
    const float u = x - (float)left, v = y - (float)top;
    return (1 - v) * ((1 - u) * pixel_at(plane, left, top) + u * pixel_at(plane, left + 1, top)) +
           v * ((1 - u) * pixel_at(plane, left, top + 1) + u * pixel_at(plane, left + 1, top + 1));
}

/*
 * To take an index for a position is to measure from a pixel's top left corner. Where the map turns
 * the source, that is another corner there, so a turned picture gives the same crop.
 */
static float corner(float per_x, float per_y)
{
    return (fabsf(per_x) >= fabsf(per_y) ? per_x : per_y) < 0 ? 1 : 0;
}

void fm_warp_on_black(fm_plane source, fm_affine to_source, fm_plane target)
{
    fm_affine map = to_source;
    map.x0 -= corner(map.xx, map.xy);
    map.y0 -= corner(map.yx, map.yy);
    const int count = (int)fminf(fmaxf(hypotf(map.xx, map.yx) / SAMPLE_SPACING, 1), MOST_SAMPLES);
    const float step = 1 / (float)count, first = (step - 1) / 2;
    for (int y = 0; y < target.height; y++) {
        uint8_t *row = fm_plane_row(target, y);
        for (int x = 0; x < target.width; x++) {
            float sum = 0;
            for (int down = 0; down < count; down++)
                for (int across = 0; across < count; across++) {
                    const float u = (float)x + first + step * (float)across;
                    const float v = (float)y + first + step * (float)down;
                    sum += bilinear(source, map.xx * u + map.xy * v + map.x0,
                                    map.yx * u + map.yy * v + map.y0);
                }
            row[x] = (uint8_t)(sum * step * step + 0.5F);
        }
    }
}
