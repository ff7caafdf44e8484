/* Lengths are in the reference frame, and angles in radians. */
#include "scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HALF_TURN 3.14159265F

/* How often each change is made. */
#define SHRINK_CHANCE 0.4F
#define WIDE_ROLL_CHANCE 0.5F
#define CROP_CHANCE 0.25F
#define RELIGHT_CHANCE 0.3F
#define BLUR_CHANCE 0.15F
#define FADE_CHANCE 0.25F
#define NOISE_CHANCE 0.3F
#define BACKGROUND_CHANCE 0.5F

/* How far it goes. */
#define SMALLEST_SCALE 0.36F
#define NARROW_ROLL 0.14F
#define WIDE_ROLL 0.44F
#define STRETCH 0.09F
#define SHEAR 0.05F
#define LOG_GAMMA 0.5F
#define FAINTEST_GAIN 0.2F
#define STRONGEST_NOISE 0.05F /* Of the range of grey. */
#define LIGHT_AZIMUTH 1.5F
#define LIGHT_ELEVATION 0.9F

/* The standard deviations of a rough shape's errors. */
#define ROUGH_SHIFT 4.5F
#define ROUGH_LOG_SCALE 0.08F

#define FACE_SCENE_REACH 95.0F /* From the face's centre. */
enum { EMPTY_SCENE_SIDE = 224, GREY_LEVELS = 256 };

float uniform_between(fm_random *random, float low, float high)
{
    return low + (high - low) * fm_random_uniform(random);
}

static float within(fm_random *random, float limit)
{
    return uniform_between(random, -limit, limit);
}

static float log_uniform(fm_random *random, float low, float high)
{
    return expf(uniform_between(random, logf(low), logf(high)));
}

static bool chance(fm_random *random, float probability)
{
    return uniform_between(random, 0, 1) < probability;
}

static uint8_t to_grey(float value)
{
    return (uint8_t)(value < 0 ? 0 : value > UINT8_MAX ? UINT8_MAX : value + 0.5F);
}

static fm_plane new_picture(int width, int height)
{
    return (fm_plane){allocate((size_t)width, (size_t)height), width, height, width};
}

/* Replaces the face by its mirror image, half of the time. */
static void perhaps_mirror(fm_plane *picture, fm_shape *shape, fm_random *random)
{
    if (!chance(random, 0.5F))
        return;
    fm_face face = fm_face_on(fm_rgb_of_grey(*picture));
    fm_face mirror = fm_face_on(fm_rgb_of_grey(new_picture(picture->width, picture->height)));
    memcpy(face.points, shape->points, sizeof face.points);
    fm_face_mirror(&face, &mirror);
    memcpy(shape->points, mirror.points, sizeof mirror.points);
    free(picture->pixels);
    *picture = mirror.plane;
}

/* The filter [1 2 1] / 4 between pixels `step` apart in memory. */
static void blur(const fm_plane *picture, ptrdiff_t step)
{
    const ptrdiff_t count = picture->stride * picture->height;
    uint8_t *pixels = picture->pixels;
    for (ptrdiff_t i = 0; i + step < count; i++)
        pixels[i] = (uint8_t)((pixels[i] + pixels[i + step] + 1) / 2);
    for (ptrdiff_t i = count - 1; i >= step; i--)
        pixels[i] = (uint8_t)((pixels[i] + pixels[i - step]) / 2);
}

/* Adds the slope at `at` of the bump height / (1 + r^2)^2, r being the distance in radii. */
static void add_bump(fm_point at, fm_point centre, fm_point radii, float height, fm_point *slope)
{
    const float x = (at.x - centre.x) / radii.x;
    const float y = (at.y - centre.y) / radii.y;
    const float base = 1 + x * x + y * y;
    const float steepness = -4 * height / (base * base * base);
    slope->x += steepness * x / radii.x;
    slope->y += steepness * y / radii.y;
}

