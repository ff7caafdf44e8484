/* Random variations of the training pictures, standing in for the photos that users will bring. */
#ifndef FINDER_SCENE_H
#define FINDER_SCENE_H

#include "corpus.h"

#include "core/random.h"

typedef struct {
    fm_pyramid pyramid; /* It owns its first octave too. */
    fm_shape shape;     /* Of the face, if there is one. */
} drawn_scene;

/* The face turned, scaled, stretched, mirrored, cropped, relit, blurred and made noisy. */
drawn_scene scene_with_face(const labelled_thumbnail *thumbnail, fm_random *random);

/* A part of a background, or a thumbnail on its side or its head, which adds clothes and lettering.
 */
drawn_scene scene_without_face(const picture_set *pictures, fm_random *random);

void scene_release(drawn_scene *scene);

/* The mean shape, placed on the face about as badly as the cascade or a caller's box might. */
fm_shape scene_rough_shape(const drawn_scene *scene, fm_random *random);

/* The mean distance between two shapes' points, in the reference frame of `truth`. */
float shape_error(const fm_shape *shape, const fm_shape *truth);

float uniform_between(fm_random *random, float low, float high);

#endif
