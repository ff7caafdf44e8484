/* The 28 landmarks, and a face that is ready for features. Right and left are the person's. */
#ifndef FM_IMAGE_LANDMARKS_H
#define FM_IMAGE_LANDMARKS_H

#include "image/plane.h"

#include <facemetric/image.h>

typedef enum {
    FM_RIGHT_EYE_OUTER,
    FM_RIGHT_EYE_INNER,
    FM_LEFT_EYE_INNER,
    FM_LEFT_EYE_OUTER,
    FM_NOSE_RIGHT,
    FM_NOSE_TIP,
    FM_NOSE_LEFT,
    FM_MOUTH_RIGHT,
    FM_MOUTH_LEFT,
    FM_RIGHT_EYE_TOP,
    FM_RIGHT_EYE_BOTTOM,
    FM_LEFT_EYE_TOP,
    FM_LEFT_EYE_BOTTOM,
    FM_RIGHT_BROW_OUTER,
    FM_RIGHT_BROW_MIDDLE,
    FM_RIGHT_BROW_INNER,
    FM_LEFT_BROW_INNER,
    FM_LEFT_BROW_MIDDLE,
    FM_LEFT_BROW_OUTER,
    FM_NOSE_ROOT,
    FM_NOSE_BRIDGE,
    FM_LIP_TOP,
    FM_LIP_BOTTOM,
    FM_RIGHT_CHEEK,
    FM_LEFT_CHEEK,
    FM_CHIN,
    FM_RIGHT_JAW,
    FM_LEFT_JAW
} fm_landmark;

typedef enum { FM_RIGHT_EYE, FM_LEFT_EYE, FM_NOSE, FM_MOUTH, FM_OUTLINE } fm_component;

typedef struct {
    const char *name;
    fm_point mean;          /* in the reference frame, which is that of LFW-a: 250 x 250 */
    fm_landmark mirrored;   /* the landmark that this one becomes in a mirror */
    fm_component component; /* brows count with their eyes */
} fm_landmark_row;

extern const fm_landmark_row fm_landmark_table[FM_LANDMARK_COUNT];

/* A working picture, and the landmarks in its coordinates. */
typedef struct {
    fm_plane plane;
    fm_point points[FM_LANDMARK_COUNT];
    fm_rgb
        colour; /* `plane` is the first of these, which are all one unless it was drawn in colour */
} fm_face;

static inline fm_face fm_face_on(fm_rgb colour)
{
    return (fm_face){colour.channels[0], .colour = colour};
}

/* The mean landmarks in a picture of width x height that shows `window` of the reference frame. */
void fm_mean_landmarks(fm_box window, int width, int height, fm_point *points);

/* Writes the mirror image into `mirror`, which has as many planes of its own, of the same size. */
void fm_face_mirror(const fm_face *face, fm_face *mirror);

#endif
