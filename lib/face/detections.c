#include "face/detections.h"

#include <math.h>
#include <stdlib.h>

/* Two boxes show one face when this part of the smaller lies in the larger. */
#define DUPLICATE_OVERLAP 0.5F

/* It bounds what a hostile picture or finder can cost. */
enum { MOST_PLACES = 200000 };

fm_status_t fm_detections_add(fm_detections *list, fm_detection face)
{
    if (list->count >= MOST_PLACES)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "more than %d places in the picture look like a face; raise detect.min_size",
                       MOST_PLACES);
    fm_detection *items = fm_grow(list->items, &list->capacity, list->count + 1, sizeof *items);
    if (!items)
        return FM_ERROR_MEMORY;
    list->items = items;
    list->items[list->count++] = face;
    return FM_OK;
}

static int descending(float first, float second)
{
    return (first < second) - (first > second);
}

static int larger_first(const void *first, const void *second)
{
    const fm_box *one = &((const fm_detection *)first)->box;
    const fm_box *other = &((const fm_detection *)second)->box;
    int order = descending(one->width, other->width);
    order = order ? order : descending(other->y, one->y);
    return order ? order : descending(other->x, one->x);
}

static int surer_first(const void *first, const void *second)
{
    int order =
        descending(((const fm_detection *)first)->score, ((const fm_detection *)second)->score);
    return order ? order : larger_first(first, second);
}

static void sort_from(size_t first, fm_detections *list, int (*compare)(const void *, const void *))
{
    if (list->count > first)
        qsort(list->items + first, list->count - first, sizeof *list->items, compare);
}

void fm_sort_surest_first(fm_detections *list, size_t first)
{
    sort_from(first, list, surer_first);
}

void fm_sort_largest_first(fm_detections *list, size_t first)
{
    sort_from(first, list, larger_first);
}

bool fm_is_duplicate(const fm_detection *faces, size_t count, fm_box box)
{
    for (size_t i = 0; i < count; i++) {
        const float smaller = fminf(fm_box_area(box), fm_box_area(faces[i].box));
        if (fm_box_overlap(box, faces[i].box) > DUPLICATE_OVERLAP * smaller)
            return true;
    }
    return false;
}

void fm_drop_duplicates(fm_detections *list, size_t settled)
{
    fm_sort_surest_first(list, settled);
    size_t kept = settled;
    for (size_t i = settled; i < list->count; i++)
        if (!fm_is_duplicate(list->items, kept, list->items[i].box))
            list->items[kept++] = list->items[i];
    list->count = kept;
    fm_sort_largest_first(list, settled);
}
