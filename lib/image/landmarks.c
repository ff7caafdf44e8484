#include "image/landmarks.h"

/* The means are over LFW-a's model-labelled landmarks, made symmetric about x = 125. */
const fm_landmark_row fm_landmark_table[FM_LANDMARK_COUNT] = {
    {"right_eye_outer", {94.0F, 113.3F}, FM_LEFT_EYE_OUTER, FM_RIGHT_EYE},
    {"right_eye_inner", {113.1F, 114.3F}, FM_LEFT_EYE_INNER, FM_RIGHT_EYE},
    {"left_eye_inner", {136.9F, 114.3F}, FM_RIGHT_EYE_INNER, FM_LEFT_EYE},
    {"left_eye_outer", {156.0F, 113.3F}, FM_RIGHT_EYE_OUTER, FM_LEFT_EYE},
    {"nose_right", {112.6F, 143.9F}, FM_NOSE_LEFT, FM_NOSE},
    {"nose_tip", {125.0F, 141.4F}, FM_NOSE_TIP, FM_NOSE},
    {"nose_left", {137.4F, 143.9F}, FM_NOSE_RIGHT, FM_NOSE},
    {"mouth_right", {106.2F, 160.5F}, FM_MOUTH_LEFT, FM_MOUTH},
    {"mouth_left", {143.8F, 160.5F}, FM_MOUTH_RIGHT, FM_MOUTH},
    {"right_eye_top", {102.4F, 110.4F}, FM_LEFT_EYE_TOP, FM_RIGHT_EYE},
    {"right_eye_bottom", {103.6F, 115.9F}, FM_LEFT_EYE_BOTTOM, FM_RIGHT_EYE},
    {"left_eye_top", {147.6F, 110.4F}, FM_RIGHT_EYE_TOP, FM_LEFT_EYE},
    {"left_eye_bottom", {146.4F, 115.9F}, FM_RIGHT_EYE_BOTTOM, FM_LEFT_EYE},
    {"right_brow_outer", {85.7F, 103.8F}, FM_LEFT_BROW_OUTER, FM_RIGHT_EYE},
    {"right_brow_middle", {97.0F, 98.1F}, FM_LEFT_BROW_MIDDLE, FM_RIGHT_EYE},
    {"right_brow_inner", {115.2F, 99.4F}, FM_LEFT_BROW_INNER, FM_RIGHT_EYE},
    {"left_brow_inner", {134.8F, 99.4F}, FM_RIGHT_BROW_INNER, FM_LEFT_EYE},
    {"left_brow_middle", {153.0F, 98.1F}, FM_RIGHT_BROW_MIDDLE, FM_LEFT_EYE},
    {"left_brow_outer", {164.3F, 103.8F}, FM_RIGHT_BROW_OUTER, FM_LEFT_EYE},
    {"nose_root", {125.0F, 110.8F}, FM_NOSE_ROOT, FM_NOSE},
    {"nose_bridge", {125.0F, 125.8F}, FM_NOSE_BRIDGE, FM_NOSE},
    {"lip_top", {125.0F, 155.5F}, FM_LIP_TOP, FM_MOUTH},
    {"lip_bottom", {125.0F, 170.6F}, FM_LIP_BOTTOM, FM_MOUTH},
    {"right_cheek", {97.2F, 141.8F}, FM_LEFT_CHEEK, FM_OUTLINE},
    {"left_cheek", {152.8F, 141.8F}, FM_RIGHT_CHEEK, FM_OUTLINE},
    {"chin", {125.0F, 191.9F}, FM_CHIN, FM_OUTLINE},
    {"right_jaw", {86.2F, 167.6F}, FM_LEFT_JAW, FM_OUTLINE},
    {"left_jaw", {163.8F, 167.6F}, FM_RIGHT_JAW, FM_OUTLINE},
};

const char *fm_landmark_name(size_t index)
{
    return index < FM_LANDMARK_COUNT ? fm_landmark_table[index].name : NULL;
}

void fm_mean_landmarks(fm_box window, int width, int height, fm_point *points)
{
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        const fm_point mean = fm_landmark_table[i].mean;
        points[i] = (fm_point){(mean.x - window.x) * (float)width / window.width,
                               (mean.y - window.y) * (float)height / window.height};
    }
}

void fm_face_mirror(const fm_face *face, fm_face *mirror)
{
    const int width = face->plane.width, count = fm_rgb_plane_count(&face->colour);
    for (int c = 0; c < count; c++) {
        for (int y = 0; y < face->plane.height; y++) {
            const uint8_t *row = fm_plane_row(face->colour.channels[c], y);
            uint8_t *mirrored = fm_plane_row(mirror->colour.channels[c], y);
            for (int x = 0; x < width; x++)
                mirrored[x] = row[width - 1 - x];
        }
    }
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        const fm_point twin = face->points[fm_landmark_table[i].mirrored];
        mirror->points[i] = (fm_point){(float)width - twin.x, twin.y};
    }
}
