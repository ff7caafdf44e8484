#include "model/base.h"

#include "model/builtin.h"

#include <string.h>

fm_status_t fm_base_open(const fm_options_t *options, fm_model_t **base)
{
    const char *name = fm_option_text(options, FM_KEY_BASE, FM_WHOLE_MODEL);
    const bool has_other_source = *fm_option_text(options, FM_KEY_NETWORK, FM_WHOLE_MODEL) ||
                                  *fm_option_text(options, FM_KEY_FINDER, FM_WHOLE_MODEL) ||
                                  fm_option_flag(options, FM_KEY_DISTILL, FM_WHOLE_MODEL);
    *base = NULL;
    if (strcmp(name, "none") == 0)
        return FM_OK;
    if (strcmp(name, "auto") == 0) {
        name = fm_option_text(options, FM_KEY_BASE_DEFAULT, FM_WHOLE_MODEL);
        if (has_other_source || strcmp(name, "none") == 0 ||
            (strcmp(name, "builtin") == 0 && fm_builtin_model().size == 0))
            return FM_OK;
    }
    if (has_other_source)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a base model brings its own finder, and takes the place "
                                          "of a network or a teacher; leave those out");
    fm_model_t *model = NULL;
    fm_status_t status = strcmp(name, "builtin") == 0 ? fm_model_open_builtin(&model)
                                                      : fm_model_read(name, options, &model);
    if (status == FM_OK && !fm_model_can_be_base(model))
        status = FM_FAIL(FM_ERROR_UNSUPPORTED,
                         "%.600s cannot be built on: that takes a model for photos with a "
                         "reference set, and with no base of its own; set base=builtin or none",
                         name);
    return fm_model_hand_over(status, model, base);
}
