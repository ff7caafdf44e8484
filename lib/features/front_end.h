/*
 * A front end: any way to get from a face's working picture to features.
 *
 * The option `features` lists a branch's feature sets. A word alone names a front end, which makes
 * that one set. A run of DESCRIPTOR@REGION goes to the front end "descriptors" as a whole.
 */
#ifndef FM_FEATURES_FRONT_END_H
#define FM_FEATURES_FRONT_END_H

#include "face/crop.h"
#include "face/faces.h"
#include "features/layout.h"
#include "features/words.h"

/* The bounds hold for a model as a whole, so its front ends share one of these. */
typedef struct {
    size_t most_values;
    size_t values, patches; /* taken so far; 0 at first */
    double work;
} fm_feature_budget;

/* The sets that one front end is to make. */
typedef struct {
    const fm_word *words;
    size_t first, count; /* among the sets of the branch */
    fm_feature_budget *budget;
} fm_feature_sets;

typedef struct fm_front_end_type fm_front_end_type;

/* It never changes once it is made, so threads share it. */
typedef struct {
    const fm_front_end_type *type;
    fm_crop crop;
    fm_layout layout; /* with offsets and sets counted from its own first */
    const void *state;
    fm_record_part parameters;

    /* Of a network or a base model, whose values tell people apart as they are. */
    bool is_embedding, has_unit_length;
    const char *summary; /* for people to read */
    const char *guess;   /* the family, if only its shapes told that */
} fm_front_end;

struct fm_front_end_type {
    fm_kind kind;

    /*
     * Sets the crop, the layout and the state of `made`, in `arena`. The parameters may come from a
     * file, so this bounds sizes and work.
     */
    fm_status_t (*configure)(fm_parameters *source, fm_feature_sets sets, fm_arena *arena,
                             fm_front_end *made);

    /* Writes `layout.length` finite values. The face's points may lie anywhere. */
    fm_status_t (*describe)(const void *state, const fm_face *face, float *values);

    /* Optional: as that of a finder. */
    fm_status_t (*prepare)(const void *state);

    /* In place of a crop and `describe`, for one that aligns and mirrors a face by itself. */
    fm_status_t (*embed)(const void *state, const fm_image_t *image, const fm_faces_t *faces,
                         size_t index, float *values);
};

extern const fm_front_end_type fm_descriptor_front_end, fm_network_front_end_1,
    fm_network_front_end;

/* Every revision of every front end, and then NULL. See kinds.c. */
extern const fm_kind *const *const fm_front_end_kinds;

/* Takes values from the budget; FM_ERROR_LIMIT where it has too few left. */
fm_status_t fm_budget_take(fm_feature_budget *budget, size_t values);

/* For a `configure` whose values are one block: takes them from the budget, and sets the layout. */
fm_status_t fm_front_end_one_block(fm_front_end *made, size_t length, fm_feature_budget *budget,
                                   fm_arena *arena);

/* Puts the number and the word of a set before the error sentence, if `status` is a failure. */
fm_status_t fm_name_set(fm_status_t status, fm_word word, size_t index);

#endif
