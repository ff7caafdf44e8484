/* Chooses the comparisons of one fern. */
#ifndef FINDER_FERN_H
#define FINDER_FERN_H

#include "scene.h"

#include "face/cascade/cascade.h"

enum { NOT_FACE, FACE, CLASS_COUNT };

typedef struct {
    uint8_t values[FM_WINDOW_VALUES];
} window_values;

/* The windows of one class that the cascade so far lets through. */
typedef struct {
    window_values *windows;
    int *scores;
    float *weights; /* They sum to 1. */
    size_t count;
} window_set;

/* Greedily picks the probes whose leaves best separate the weighted classes. */
void choose_probes(const window_set classes[CLASS_COUNT], fm_random *random,
                   uint16_t probes[FM_FERN_PROBES]);

#endif
