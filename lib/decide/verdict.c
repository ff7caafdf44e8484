/* The public face of a verdict. */
#include "decide/decision.h"

#include "core/text.h"

#include <math.h>
#include <stdlib.h>

void fm_verdict_destroy(fm_verdict_t *verdict)
{
    free(verdict);
}

int fm_verdict_same(const fm_verdict_t *verdict)
{
    return verdict && verdict->distance <= verdict->threshold;
}

int fm_verdict_different(const fm_verdict_t *verdict)
{
    return verdict && verdict->different && !fm_verdict_same(verdict);
}

double fm_verdict_distance(const fm_verdict_t *verdict)
{
    return verdict ? verdict->distance : NAN;
}

double fm_verdict_threshold(const fm_verdict_t *verdict)
{
    return verdict ? verdict->threshold : NAN;
}

double fm_verdict_probability(const fm_verdict_t *verdict)
{
    return verdict ? verdict->probability : NAN;
}

const char *fm_verdict_basis(const fm_verdict_t *verdict, size_t index)
{
    static const char *const WORDS[] = {"calibration", "gallery",   "quality",
                                        "rival",       "reference", "liveness"};
    return verdict ? fm_word_of_bit(WORDS, verdict->basis, index) : NULL;
}
