/* Drawn people: a seed makes a person, and another seed a photo of them. */
#ifndef GENERATE_PORTRAIT_H
#define GENERATE_PORTRAIT_H

#include <stdint.h>

typedef struct {
    int width, height;
    double face_scale; /* pixels for each unit of a face, whose eyes are about 43 units apart */
    double wander;     /* the most that the face moves from the middle, in pixels */
} framing;

/* Writes width x height grey values, row by row. */
void draw_portrait(uint64_t person_seed, uint64_t photo_seed, framing frame, uint8_t *pixels);

#endif
