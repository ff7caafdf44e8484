/* A face finder: any way to get from a picture to faces with their 28 landmarks. */
#ifndef FM_FACE_FINDER_H
#define FM_FACE_FINDER_H

#include "core/parameters.h"
#include "face/detections.h"

/* In pixels. A smaller picture or box holds too little to tell anybody apart. */
enum { FM_SMALLEST_FACE = 5 };

typedef struct {
    float smallest;    /* side of a face, in pixels */
    float threshold;   /* the least score */
    bool largest_only; /* The list may then lack the others. It begins with the same face. */
    float beyond;      /* Faces from this side up are known already, and may be left out; or 0. */
    bool tries_harder; /* Where it sees no face, the finder may take more time. */
} fm_face_search;

/* `state` never changes once it is made, so threads share it. */
typedef struct {
    fm_kind kind;
    float clear_score; /* that of a sharp, frontal face */
    float sure_score;  /* A face that scores less may be a turned one, with the wrong points. */
    int turns;         /* It sees any face in one of this many equal turns of the picture. */

    /* Makes the state in `arena`, from the bytes of the finder's weights and its parameters. */
    fm_status_t (*configure)(fm_parameters *source, fm_blob weights, fm_arena *arena,
                             const void **state);

    /* Fills an empty list, largest face first. */
    fm_status_t (*search)(const void *state, const fm_image_t *image, fm_face_search search,
                          fm_detections *found);

    /*
     * Moves a rough shape, of any pose, onto the face near it, and sets the box and the score.
     * Where it sees no face, the score is -infinity and the rest stays as it is.
     */
    fm_status_t (*refine)(const void *state, const fm_image_t *image, fm_detection *face);

    /* Optional: starts what the finder runs on, so that a call on many pictures fails but once. */
    fm_status_t (*prepare)(const void *state);

    bool is_coarse_first; /* It bounds its own time in a large photo, whatever the smallest face. */
} fm_finder_type;

typedef struct {
    const fm_finder_type *type; /* NULL for none */
    const void *state;
} fm_finder;

extern const fm_finder_type fm_cascade_finder_type, fm_yunet_finder_type_1, fm_yunet_finder_type;

/* Every revision of every finder, and then NULL. See kinds.c. */
extern const fm_kind *const *const fm_finder_kinds;

#endif
