/* The growing lists in which finders collect faces. */
#ifndef FM_FACE_DETECTIONS_H
#define FM_FACE_DETECTIONS_H

#include "face/faces.h"

/* Starts as {0}; release `items` with free(), after a failure too. */
typedef struct {
    fm_detection *items;
    size_t count;
    size_t capacity;
} fm_detections;

/* FM_ERROR_LIMIT beyond what a crowd of thousands takes. */
fm_status_t fm_detections_add(fm_detections *list, fm_detection face);

/* These sort the faces from `first` on. Ties go by place, whatever the C library's sort. */
void fm_sort_surest_first(fm_detections *list, size_t first);
void fm_sort_largest_first(fm_detections *list, size_t first);

/* Whether a box shows one of these faces again. */
bool fm_is_duplicate(const fm_detection *faces, size_t count, fm_box box);

/*
 * Keeps the surest of each face's duplicates, largest face first. The first `settled` of the list
 * stay as they are, and first.
 */
void fm_drop_duplicates(fm_detections *list, size_t settled);

#endif
