/* Running YuNet (Wu, Peng and Yu 2023) on a picture. It sees faces of about 10 to 300 pixels. */
#ifndef FM_FACE_YUNET_LOOK_H
#define FM_FACE_YUNET_LOOK_H

#include "face/detections.h"
#include "network/network.h"

typedef struct {
    fm_network *network;
    fm_colours picture;
} fm_yunet;

/* A large picture is shown to the network in tiles. */
typedef struct {
    int side;    /* where the network leaves that open */
    int overlap; /* A larger face may be cut off in every tile, and is left to a coarser scale. */
} fm_tiling;

/* Starts the network. FM_ERROR_FORMAT if it is not YuNet. */
fm_status_t fm_yunet_open(fm_network *network);

/* Appends the faces that the picture shows at this scale, with their duplicates. */
fm_status_t fm_yunet_scan(const fm_yunet *job, float scale, fm_tiling tiling, float threshold,
                          fm_detections *found);

/*
 * Looks at a face upright, and at a size that suits the network. If that shows it again, with a box
 * that differs by less than the factor `most_growth`, the face is replaced.
 */
fm_status_t fm_yunet_look_closely(const fm_yunet *job, float most_growth, fm_detection *face);

#endif
