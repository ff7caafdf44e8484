#include "kernels/loops.h"

#include <string.h>

static void standardize(const float *inputs, const float *centre, const float *gain, float *outputs,
                        size_t count)
{
    if (centre)
        for (size_t i = 0; i < count; i++)
            outputs[i] = inputs[i] - centre[i];
    else
        memmove(outputs, inputs, count * sizeof *outputs);
    for (size_t i = 0; gain && i < count; i++)
        outputs[i] *= gain[i];
}

static void scale(float *values, float factor, float most, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * factor < most ? values[i] * factor : most;
}

static void drain_counts(int32_t *restrict counts, float share, float *restrict values,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)counts[i] * share;
        counts[i] = 0;
    }
}

#ifdef FM_VECTOR_BUILD
const fm_loop_kernels fm_loops_vector = {standardize, scale, drain_counts};
#else
const fm_loop_kernels fm_loops_plain = {standardize, scale, drain_counts};
#endif
