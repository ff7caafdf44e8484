#include "face/cascade/finder.h"

#include <math.h>
#include <stdlib.h>

/* Below this a window would be drawn larger than the face, at a great cost and for nothing. */
#define LEAST_SMALLEST 20.0F

/* Of its shorter side: the windows that are scanned first, and often alone. */
#define LARGE_PART_OF_PICTURE 0.25F

static fm_status_t add_faces(const fm_cascade_finder *finder, const fm_pyramid *pyramid,
                             fm_side_range sides, float threshold, size_t settled,
                             fm_detections *found)
{
    FM_TRY(fm_propose_faces(&finder->cascade, pyramid, sides, found));
    return fm_confirm_faces(&finder->regressor, pyramid, threshold, settled, found);
}

/*
 * Large windows are few, so they are scanned first. If they find a face well within their range of
 * sizes, the small ones are not scanned.
 */
static fm_status_t find_faces(const fm_cascade_finder *finder, const fm_pyramid *pyramid,
                              fm_face_search search, fm_detections *found)
{
    const fm_plane picture = pyramid->octaves[0];
    const float smallest = fmaxf(search.smallest, LEAST_SMALLEST);
    if (search.beyond > 0)
        return add_faces(finder, pyramid, (fm_side_range){smallest, search.beyond},
                         search.threshold, 0, found);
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

/* Faces in dim light, and small children, often fail the cascade though the judge knows them. */
static fm_status_t find_faint_faces(const fm_cascade_finder *finder, const fm_pyramid *pyramid,
                                    fm_face_search search, fm_detections *found)
{
    const fm_cascade relaxed = fm_cascade_relax(&finder->cascade);
    const fm_side_range sides = {fmaxf(search.smallest, LEAST_SMALLEST), INFINITY};
    FM_TRY(fm_propose_faces(&relaxed, pyramid, sides, found));
    return fm_confirm_faces(&finder->regressor, pyramid, search.threshold, 0, found);
}

static fm_status_t configure(fm_parameters *source, fm_blob weights, fm_arena *arena,
                             const void **state)
{
    (void)source;
    const fm_cascade_finder *finder = NULL;
    FM_TRY(fm_cascade_finder_load(weights.bytes, weights.size, arena, &finder));
    *state = finder;
    return FM_OK;
}

static fm_status_t search_picture(const void *state, const fm_image_t *image, fm_face_search search,
                                  fm_detections *found)
{
    const fm_cascade_finder *finder = state;
    fm_pyramid pyramid;
    FM_TRY(fm_pyramid_build(&image->plane, &pyramid));
    fm_status_t status = find_faces(finder, &pyramid, search, found);
    if (status == FM_OK && found->count == 0 && search.tries_harder && search.beyond == 0 &&
        finder->cascade.slack > 0)
        status = find_faint_faces(finder, &pyramid, search, found);
    fm_pyramid_release(&pyramid);
    return status;
}

static fm_status_t refine(const void *state, const fm_image_t *image, fm_detection *face)
{
    const fm_cascade_finder *finder = state;
    fm_pyramid pyramid;
    FM_TRY(fm_pyramid_build(&image->plane, &pyramid));
    fm_canvas *canvas = fm_alloc(1, sizeof *canvas);
    const fm_status_t status = canvas ? FM_OK : FM_ERROR_MEMORY;
    if (canvas) {
        fm_detection fitted = {fm_pose_box(fm_pose_of_shape(&face->shape)), 0, face->shape};
        face->score = -INFINITY;
        if (fm_confirm_face(&finder->regressor, &pyramid, -INFINITY, canvas, &fitted))
            *face = fitted;
    }
    free(canvas);
    fm_pyramid_release(&pyramid);
    return status;
}

const fm_finder_type fm_cascade_finder_type = {{"cascade", 1}, 16,    7, 12, configure,
                                               search_picture, refine};
