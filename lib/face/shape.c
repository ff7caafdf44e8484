/*
 * Shapes and similarities.
 *
 * With points as complex numbers, a similarity is z -> c z + t, c = a + i b. Between centred sets
 * of points z and w, the least-squares c is sum(conj(z) w) / sum(|z|^2).
 */
#include "face/shape.h"

#include <math.h>

const fm_point fm_reference_centre = {125.0F, 140.0F};

fm_point fm_similarity_apply(fm_similarity transform, fm_point point)
{
    return (fm_point){transform.a * point.x - transform.b * point.y + transform.shift.x,
                      transform.b * point.x + transform.a * point.y + transform.shift.y};
}

float fm_similarity_scale(fm_similarity transform)
{
    return hypotf(transform.a, transform.b);
}

/* The similarity with this linear part that takes `from` to `to`. */
static fm_similarity pinned(float a, float b, fm_point from, fm_point to)
{
    fm_similarity transform = {a, b, {0, 0}};
    fm_point moved = fm_similarity_apply(transform, from);
    transform.shift = (fm_point){to.x - moved.x, to.y - moved.y};
    return transform;
}

fm_similarity fm_similarity_invert(fm_similarity transform)
{
    float square = transform.a * transform.a + transform.b * transform.b;
    return pinned(transform.a / square, -transform.b / square, transform.shift, (fm_point){0, 0});
}

fm_similarity fm_similarity_compose(fm_similarity outer, fm_similarity inner)
{
    return (fm_similarity){outer.a * inner.a - outer.b * inner.b,
                           outer.a * inner.b + outer.b * inner.a,
                           fm_similarity_apply(outer, inner.shift)};
}

fm_similarity fm_similarity_between(fm_point from, fm_point to, float scale, float angle)
{
    return pinned(scale * cosf(angle), scale * sinf(angle), from, to);
}

static fm_point centroid(const fm_point *points, size_t count)
{
    double x = 0;
    double y = 0;
    for (size_t i = 0; i < count; i++) {
        x += points[i].x;
        y += points[i].y;
    }
    return (fm_point){(float)(x / (double)count), (float)(y / (double)count)};
}

fm_similarity fm_similarity_fit(const fm_point *from, const fm_point *to, size_t count)
{
    fm_point from_centre = centroid(from, count);
    fm_point to_centre = centroid(to, count);
    double dot = 0;
    double cross = 0;
    double spread = 0;
    for (size_t i = 0; i < count; i++) {
        double from_x = from[i].x - from_centre.x;
        double from_y = from[i].y - from_centre.y;
        double to_x = to[i].x - to_centre.x;
        double to_y = to[i].y - to_centre.y;
        dot += from_x * to_x + from_y * to_y;
        cross += from_x * to_y - from_y * to_x;
        spread += from_x * from_x + from_y * from_y;
    }
    return pinned((float)(dot / spread), (float)(cross / spread), from_centre, to_centre);
}

static fm_shape mean_shape(void)
{
    fm_shape mean;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        mean.points[i] = fm_landmark_table[i].mean;
    return mean;
}

fm_shape fm_shape_transform(const fm_shape *shape, fm_similarity transform)
{
    fm_shape moved;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        moved.points[i] = fm_similarity_apply(transform, shape->points[i]);
    return moved;
}

fm_shape fm_shape_in_pose(fm_similarity pose)
{
    const fm_shape mean = mean_shape();
    return fm_shape_transform(&mean, pose);
}

void fm_shape_key_points(const fm_shape *shape, fm_point points[FM_KEY_POINT_COUNT])
{
    const fm_point *all = shape->points;
    const fm_point right_eye[] = {all[FM_RIGHT_EYE_OUTER], all[FM_RIGHT_EYE_INNER],
                                  all[FM_RIGHT_EYE_TOP], all[FM_RIGHT_EYE_BOTTOM]};
    const fm_point left_eye[] = {all[FM_LEFT_EYE_OUTER], all[FM_LEFT_EYE_INNER],
                                 all[FM_LEFT_EYE_TOP], all[FM_LEFT_EYE_BOTTOM]};
    points[0] = centroid(right_eye, FM_COUNT_OF(right_eye));
    points[1] = centroid(left_eye, FM_COUNT_OF(left_eye));
    points[2] = all[FM_NOSE_TIP];
    points[3] = all[FM_MOUTH_RIGHT];
    points[4] = all[FM_MOUTH_LEFT];
}

