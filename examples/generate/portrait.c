/*
 * A head is an ellipsoid, painted with soft ellipses and a blotchy texture, and lit by one lamp
 * (Lambert's law). For each pixel we undo the scale and the roll, find the point of the ellipsoid
 * that is seen there, undo the yaw and the pitch, and read the paint at that point of the frontal
 * face. Face coordinates start in the middle of the head, with x to the right and y downwards.
 */
#include "portrait.h"

#include "support/hash.h"

#include <math.h>

enum { MOST_STROKES = 24 };

static const double HEAD_DEPTH = 42;
static const double MOST_YAW = 0.25; /* angles are in radians */
static const double MOST_PITCH = 0.12;
static const double MOST_ROLL = 0.08;
static const double SENSOR_NOISE = 5;

/* An ellipse, and its mirror image. Its ends lie lower than its middle by `bend`. */
typedef struct {
    double x, y, half_width, half_height, bend;
    double softness; /* of the edge, as a part of the radius */
    double shade;    /* as a multiple of the skin's */
} stroke;

typedef struct {
    double half_width, half_height;
    double skin, hair, hairline, hair_length, clothes;
    uint64_t texture;
    stroke strokes[MOST_STROKES];
    int stroke_count;
} person;

typedef struct {
    double x, y, scale;
    double yaw, pitch, roll;
    double lamp_x, lamp_y, exposure;
    double wall;
    uint64_t wall_texture;
} scene;

static double between(uint64_t *random, double low, double high)
{
    return low + (high - low) * random_fraction(random);
}

static double around(uint64_t *random, double middle, double reach)
{
    return between(random, middle - reach, middle + reach);
}

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static double blend(double under, double over, double cover)
{
    return under + (over - under) * clamp(cover, 0, 1);
}

static void paint(person *who, stroke added)
{
    who->strokes[who->stroke_count++] = added;
}

/* Numbers are drawn in statements of their own, since C leaves the order of arguments open. */
static void add_eyes(person *who, uint64_t *random)
{
    const double x = around(random, 21.5, 2.5);
    const double y = around(random, -15, 2.5);
    const double width = around(random, 10, 1.8);
    const double opening = around(random, 3.6, 1);
    const double iris = between(random, 0.1, 0.35);
    const double socket = between(random, 0.62, 0.88);
    paint(who, (stroke){x, y - 2, 17, 11, 0, 0.9, socket});
    paint(who, (stroke){x, y - 1, width + 1, opening, 1.5, 0.5, 0.35});
    paint(who, (stroke){x, y + 0.5, width - 1, opening - 0.8, 0, 0.5, 0.9});
    paint(who, (stroke){x, y, 4.4, opening + 0.4, 0, 0.4, iris});

    stroke brow = {.x = x + 2, .softness = 0.7};
    brow.y = y - between(random, 10, 16);
    brow.half_width = around(random, 15, 3);
    brow.half_height = between(random, 2, 4.8);
    brow.bend = between(random, 0, 6);
    brow.shade = between(random, 0.2, 0.55);
    paint(who, brow);
}

static void add_nose(person *who, uint64_t *random)
{
    const double base = around(random, 18, 3.5);
    const double width = around(random, 13, 3.5);
    paint(who, (stroke){0.8 * width, base - 9, 4, 11, 0, 1.2, 0.8});
    paint(who, (stroke){0, base - 16, 5.5, 16, 0, 0.9, 1.15});
    paint(who, (stroke){0, base + 1, width, 4, -2, 0.8, 0.66});
    paint(who, (stroke){width / 2, base, 3.8, 2, 0, 0.6, 0.33});
}

static void add_mouth(person *who, uint64_t *random, double smile)
{
    const double y = around(random, 35, 3);
    const double width = around(random, 19, 4) + smile / 2;
    const double lips = between(random, 4, 8);
    const double bend = around(random, 0, 2) - smile;
    const double crease = between(random, 0.68, 1);
    if (random_fraction(random) < 0.25)
        paint(who, (stroke){0, y + 22, 30, 17, -14, 0.6, 0.5}); /* a beard */
    if (random_fraction(random) < 0.25)
        paint(who, (stroke){0, y - 9, width + 2, 3.5, 5, 0.6, 0.35}); /* a moustache */
    paint(who, (stroke){width + 5, y - 9, 3, 11, 0, 1.2, crease});
    paint(who, (stroke){0, y + 1.5, width, lips, bend, 0.5, 0.72});
    paint(who, (stroke){0, y, width + 1, 1.8, bend, 0.6, 0.33});
}

static person make_person(uint64_t random, double smile)
{
    person who = {.texture = random};
    who.half_width = around(&random, 51, 4.5);
    who.half_height = around(&random, 69, 4);
    who.skin = between(&random, 115, 205);
    who.hair = between(&random, 20, 105);
    who.hairline = between(&random, -64, -44);
    who.hair_length = between(&random, -20, 70);
    who.clothes = between(&random, 30, 210);
    add_eyes(&who, &random);
    add_nose(&who, &random);
    add_mouth(&who, &random, smile);
    return who;
}

