#include "face/cascade/finder.h"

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

/* Of its shorter side: the windows that are scanned first, and often alone. */
#define LARGE_PART_OF_PICTURE 0.25F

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

static fm_status_t add_faces(const fm_finder *finder, const fm_pyramid *pyramid,
                             fm_side_range sides, float threshold, size_t settled,
                             fm_detections *found)
{
    FM_TRY(fm_propose_faces(&finder->cascade, pyramid, sides, found));
    return fm_confirm_faces(&finder->regressor, pyramid, threshold, settled, found);
}

/* The large windows are few, and go first. A face well within their range is settled by them. */
static fm_status_t find_faces(const fm_finder *finder, const fm_pyramid *pyramid,
                              fm_face_search search, fm_detections *found)
{
    const fm_plane picture = pyramid->octaves[0];
    const float smallest = fmaxf(search.smallest, LEAST_SMALLEST);
    float large = smallest;
    while (large < LARGE_PART_OF_PICTURE * (float)FM_MIN(picture.width, picture.height))
        large *= FM_SCALE_STEP;
    FM_TRY(
        add_faces(finder, pyramid, (fm_side_range){large, INFINITY}, search.threshold, 0, found));

    size_t settled = 0;
    while (settled < found->count && found->items[settled].box.width >= FM_SCALE_STEP * large)
        settled++;
    if (large == smallest || (search.largest_only && settled > 0))
        return FM_OK;
    return add_faces(finder, pyramid, (fm_side_range){smallest, large}, search.threshold, settled,
                     found);
}

fm_status_t fm_finder_search(const fm_finder *finder, fm_plane picture, fm_face_search search,
                             fm_faces_t **faces)
{
    *faces = NULL;
    fm_pyramid pyramid;
    FM_TRY(fm_pyramid_build(&picture, &pyramid));
    fm_detections found = {0};
    fm_status_t status = find_faces(finder, &pyramid, search, &found);
    if (status == FM_OK)
        status = list_faces(&found, faces);
    free(found.items);
    fm_pyramid_release(&pyramid);
    return status;
}

fm_face_search fm_face_search_of(const fm_options_t *options, fm_plane picture)
{
    const size_t smallest = fm_option_count(options, FM_KEY_DETECT_MIN_SIZE, FM_WHOLE_MODEL);
    const double threshold = fm_option_number(options, FM_KEY_DETECT_THRESHOLD, FM_WHOLE_MODEL);
    return (fm_face_search){smallest ? (float)smallest : usual_smallest(picture), (float)threshold};
}

fm_status_t fm_finder_detect(const fm_finder *finder, fm_plane picture, const fm_options_t *options,
                             fm_faces_t **faces)
{
    return fm_finder_search(finder, picture, fm_face_search_of(options, picture), faces);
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
