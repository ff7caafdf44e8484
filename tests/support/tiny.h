/* Models of every kind that train in milliseconds. Nothing here needs Check to be running. */
#ifndef FM_TESTS_TINY_H
#define FM_TESTS_TINY_H

#include <facemetric/facemetric.h>

#include <stdbool.h>

enum {
    TINY_PEOPLE = 20,
    TINY_SHOTS = 3,
    TINY_SAMPLES = TINY_PEOPLE * TINY_SHOTS,
    TINY_SIDE = 24,   /* of a picture */
    TINY_LENGTH = 12, /* of a vector */
    TINY_ROOM = 4096  /* floats that hold any template or feature vector of these models */
};

typedef enum {
    TINY_RBM,
    TINY_LINEAR,
    TINY_ISA,
    TINY_FUSED,
    TINY_DESCRIPTORS,
    TINY_PHOTO, /* needs the built-in finder */
    TINY_KINDS
} tiny_kind;

const char *tiny_name(tiny_kind kind);
bool tiny_takes_vectors(tiny_kind kind);

/* Samples are numbered person by person. */
const char *tiny_label(size_t sample);
void tiny_values(size_t sample, float *values, size_t count);

/* With its eyes marked. */
fm_status_t tiny_picture(size_t sample, fm_image_t **image);

fm_status_t tiny_options(tiny_kind kind, fm_options_t **options);

/* With all the samples added. */
fm_status_t tiny_trainer(tiny_kind kind, fm_trainer_t **trainer);

fm_status_t tiny_model(tiny_kind kind, fm_model_t **model);

/* Of the first `count` samples. */
fm_status_t tiny_gallery(tiny_kind kind, size_t count, fm_gallery_t **gallery);
fm_status_t tiny_gallery_with(tiny_kind kind, size_t count, const fm_options_t *options,
                              fm_gallery_t **gallery);

fm_status_t tiny_embed(const fm_model_t *model, size_t sample, float face_template[TINY_ROOM]);

/* A copy with a liveness check whose network is empty, so that it can be stored but not run. */
fm_status_t tiny_checking(const fm_model_t *model, fm_model_t **copy);

/* Whether this build can train that kind. */
bool tiny_is_supported(tiny_kind kind);

/* A list of all those pictures, with their labels. */
fm_status_t tiny_pictures(fm_pictures_t **pictures);

/* A list of one picture each of enough other people for a reference set, without labels. */
fm_status_t tiny_strangers(fm_pictures_t **pictures);

#endif
