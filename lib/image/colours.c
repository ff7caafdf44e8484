/* A warp is linear, so it can come before the conversion to RGB, which then has few pixels to do.
 */
#include "image/colours.h"

#include "kernels/loops.h"

/*
 * The same map, into a plane that shows the picture in another number of pixels. Along an odd side,
 * halved chroma reaches one pixel beyond the picture, which is too little to matter.
 */
static fm_affine into_plane(fm_affine map, fm_plane picture, fm_plane plane)
{
    const float across = (float)plane.width / (float)picture.width;
    const float down = (float)plane.height / (float)picture.height;
    return (fm_affine){across * map.xx, across * map.xy, across * map.x0,
                       down * map.yx,   down * map.yy,   down * map.y0};
}

fm_status_t fm_colours_warp(const fm_colours *source, fm_warp_fn *warp, fm_affine to_source,
                            const fm_rgb *target)
{
    const fm_plane *from = source->planes.channels, *to = target->channels;
    for (int c = 0; c < fm_rgb_plane_count(target); c++)
        FM_TRY(warp(from[c], into_plane(to_source, from[0], from[c]), to[c]));
    for (int y = 0; source->is_ycbcr && y < to->height; y++)
        fm_loops()->ycbcr_to_rgb(fm_plane_row(to[0], y), fm_plane_row(to[1], y),
                                 fm_plane_row(to[2], y), to->width);
    return FM_OK;
}
