/* Showing sorted faces: as a page for --report, and as folders of crops for --output. */
#ifndef CLI_FACE_PICTURES_H
#define CLI_FACE_PICTURES_H

#include "work/sorted_faces.h"

/* Finds out, before the work, whether they can be written. */
bool check_face_pictures(const session *run);

/* Writes those that are asked for. */
bool write_face_pictures(const sorted_faces *all);

#endif
