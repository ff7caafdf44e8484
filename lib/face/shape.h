/*
 * The 28 points of a face, the reference frame, and similarity transforms between frames.
 *
 * The reference frame is 250 x 250 with the eyes level and 43 apart, as in the aligned pictures of
 * LFW. A face's *pose* is the similarity that takes the reference frame to the picture.
 */
#ifndef FM_FACE_SHAPE_H
#define FM_FACE_SHAPE_H

#include "image/landmarks.h"
#include "image/resample.h"

/* The eyes' centres, the nose's tip and the mouth's corners: what most detectors give. */
enum { FM_KEY_POINT_COUNT = 5 };

/* A face's box is a square of this side in the reference frame: brows to chin, cheek to cheek. */
#define FM_REFERENCE_BOX_SIDE 100.0F

typedef struct {
    fm_point points[FM_LANDMARK_COUNT];
} fm_shape;

/* (x, y) -> (a x - b y, b x + a y) + shift: a and b are the scale times the cosine and sine. */
typedef struct {
    float a;
    float b;
    fm_point shift;
} fm_similarity;

/* The centre of a face's box, in the reference frame. */
extern const fm_point fm_reference_centre;

fm_point fm_similarity_apply(fm_similarity transform, fm_point point);
float fm_similarity_scale(fm_similarity transform);

static inline fm_affine fm_similarity_as_affine(fm_similarity transform)
{
    return (fm_affine){transform.a, -transform.b, transform.shift.x,
                       transform.b, transform.a,  transform.shift.y};
}

/* The scale must not be 0. */
fm_similarity fm_similarity_invert(fm_similarity transform);

/* `inner` first, then `outer`. */
fm_similarity fm_similarity_compose(fm_similarity outer, fm_similarity inner);

/* Scales, turns clockwise by `angle` radians, and takes the point `from` to `to`. */
fm_similarity fm_similarity_between(fm_point from, fm_point to, float scale, float angle);

/* The least-squares similarity from one set of points to another; `from` must not coincide. */
fm_similarity fm_similarity_fit(const fm_point *from, const fm_point *to, size_t count);

/* The mean face in this pose. */
fm_shape fm_shape_in_pose(fm_similarity pose);

fm_shape fm_shape_transform(const fm_shape *shape, fm_similarity transform);

void fm_shape_key_points(const fm_shape *shape, fm_point points[FM_KEY_POINT_COUNT]);

/* The mean face, with each of its parts moved so that it has these very key points. */
fm_shape fm_shape_through(const fm_point key_points[FM_KEY_POINT_COUNT]);

/* The pose that brings the mean face closest to `shape`. Its scale is 0 if the points coincide. */
fm_similarity fm_pose_of_shape(const fm_shape *shape);

/* By how many radians, from 0 to pi, one shape is turned against the other. */
float fm_shape_turn(const fm_shape *from, const fm_shape *to);

/* The pose from the first `count` key points, at least two. */
fm_similarity fm_pose_of_key_points(const fm_point *points, size_t count);

/* The upright pose whose box has the centre and the area of `box`. */
fm_similarity fm_pose_of_box(fm_box box);

/* The upright square with the centre and the side of the posed box. */
fm_box fm_pose_box(fm_similarity pose);

/* How far the face is turned aside, in radians towards the picture's right. */
float fm_shape_yaw(const fm_shape *shape);

/* How far it is tilted, in radians clockwise. */
float fm_shape_roll(const fm_shape *shape);

static inline float fm_box_area(fm_box box)
{
    return box.width * box.height;
}

static inline bool fm_boxes_equal(fm_box a, fm_box b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

/* The area that two rectangles share. */
float fm_box_overlap(fm_box first, fm_box second);

#endif