static scene make_scene(uint64_t *random, framing frame)
{
    scene view = {.wall_texture = *random};
    view.x = around(random, frame.width / 2.0, frame.wander);
    view.y = around(random, frame.height / 2.0, frame.wander);
    view.scale = frame.face_scale * around(random, 1, 0.04);
    view.yaw = around(random, 0, MOST_YAW);
    view.pitch = around(random, 0, MOST_PITCH);
    view.roll = around(random, 0, MOST_ROLL);
    view.lamp_x = around(random, 0, 0.9);
    view.lamp_y = around(random, -0.15, 0.4);
    view.exposure = around(random, 1, 0.18);
    view.wall = between(random, 70, 190);
    return view;
}

static double lattice_value(uint64_t seed, double x, double y)
{
    uint64_t state = seed ^ ((uint64_t)(int64_t)x << 32) ^ (uint32_t)(int32_t)y;
    return around(&state, 0, 1);
}

/* Smooth noise from -1 to 1, which changes over about one unit. */
static double blotches(uint64_t seed, double x, double y)
{
    const double left = floor(x);
    const double top = floor(y);
    const double upper =
        blend(lattice_value(seed, left, top), lattice_value(seed, left + 1, top), x - left);
    const double lower =
        blend(lattice_value(seed, left, top + 1), lattice_value(seed, left + 1, top + 1), x - left);
    return blend(upper, lower, y - top);
}

/* Above 1 inside the ellipse, and below 0 outside it. */
static double cover(stroke shape, double x, double y)
{
    const double across = (fabs(x) - shape.x) / shape.half_width;
    const double down = (y - shape.y - shape.bend * across * across) / shape.half_height;
    return (1 - sqrt(across * across + down * down)) / shape.softness + 0.5;
}

static double face_paint(const person *who, double x, double y)
{
    double shade = 1;
    for (int i = 0; i < who->stroke_count; i++)
        shade = blend(shade, who->strokes[i].shade, cover(who->strokes[i], x, y));
    shade *= 1 + 0.08 * blotches(who->texture, x / 12, y / 12) +
             0.07 * blotches(~who->texture, x / 4, y / 4);
    const double hairline = who->hairline + x * x / 110;
    return blend(who->skin * shade, who->hair, (hairline - y) / 4);
}

static double lit_head(const person *who, const scene *view, double x, double y)
{
    const double across = x / who->half_width;
    const double down = y / who->half_height;
    const double out = sqrt(fmax(1 - across * across - down * down, 0));
    const double lamp_distance =
        sqrt(1 + view->lamp_x * view->lamp_x + view->lamp_y * view->lamp_y);
    const double facing = (across * view->lamp_x + down * view->lamp_y + out) / lamp_distance;
    const double frontal_x = x * cos(view->yaw) - HEAD_DEPTH * out * sin(view->yaw);
    const double frontal_y = y * cos(view->pitch) - HEAD_DEPTH * out * sin(view->pitch);
    return face_paint(who, frontal_x, frontal_y) * (0.5 + 0.6 * fmax(facing, 0));
}

/* From back to front: the wall, the hair, the shoulders, the neck and the head. */
static double brightness(const person *who, const scene *view, double x, double y)
{
    const stroke hair = {0, -8, who->half_width + 9, who->half_height + 6, 0, 0.06};
    const stroke shoulders = {0, 190, 125, 105, 0, 0.04};
    const stroke neck = {0, 66, 32, 42, 0, 0.1};
    const stroke head = {0, 0, who->half_width, who->half_height, 0, 0.06};
    double grey = view->wall + 25 * blotches(view->wall_texture, x / 70, y / 70);
    grey = blend(grey, who->hair, fmin(cover(hair, x, y), (who->hair_length - y) / 8));
    grey = blend(grey, who->clothes, cover(shoulders, x, y));
    grey = blend(grey, 0.58 * who->skin, cover(neck, x, y));
    if (cover(head, x, y) > 0)
        grey = blend(grey, lit_head(who, view, x, y), cover(head, x, y));
    return grey * view->exposure;
}

void draw_portrait(uint64_t person_seed, uint64_t photo_seed, framing frame, uint8_t *pixels)
{
    uint64_t random = photo_seed;
    const person who = make_person(person_seed, between(&random, 0, 3));
    const scene view = make_scene(&random, frame);
    const double along = cos(view.roll) / view.scale;
    const double aside = sin(view.roll) / view.scale;
    for (int row = 0; row < frame.height; row++) {
        for (int column = 0; column < frame.width; column++) {
            const double x = column + 0.5 - view.x;
            const double y = row + 0.5 - view.y;
            const double grey =
                brightness(&who, &view, along * x + aside * y, along * y - aside * x);
            *pixels++ = (uint8_t)clamp(around(&random, grey, SENSOR_NOISE), 0, UINT8_MAX);
        }
    }
}