/* The shares of each key point's move that a landmark follows. The outline follows none. */
static void shares_of(fm_landmark landmark, float shares[FM_KEY_POINT_COUNT])
{
    const fm_component part = fm_landmark_table[landmark].component;
    const float of_nose = landmark == FM_NOSE_ROOT ? 0 : landmark == FM_NOSE_BRIDGE ? 0.5F : 1;
    const float of_left = landmark == FM_MOUTH_RIGHT ? 0 : landmark == FM_MOUTH_LEFT ? 1 : 0.5F;
    shares[0] = part == FM_NOSE ? (1 - of_nose) / 2 : part == FM_RIGHT_EYE;
    shares[1] = part == FM_NOSE ? (1 - of_nose) / 2 : part == FM_LEFT_EYE;
    shares[2] = part == FM_NOSE ? of_nose : 0;
    shares[3] = part == FM_MOUTH ? 1 - of_left : 0;
    shares[4] = part == FM_MOUTH ? of_left : 0;
}

fm_shape fm_shape_through(const fm_point key_points[FM_KEY_POINT_COUNT])
{
    fm_shape shape = fm_shape_in_pose(fm_pose_of_key_points(key_points, FM_KEY_POINT_COUNT));
    fm_point own[FM_KEY_POINT_COUNT];
    fm_shape_key_points(&shape, own);
    for (fm_landmark i = 0; i < FM_LANDMARK_COUNT; i++) {
        float shares[FM_KEY_POINT_COUNT];
        shares_of(i, shares);
        for (size_t k = 0; k < FM_KEY_POINT_COUNT; k++) {
            shape.points[i].x += shares[k] * (key_points[k].x - own[k].x);
            shape.points[i].y += shares[k] * (key_points[k].y - own[k].y);
        }
    }
    return shape;
}

fm_similarity fm_pose_of_shape(const fm_shape *shape)
{
    const fm_shape mean = mean_shape();
    return fm_similarity_fit(mean.points, shape->points, FM_LANDMARK_COUNT);
}

float fm_shape_turn(const fm_shape *from, const fm_shape *to)
{
    const fm_similarity between = fm_similarity_fit(from->points, to->points, FM_LANDMARK_COUNT);
    return fabsf(atan2f(between.b, between.a));
}

fm_similarity fm_pose_of_key_points(const fm_point *points, size_t count)
{
    const fm_shape mean = mean_shape();
    fm_point key_points[FM_KEY_POINT_COUNT];
    fm_shape_key_points(&mean, key_points);
    return fm_similarity_fit(key_points, points, count);
}

fm_similarity fm_pose_of_box(fm_box box)
{
    fm_point centre = {box.x + box.width / 2, box.y + box.height / 2};
    float scale = sqrtf(box.width * box.height) / FM_REFERENCE_BOX_SIDE;
    return pinned(scale, 0, fm_reference_centre, centre);
}

fm_box fm_pose_box(fm_similarity pose)
{
    fm_point centre = fm_similarity_apply(pose, fm_reference_centre);
    float side = FM_REFERENCE_BOX_SIDE * fm_similarity_scale(pose);
    return (fm_box){centre.x - side / 2, centre.y - side / 2, side, side};
}

float fm_shape_roll(const fm_shape *shape)
{
    const fm_similarity pose = fm_pose_of_shape(shape);
    return atan2f(pose.b, pose.a);
}

float fm_box_overlap(fm_box first, fm_box second)
{
    float width = fminf(first.x + first.width, second.x + second.width) - fmaxf(first.x, second.x);
    float height =
        fminf(first.y + first.height, second.y + second.height) - fmaxf(first.y, second.y);
    return fmaxf(width, 0) * fmaxf(height, 0);
}

/*
 * The outer corners of the eyes and the corners of the mouth lie nearly in a plane. The nose's tip
 * stands before it by about 0.4 of the eyes' span, and so moves aside by that times tan(yaw).
 */
float fm_shape_yaw(const fm_shape *shape)
{
    static const float NOSE_DEPTH = 0.4F;
    static const fm_landmark CORNERS[] = {FM_RIGHT_EYE_OUTER, FM_LEFT_EYE_OUTER, FM_MOUTH_RIGHT,
                                          FM_MOUTH_LEFT};
    const fm_point *points = shape->points;
    const fm_point span = {points[FM_LEFT_EYE_OUTER].x - points[FM_RIGHT_EYE_OUTER].x,
                           points[FM_LEFT_EYE_OUTER].y - points[FM_RIGHT_EYE_OUTER].y};
    float aside = 0;
    for (size_t i = 0; i < FM_COUNT_OF(CORNERS); i++)
        aside += (points[FM_NOSE_TIP].x - points[CORNERS[i]].x) * span.x +
                 (points[FM_NOSE_TIP].y - points[CORNERS[i]].y) * span.y;
    return atan2f(aside / 4, NOSE_DEPTH * (span.x * span.x + span.y * span.y));
}
