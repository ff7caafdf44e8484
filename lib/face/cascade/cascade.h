/*
 * The first step of finding faces: a soft cascade of ferns that slides over every scale of a
 * picture, and passes the few windows that may hold a face.
 */
#ifndef FM_FACE_CASCADE_CASCADE_H
#define FM_FACE_CASCADE_CASCADE_H

#include "face/cascade/pyramid.h"
#include "kernels/ferns.h"

enum {
    FM_WINDOW_SIDE = 24,    /* A window shows a face's box. */
    FM_WINDOW_CHANNELS = 4, /* Grey, smoothed grey, and the smoothed |d/dx| and |d/dy|. */
    FM_WINDOW_LINES = FM_WINDOW_SIDE * FM_WINDOW_CHANNELS,
    FM_WINDOW_VALUES = FM_WINDOW_LINES * FM_WINDOW_SIDE,
    FM_CASCADE_STAGES = 44,
    FM_MOST_SLACK = 255,
    FM_CASCADE_FERNS = FM_CASCADE_STAGES * FM_FERNS_PER_STAGE
};

/* A window's values are numbered (y * FM_WINDOW_CHANNELS + channel) * FM_WINDOW_SIDE + x. */
typedef struct {
    int stage_count;
    uint16_t probes[FM_CASCADE_FERNS * FM_FERN_PROBES]; /* Each below FM_WINDOW_VALUES. */
    int8_t votes[FM_CASCADE_FERNS * FM_FERN_LEAVES];
    int16_t thresholds[FM_CASCADE_STAGES];
    int slack; /* from 0 to FM_MOST_SLACK, for fm_cascade_relax() */
} fm_cascade;

/*
 * The same cascade, with the threshold of its n-th stage lowered by slack x sqrt(n), as the scatter
 * of a sum of n votes grows. It passes fainter faces, and takes about twice as long.
 */
fm_cascade fm_cascade_relax(const fm_cascade *cascade);

/* A window that passed every stage. Its values are valid during the visit. */
typedef struct {
    fm_box box;
    int score;
    const uint8_t *values; /* FM_WINDOW_LINES lines of FM_WINDOW_SIDE bytes. */
    ptrdiff_t stride;
} fm_window;

/* Each side of a window is this many times the one before. */
#define FM_SCALE_STEP 1.19F

/* The sides `smallest`, which is at least 1, and those after it that are less than `beyond`. */
typedef struct {
    float smallest, beyond;
} fm_side_range;

/* Anything but FM_OK ends the scan. */
typedef fm_status_t (*fm_window_visitor)(void *context, const fm_window *window);

/* Visits the windows that pass, of the sides in `sides`. */
fm_status_t fm_cascade_scan(const fm_cascade *cascade, const fm_pyramid *pyramid,
                            fm_side_range sides, fm_window_visitor visit, void *context);

/* Writes the values that a scan would see in the window of a face with this pose. */
void fm_cascade_window(const fm_pyramid *pyramid, fm_similarity pose,
                       uint8_t values[FM_WINDOW_VALUES]);

#endif
