/*
 * Where a feature set looks. A region has places: one for the face, a part or a rectangle, and one
 * for each block or point. At each scale, a place is a patch of a resampled picture: a level.
 */
#ifndef FM_FEATURES_REGION_H
#define FM_FEATURES_REGION_H

#include "features/descriptor.h"
#include "image/landmarks.h"

#define FM_REGION_NAMES "right_eye|left_eye|nose|mouth|face|rect|blocks|points"

/* The first four are the parts, in the order of fm_component. */
typedef enum {
    FM_REGION_RIGHT_EYE,
    FM_REGION_LEFT_EYE,
    FM_REGION_NOSE,
    FM_REGION_MOUTH,
    FM_REGION_FACE,
    FM_REGION_RECT,
    FM_REGION_BLOCKS,
    FM_REGION_POINTS
} fm_region_kind;

/* The working picture's size, and what it shows of the reference frame. */
typedef struct {
    fm_size size;
    fm_box window;
} fm_view;

typedef struct {
    fm_region_kind kind;
    fm_view view;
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

fm_status_t fm_view_read(const fm_options_t *options, fm_view *view);

fm_status_t fm_region_read(const fm_options_t *options, fm_place place, fm_region_kind kind,
                           fm_view view, fm_region *region);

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
