#include "kernels/ferns.h"

static int16_t score_window(const fm_fern_stages *ferns, const uint8_t *values)
{
    const int32_t *offsets = ferns->offsets;
    const int8_t *votes = ferns->votes;
    int score = 0;
    for (int stage = 0; stage < ferns->stage_count; stage++) {
        for (int fern = 0; fern < FM_FERNS_PER_STAGE; fern++) {
            int leaf = 0;
            for (int depth = 0; depth < FM_FERN_DEPTH; depth++, offsets += 2)
                leaf = 2 * leaf + (values[offsets[0]] > values[offsets[1]]);
            score += votes[leaf];
            votes += FM_FERN_LEAVES;
        }
        if (score < ferns->thresholds[stage])
            return FM_FERN_REJECTED;
    }
    return (int16_t)score;
}

static bool score(const fm_fern_stages *ferns, const uint8_t *values, int count,
                  int16_t scores[FM_FERN_LANES])
{
    bool passed = false;
    for (int lane = 0; lane < count; lane++) {
        scores[lane] = score_window(ferns, values + lane);
        passed |= scores[lane] != FM_FERN_REJECTED;
    }
    return passed;
}

const fm_fern_kernels fm_ferns_plain = {score};
