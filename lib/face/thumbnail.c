/* A face's aligned crop, for people to look at. */
#include "face/faces.h"

#include <math.h>

enum { LARGEST_SIDE = 4096 };

static const float SHOWN_BOXES = 1.6F;

static fm_status_t draw(const fm_image_t *image, fm_affine to_picture, int side, fm_arena *scratch,
                        uint8_t *pixels)
{
    fm_colours picture;
    FM_TRY(fm_image_colours(image, FM_FROM_ANY_PLANES, &picture));
    const fm_rgb drawn = fm_rgb_new(scratch, side, side, fm_rgb_plane_count(&picture.planes));
    FM_TRY(scratch->failed ? FM_ERROR_MEMORY
                           : fm_colours_warp(&picture, fm_warp, to_picture, &drawn));
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < side * side; i++)
            pixels[3 * i + c] = drawn.channels[c].pixels[i];
    return FM_OK;
}

fm_status_t fm_faces_crop(const fm_faces_t *faces, size_t index, const fm_image_t *image,
                          size_t side, uint8_t *pixels, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(faces);
    FM_REQUIRE(image);
    FM_REQUIRE(pixels);
    FM_TRY(fm_faces_check_index(faces, index));
    FM_TRY(fm_faces_check_picture(faces, image));
    if (side == 0 || side > LARGEST_SIDE)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a crop's side is from 1 to %d pixels, not %zu",
                       LARGEST_SIDE, side);
    FM_TRY(fm_check_capacity(capacity, 3 * side * side));

    const fm_detection face = fm_faces_rescaled(faces, index, fm_plane_size(image->plane));
    const fm_similarity pose = fm_pose_of_shape(&face.shape);
    const fm_similarity to_picture = fm_similarity_between(
        (fm_point){(float)side / 2, (float)side / 2},
        (fm_point){face.box.x + face.box.width / 2, face.box.y + face.box.height / 2},
        SHOWN_BOXES * face.box.width / (float)side, atan2f(pose.b, pose.a));
    fm_arena scratch = {0};
    const fm_status_t status =
        draw(image, fm_similarity_as_affine(to_picture), (int)side, &scratch, pixels);
    fm_arena_free(&scratch);
    return status;
}
