/* A picture to draw on, and to write as a PNG. */
#ifndef CLI_CANVAS_H
#define CLI_CANVAS_H

#include "support/files.h"

#include <facemetric/image.h>

typedef struct {
    uint8_t red, green, blue;
} colour;

typedef struct {
    colour *pixels;
    size_t width, height;
} canvas;

/* The picture in grey, shrunk by a whole factor until no side is longer than `longest_side`. */
canvas canvas_from_image(arena *memory, const fm_image_t *image, size_t longest_side);

/* Paints what lies on the canvas of a rectangle. */
void canvas_fill(canvas *picture, double x, double y, double width, double height, colour paint);

bool canvas_encode(arena *memory, const canvas *picture, contents *png);

/* Writes a PNG that names facemetric as its maker, so that is_drawing() tells it from a photo. */
bool canvas_save(arena *memory, const canvas *picture, const char *path);
bool is_drawing(const char *path);

#endif
