/* Searching a photo with any finder: at which sizes and angles, and which face comes first. */
#ifndef FM_FACE_SEARCH_H
#define FM_FACE_SEARCH_H

#include "face/finder.h"

/* The options `detect.*`. A `min_size` of 0 goes by the picture's size. */
typedef struct {
    float min_size, threshold;
    fm_angles_choice angles;
} fm_detect_settings;

/* For the largest, the list may lack all other faces. To choose one, it may lack turned ones. */
typedef enum { FM_WANT_LARGEST, FM_WANT_TO_CHOOSE, FM_WANT_ALL } fm_wanted_faces;

/* Fills an empty list, by falling prominence. */
fm_status_t fm_search_photo(fm_finder finder, const fm_image_t *image, fm_detect_settings settings,
                            fm_wanted_faces wanted, fm_detections *found);

/* A face's side, or less for one that the picture's edge cuts off: a bystander, as a rule. */
float fm_prominence(fm_finder finder, fm_plane picture, const fm_detection *face);

#endif
