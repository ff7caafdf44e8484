#include "core/presets.h"

#include <string.h>

#include "core/keys/presets_isa.def"

static const char RBM[] =
    "features=lbp@face,lbp@left_eye,lbp@right_eye,lbp@mouth,gabor@face,sift@face\n"
    "sqrt=true\n"
    "gabor.step=8\n"
    "set.4.illumination=tan-triggs\n"
    "sift.sigma=0\n"
    "sift.sqrt_gradients=true\n"
    "set.5.cells=8x8\n"
    "set.5.unit_sum=true\n"
    "mirror=true\n"
    "reduce=lda\n"
    "rbm.hidden=512\n"
    "rbm.beta=1,3,10\n";

/* The rest of the paper's settings are the table's defaults. */
static const char RBM_PAPER[] =
    "features=pixels@face,pixels@left_eye,pixels@right_eye,pixels@mouth\n"
    "rbm.average=false\n"
    "rbm.early_stop=false\n"
    "normalize=false\n";

fm_status_t fm_preset_find(const char *name, const char **lines)
{
    static const struct {
        const char *name, *lines;
    } PRESETS[] = {{"rbm", RBM}, {"rbm-paper", RBM_PAPER}, {"isa", ISA}, {"isa-paper", ISA_PAPER}};

    for (size_t i = 0; i < FM_COUNT_OF(PRESETS); i++) {
        if (!name || strcmp(name, PRESETS[i].name) == 0) {
            *lines = PRESETS[i].lines;
            return FM_OK;
        }
    }
    return FM_FAIL(FM_ERROR_ARGUMENT,
                   "unknown preset '%.100s'; choose rbm, rbm-paper, isa or isa-paper", name);
}
