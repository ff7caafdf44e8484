#include "face/finder.h"

#include <math.h>
#include <stdlib.h>

/*
 * Unless the caller says otherwise, faces are sought from this size, or in a large picture from
 * this part of its mean side, which bounds the time. In a tiny picture the face may fill it.
 */
#define USUAL_SMALLEST 40.0F
#define SMALLEST_PART_OF_PICTURE (1 / 40.0F)
#define FILLING_PART_OF_PICTURE 0.7F

/* Below this a window would be drawn larger than the face, at a great cost and for nothing. */
#define LEAST_SMALLEST 20.0F

static float usual_smallest(fm_plane picture)
{
    const float mean_side = sqrtf((float)picture.width * (float)picture.height);
    return fminf(fmaxf(USUAL_SMALLEST, SMALLEST_PART_OF_PICTURE * mean_side),
                 FILLING_PART_OF_PICTURE * mean_side);
}

static fm_status_t list_faces(const fm_detections *found, fm_faces_t **faces)
{
    *faces = fm_alloc(1, sizeof **faces + found->count * sizeof *found->items);
    if (!*faces)
        return FM_ERROR_MEMORY;
    (*faces)->count = found->count;
    for (size_t i = 0; i < found->count; i++)
        (*faces)->faces[i] = found->items[i];
    return FM_OK;
}

fm_status_t fm_finder_search(const fm_finder *finder, fm_plane picture, float smallest,
                             float threshold, fm_faces_t **faces)
{
    *faces = NULL;
    fm_pyramid pyramid;
    FM_TRY(fm_pyramid_build(&picture, &pyramid));
    fm_detections found = {0};
    fm_status_t status =
        fm_propose_faces(&finder->cascade, &pyramid, fmaxf(smallest, LEAST_SMALLEST), &found);
    if (status == FM_OK)
        status = fm_confirm_faces(&finder->regressor, &pyramid, threshold, &found);
    if (status == FM_OK)
        status = list_faces(&found, faces);
    free(found.items);
    fm_pyramid_release(&pyramid);
    return status;
}

fm_status_t fm_finder_detect(const fm_finder *finder, fm_plane picture, const fm_options_t *options,
                             fm_faces_t **faces)
{
    const size_t smallest = fm_option_count(options, FM_KEY_DETECT_MIN_SIZE, FM_WHOLE_MODEL);
    const double threshold = fm_option_number(options, FM_KEY_DETECT_THRESHOLD, FM_WHOLE_MODEL);
    return fm_finder_search(finder, picture, smallest ? (float)smallest : usual_smallest(picture),
                            (float)threshold, faces);
}

fm_status_t fm_finder_refine(const fm_finder *finder, fm_plane picture, fm_shape *shape)
{
    fm_pyramid pyramid;
    FM_TRY(fm_pyramid_build(&picture, &pyramid));
    fm_canvas *canvas = fm_alloc(1, sizeof *canvas);
    const fm_status_t status = canvas ? FM_OK : FM_ERROR_MEMORY;
    if (canvas) {
        fm_shape fitted = *shape;
        fm_regressor_fit(&finder->regressor, &pyramid, canvas, &fitted);
        if (fm_shape_stayed(&fitted, fm_pose_box(fm_pose_of_shape(shape))))
            *shape = fitted;
    }
    free(canvas);
    fm_pyramid_release(&pyramid);
    return status;
}
