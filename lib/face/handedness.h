/* Checking the caller's landmarks, which some detectors name by the picture's left and right. */
#ifndef FM_FACE_HANDEDNESS_H
#define FM_FACE_HANDEDNESS_H

#include "face/finder.h"

/*
 * Swaps left and right, with a warning, where the points show that they are swapped. Points that
 * form no face either way are FM_ERROR_ARGUMENT. But where nothing `aligns` the picture, a full set
 * only says where to take descriptors, and gets a warning. The finder may be none.
 */
fm_status_t fm_settle_handedness(fm_finder finder, const fm_image_t *image, bool aligns,
                                 fm_marks *marks);

#endif