/* Shades the picture as a matte head with a nose and eye sockets, under one lamp. */
static void relight(const fm_plane *picture, const fm_shape *shape, fm_random *random)
{
    const fm_point head_radii = {52, 95};
    const fm_point nose_radii = {13, 22};
    const fm_point socket_radii = {20, 14};
    const float head_depth = 45;
    const float nose_height = 20;
    const float socket_height = -7;

    const float azimuth = within(random, LIGHT_AZIMUTH);
    const float elevation = within(random, LIGHT_ELEVATION);
    const float lamp[] = {sinf(azimuth) * cosf(elevation), sinf(elevation),
                          cosf(azimuth) * cosf(elevation)};
    const float ambient = log_uniform(random, 0.04F, 0.6F);
    const float gain = uniform_between(random, 1.0F, 1.7F) / (1 + ambient);

    const fm_similarity to_reference = fm_similarity_invert(fm_pose_of_shape(shape));
    const fm_shape face = fm_shape_transform(shape, to_reference);
    fm_point key[FM_KEY_POINT_COUNT];
    fm_shape_key_points(&face, key);
    const fm_point nose = {key[2].x, (2 * key[2].y + face.points[FM_NOSE_BRIDGE].y) / 3};
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            fm_point at = fm_similarity_apply(to_reference, (fm_point){(float)x, (float)y});
            fm_point slope = {-2 * head_depth * (at.x - fm_reference_centre.x) /
                                  (head_radii.x * head_radii.x),
                              -2 * head_depth * (at.y - nose.y) / (head_radii.y * head_radii.y)};
            add_bump(at, nose, nose_radii, nose_height, &slope);
            add_bump(at, key[0], socket_radii, socket_height, &slope);
            add_bump(at, key[1], socket_radii, socket_height, &slope);
            float lit = (lamp[2] - lamp[0] * slope.x - lamp[1] * slope.y) /
                        sqrtf(1 + slope.x * slope.x + slope.y * slope.y);
            uint8_t *pixel = picture->pixels + y * picture->stride + x;
            *pixel = to_grey((float)*pixel * gain * (ambient + (lit > 0 ? lit : 0)));
        }
    }
}

/* What a camera might do: blur, another tone curve, low contrast and noise. */
static drawn_scene develop(const fm_plane *picture, fm_random *random)
{
    if (chance(random, BLUR_CHANCE)) {
        blur(picture, 1);
        blur(picture, picture->stride);
    }
    const float gamma = expf(within(random, LOG_GAMMA));
    const float gain = chance(random, FADE_CHANCE) ? log_uniform(random, FAINTEST_GAIN, 1.5F) : 1;
    const float noise = chance(random, NOISE_CHANCE)
                            ? gain * UINT8_MAX * uniform_between(random, 0, STRONGEST_NOISE)
                            : 0;
    float tones[GREY_LEVELS];
    for (int grey = 0; grey < GREY_LEVELS; grey++)
        tones[grey] = gain * UINT8_MAX * powf((float)grey / UINT8_MAX, gamma);
    for (ptrdiff_t i = 0; i < picture->stride * picture->height; i++)
        picture->pixels[i] =
            to_grey(tones[picture->pixels[i]] + (noise > 0 ? within(random, noise) : 0));

    drawn_scene scene = {0};
    require(fm_pyramid_build(picture, &scene.pyramid));
    return scene;
}

/* The part of the face's surroundings that a scene shows, relative to the face's centre. */
static fm_box choose_frame(fm_random *random)
{
    const float reach = FACE_SCENE_REACH;
    if (!chance(random, CROP_CHANCE))
        return (fm_box){-reach, -reach, 2 * reach, 2 * reach};
    /* From just around the brows and the mouth, to around the whole head. */
    const float room = log_uniform(random, 8, 50);
    const float left = 36 + uniform_between(random, 0, room);
    const float right = 36 + uniform_between(random, 0, room);
    const float top = 44 + uniform_between(random, 0, room);
    const float bottom = 34 + uniform_between(random, 0, room);
    return (fm_box){-left, -top, left + right, top + bottom};
}

