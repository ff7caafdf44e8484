/*
 * A picture and its halvings, from which the finder draws many small views at any scale. A view
 * costs the same however large the picture is.
 */
#ifndef FM_FACE_CASCADE_PYRAMID_H
#define FM_FACE_CASCADE_PYRAMID_H

#include "face/shape.h"

enum { FM_PYRAMID_OCTAVES = 16 };

typedef struct {
    fm_plane octaves[FM_PYRAMID_OCTAVES]; /* The first is the picture, which is borrowed. */
    int count;
    uint8_t *storage;
} fm_pyramid;

fm_status_t fm_pyramid_build(const fm_plane *picture, fm_pyramid *pyramid);
void fm_pyramid_release(fm_pyramid *pyramid);

/*
 * Fills `view` bilinearly from the octave nearest in scale. `placement` takes the view's
 * coordinates to the picture's, and may be anything at all. The picture's edge pixels repeat
 * outwards.
 */
void fm_pyramid_draw(const fm_pyramid *pyramid, fm_similarity placement, const fm_plane *view);

#endif
