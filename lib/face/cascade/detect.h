/* Finding faces: the cascade proposes, the regressor places the points, and its judge decides. */
#ifndef FM_FACE_CASCADE_DETECT_H
#define FM_FACE_CASCADE_DETECT_H

#include "face/cascade/cascade.h"
#include "face/cascade/regressor.h"
#include "face/detections.h"

/* Appends one candidate for each cluster of the cascade's windows, with the mean shape in its box.
 */
fm_status_t fm_propose_faces(const fm_cascade *cascade, const fm_pyramid *pyramid,
                             fm_side_range sides, fm_detections *candidates);

/* Whether a fitted shape is still about where it started. One with NaN or infinity is not. */
bool fm_shape_stayed(const fm_shape *shape, fm_box start);

/* Fits and judges one candidate. False unless it stays, and reaches `threshold`. */
bool fm_confirm_face(const fm_regressor *regressor, const fm_pyramid *pyramid, float threshold,
                     fm_canvas *canvas, fm_detection *face);

/*
 * Fits and judges the candidates, and keeps the distinct faces that reach `threshold`, largest
 * first. The first `settled` of the list are faces already: they stay as they are, and first.
 */
fm_status_t fm_confirm_faces(const fm_regressor *regressor, const fm_pyramid *pyramid,
                             float threshold, size_t settled, fm_detections *faces);

#endif
