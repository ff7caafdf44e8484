/*
 * Where a feature set looks. A region has places: one for the face, a part or a rectangle, and one
 * for each block or point. At each scale, a place is a patch of a resampled picture: a level.
 */
#ifndef FM_FEATURES_REGION_H
#define FM_FEATURES_REGION_H

#include "face/crop.h"
#include "features/descriptor.h"

/* The first four are the parts, in the order of fm_component. */
/* clang-format off */
#define FM_REGION_CHOICES(X) \
    X(FM_REGION_RIGHT_EYE, "right_eye") \
    X(FM_REGION_LEFT_EYE, "left_eye") \
    X(FM_REGION_NOSE, "nose") \
    X(FM_REGION_MOUTH, "mouth") \
    X(FM_REGION_FACE, "face") \
    X(FM_REGION_RECT, "rect") \
    X(FM_REGION_BLOCKS, "blocks") \
    X(FM_REGION_POINTS, "points")
typedef enum { FM_REGION_CHOICES(FM_CHOICE_CONSTANT) } fm_region_kind;
/* clang-format on */

typedef struct {
    fm_region_kind kind;
    fm_crop crop;
    fm_size grid; /* of places; points make one column */
    fm_size cells;
    fm_box rect;
    int point_cell;
    fm_landmark points[FM_LANDMARK_COUNT];
} fm_region;

/* A level's coordinates: its point p is the working picture's origin + p x pixel. */
typedef struct {
    fm_point origin, pixel;
} fm_level_frame;

/* `has_cells` is the descriptor's. Around a point, the cells also give the patch its size. */
fm_status_t fm_region_read(fm_parameters *source, fm_region_kind kind, fm_crop crop, bool has_cells,
                           fm_region *region);

fm_patch_shape fm_region_shape(const fm_region *region, double scale);

/* A size that holds all of the region's patches, wherever the landmarks lie. */
fm_size fm_region_extent(const fm_region *region, double scale);

/* The component that a place lies on or nearest to, in the mean face. */
fm_component fm_region_component(const fm_region *region, size_t place);

/* Whether two regions have the same frame at every scale. */
bool fm_regions_share_levels(const fm_region *a, const fm_region *b);

/* Here and below, `landmarks` lie within the working picture. */
fm_level_frame fm_region_frame(const fm_region *region, double scale, const fm_point *landmarks);

/* The top left corner of a place's patch, in the level's coordinates. */
fm_point fm_region_corner(const fm_region *region, double scale, const fm_point *landmarks,
                          size_t place);

#endif
