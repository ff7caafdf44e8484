/* Made-up people as vectors, and models whose templates are those very vectors. */
#ifndef FM_TESTS_CROWD_H
#define FM_TESTS_CROWD_H

#include "core/random.h"
#include "learn/dataset.h"
#include "support/support.h"

/* A photo is its person's centre, drawn from N(0, I), plus noise. */
typedef struct {
    size_t length;
    float noise;
    bool unit; /* scaled to length 1; without that, photos near the origin are near everyone */
} crowd_kind;

/* `people` x `each` labelled photos, person by person, in `arena`. */
fm_dataset draw_crowd(crowd_kind kind, size_t people, size_t each, fm_random *random,
                      fm_arena *arena);

static inline const float *photo_of(const fm_dataset *crowd, size_t sample)
{
    return crowd->table.rows[sample];
}

/* A model that learns nothing, calibrated on such people. `settings` are for make_options(). */
fm_model_t *make_plain_model(crowd_kind kind, size_t people, const char *settings);

#endif
