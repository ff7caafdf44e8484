#include "face/cascade/detect.h"

#include <math.h>
#include <stdlib.h>

/* Windows are of one cluster when their intersection is this part of their union. */
#define CLUSTER_OVERLAP 0.45F

/* A shape that has grown or shrunk by more than this factor has left its candidate. */
#define LARGEST_GROWTH 2.0F

static fm_status_t collect(void *list, const fm_window *window)
{
    return fm_detections_add(list, (fm_detection){window->box, (float)window->score});
}

/* The mean box of the windows that overlap the one at `first`. The others stay, in order. */
static fm_box take_cluster(fm_detections *windows, size_t first)
{
    const fm_box seed = windows->items[first].box;
    fm_box sum = seed;
    float members = 1;
    size_t kept = first + 1;
    for (size_t i = first + 1; i < windows->count; i++) {
        const fm_box box = windows->items[i].box;
        const float shared = fm_box_overlap(seed, box);
        if (shared < CLUSTER_OVERLAP * (fm_box_area(seed) + fm_box_area(box) - shared)) {
            windows->items[kept].box = box;
            windows->items[kept++].score = windows->items[i].score;
            continue;
        }
        sum =
            (fm_box){sum.x + box.x, sum.y + box.y, sum.width + box.width, sum.height + box.height};
        members++;
    }
    windows->count = kept;
    return (fm_box){sum.x / members, sum.y / members, sum.width / members, sum.height / members};
}

fm_status_t fm_propose_faces(const fm_cascade *cascade, const fm_pyramid *pyramid,
                             fm_side_range sides, fm_detections *candidates)
{
    const size_t first = candidates->count;
    FM_TRY(fm_cascade_scan(cascade, pyramid, sides, collect, candidates));
    fm_sort_surest_first(candidates, first);
    for (size_t i = first; i < candidates->count; i++) {
        fm_detection *candidate = &candidates->items[i];
        candidate->box = take_cluster(candidates, i);
        candidate->shape = fm_shape_in_pose(fm_pose_of_box(candidate->box));
    }
    return FM_OK;
}

bool fm_shape_stayed(const fm_shape *shape, fm_box start)
{
    const fm_box box = fm_pose_box(fm_pose_of_shape(shape));
    return box.width < start.width * LARGEST_GROWTH && box.width > start.width / LARGEST_GROWTH &&
           fm_box_overlap(box, start) > 0;
}

bool fm_confirm_face(const fm_regressor *regressor, const fm_pyramid *pyramid, float threshold,
                     fm_canvas *canvas, fm_detection *face)
{
    const fm_box proposed = face->box;
    fm_descriptor descriptor;
    fm_regressor_fit(regressor, pyramid, canvas, &face->shape);
    fm_describe_shape(pyramid, &face->shape, FM_JUDGE_VIEW, canvas, &descriptor);
    face->score = fm_regressor_judge(regressor, &descriptor);
    face->box = fm_pose_box(fm_pose_of_shape(&face->shape));
    return isfinite(face->score) && face->score >= threshold &&
           fm_shape_stayed(&face->shape, proposed);
}

fm_status_t fm_confirm_faces(const fm_regressor *regressor, const fm_pyramid *pyramid,
                             float threshold, size_t settled, fm_detections *faces)
{
    fm_canvas *canvas = fm_alloc(1, sizeof *canvas);
    if (!canvas)
        return FM_ERROR_MEMORY;
    size_t kept = settled;
    for (size_t i = settled; i < faces->count; i++) {
        if (!fm_is_duplicate(faces->items, settled, faces->items[i].box) &&
            fm_confirm_face(regressor, pyramid, threshold, canvas, &faces->items[i]))
            faces->items[kept++] = faces->items[i];
    }
    faces->count = kept;
    free(canvas);
    fm_drop_duplicates(faces, settled);
    return FM_OK;
}
