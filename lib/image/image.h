/* The inside of a picture. */
#ifndef FM_IMAGE_IMAGE_H
#define FM_IMAGE_IMAGE_H

#include "core/options.h"
#include "image/colours.h"
#include "image/landmarks.h"
#include "image/orientation.h"

/* What the caller said of the face: 2, 5 or all points, or a box, or nothing. */
typedef struct {
    fm_point points[FM_LANDMARK_COUNT];
    size_t point_count;
    fm_box box;
    bool has_box;
} fm_marks;

struct fm_image {
    struct fm_pixel_store *store; /* owns the pixels, which several handles may share */
    fm_plane plane;               /* grey */
    fm_size full_size;            /* upright, and before `image.max_side` */
    bool has_more_pages;          /* in its file */
    fm_orientation orientation;   /* by which it was turned upright */
    fm_marks marks;
    const char *path; /* for warnings: lent while a list's file is worked on, or else NULL */
};

static inline fm_size fm_plane_size(fm_plane plane)
{
    return (fm_size){plane.width, plane.height};
}

/* The same place, in a picture of another size. */
static inline fm_point fm_point_rescale(fm_point point, fm_size from, fm_size to)
{
    return (fm_point){point.x * ((float)to.width / (float)from.width),
                      point.y * ((float)to.height / (float)from.height)};
}

/* fm_image_load(), for use inside another public call. */
fm_status_t fm_image_read(const char *path, const fm_options_t *options, fm_image_t **image);

/* Planes of the picture's size, which last as long as its pixels. Any thread may ask. */
fm_status_t fm_image_colour(const fm_image_t *image, fm_rgb *colour);

/* What is drawn from a JPEG file's own planes differs slightly, so a model has to say which. */
typedef enum { FM_FROM_RGB, FM_FROM_ANY_PLANES } fm_colour_source;

/* The same, for fm_colours_warp(). */
fm_status_t fm_image_colours(const fm_image_t *image, fm_colour_source source, fm_colours *colours);

/* Another handle to the same pixels, with a copy of the marks; NULL when out of memory. */
fm_image_t *fm_image_share(const fm_image_t *image);

/* Takes the caller's points. Where they lie is checked when they are put on a picture. */
fm_status_t fm_marks_of_points(const float *points, size_t point_count, fm_marks *marks);

/* FM_ERROR_ARGUMENT, and no change, unless the face has an extent and touches the picture. */
fm_status_t fm_image_mark(fm_image_t *image, const fm_marks *marks);

#endif