drawn_scene scene_with_face(const labelled_thumbnail *thumbnail, fm_random *random)
{
    const float scale = chance(random, SHRINK_CHANCE) ? log_uniform(random, SMALLEST_SCALE, 1) : 1;
    const float roll = within(random, chance(random, WIDE_ROLL_CHANCE) ? WIDE_ROLL : NARROW_ROLL);
    const float stretch = 1 + within(random, STRETCH);
    const float shear = within(random, SHEAR);
    const fm_box frame = choose_frame(random);
    const fm_point centre = {-frame.x * scale, -frame.y * scale};
    const fm_similarity placement =
        fm_similarity_between(centre, fm_reference_centre, 1 / scale, roll);

    /* Drawing each row from a place of its own adds the stretch and the shear. */
    fm_plane picture = new_picture((int)(frame.width * scale), (int)(frame.height * scale));
    fm_pyramid source;
    require(fm_pyramid_build(&thumbnail->picture, &source));
    for (int y = 0; y < picture.height; y++) {
        const float below = (float)y + 0.5F - centre.y;
        const fm_similarity row_start = {1, 0, {shear * below, centre.y + stretch * below - 0.5F}};
        const fm_plane row = {picture.pixels + y * picture.stride, picture.width, 1, 0};
        fm_pyramid_draw(&source, fm_similarity_compose(placement, row_start), &row);
    }
    fm_pyramid_release(&source);

    fm_shape shape = fm_shape_transform(&thumbnail->shape, fm_similarity_invert(placement));
    for (fm_point *point = shape.points; point < shape.points + FM_LANDMARK_COUNT; point++) {
        const float below = (point->y - centre.y) / stretch;
        *point = (fm_point){point->x - shear * below, centre.y + below};
    }
    perhaps_mirror(&picture, &shape, random);
    if (chance(random, RELIGHT_CHANCE))
        relight(&picture, &shape, random);
    drawn_scene scene = develop(&picture, random);
    scene.shape = shape;
    return scene;
}

static void draw_background(const fm_pyramid *background, const fm_plane *picture,
                            fm_random *random)
{
    const float width = (float)background->octaves[0].width;
    const float height = (float)background->octaves[0].height;
    const float step = log_uniform(random, 1, fmaxf(1, height / EMPTY_SCENE_SIDE));
    const float reach = step * EMPTY_SCENE_SIDE / 2;
    const fm_point middle = {EMPTY_SCENE_SIDE / 2.0F, EMPTY_SCENE_SIDE / 2.0F};
    fm_point place;
    place.x = uniform_between(random, reach, width - reach);
    place.y = uniform_between(random, reach, height - reach);
    /* Half keep their edges level and plumb, as buildings do. */
    const float angle = chance(random, 0.5F) ? within(random, HALF_TURN)
                                             : HALF_TURN / 2 * (float)fm_random_below(random, 4);
    fm_pyramid_draw(background, fm_similarity_between(middle, place, step, angle), picture);
}

static void draw_overturned(const labelled_thumbnail *thumbnail, const fm_plane *picture,
                            fm_random *random)
{
    const fm_point middle = {EMPTY_SCENE_SIDE / 2.0F, EMPTY_SCENE_SIDE / 2.0F};
    const float step = log_uniform(random, 0.7F, 1.2F);
    const float angle = HALF_TURN + within(random, HALF_TURN / 2);
    fm_pyramid source;
    require(fm_pyramid_build(&thumbnail->picture, &source));
    fm_pyramid_draw(&source, fm_similarity_between(middle, fm_reference_centre, step, angle),
                    picture);
    fm_pyramid_release(&source);
}

drawn_scene scene_without_face(const picture_set *pictures, fm_random *random)
{
    fm_plane picture = new_picture(EMPTY_SCENE_SIDE, EMPTY_SCENE_SIDE);
    if (chance(random, BACKGROUND_CHANCE))
        draw_background(&pictures->backgrounds[fm_random_below(random, pictures->background_count)],
                        &picture, random);
    else
        draw_overturned(&pictures->thumbnails[fm_random_below(random, pictures->thumbnail_count)],
                        &picture, random);
    perhaps_mirror(&picture, &(fm_shape){0}, random);
    return develop(&picture, random);
}

void scene_release(drawn_scene *scene)
{
    free(scene->pyramid.octaves[0].pixels);
    fm_pyramid_release(&scene->pyramid);
}

fm_shape scene_rough_shape(const drawn_scene *scene, fm_random *random)
{
    const fm_similarity pose = fm_pose_of_shape(&scene->shape);
    fm_point centre = fm_reference_centre;
    float errors[3];
    fm_random_normal(random, 1, errors, FM_COUNT_OF(errors));
    centre.x += ROUGH_SHIFT * errors[0];
    centre.y += ROUGH_SHIFT * errors[1];
    const float scale = expf(ROUGH_LOG_SCALE * errors[2]);
    const fm_similarity upright =
        fm_similarity_between(fm_reference_centre, fm_similarity_apply(pose, centre),
                              scale * fm_similarity_scale(pose), 0);
    return fm_shape_in_pose(upright);
}

float shape_error(const fm_shape *shape, const fm_shape *truth)
{
    float sum = 0;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        sum += hypotf(shape->points[i].x - truth->points[i].x,
                      shape->points[i].y - truth->points[i].y);
    return sum / FM_LANDMARK_COUNT / fm_similarity_scale(fm_pose_of_shape(truth));
}
