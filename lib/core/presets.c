#include "core/presets.h"

#include <string.h>

#include "core/keys/presets_isa.def"

static const char RBM[] = "";

static const char RBM_PAPER[] =
    "features=pixels@face,pixels@left_eye,pixels@right_eye,pixels@mouth\n";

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
