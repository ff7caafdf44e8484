/* A model that loads can be used, and saved in a form that loads again. */
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t *file = resealed_copy(bytes, size);
    fm_model_t *model = NULL;
    const bool loaded = succeeds(fm_model_load_memory(file, size, low_limits(), &model));
    free(file);
    if (!loaded)
        return 0;
    free(use_model(model));
    void *saved = NULL;
    PROMISE(succeeds(fm_model_save_memory(model, &saved, &size)));
    fm_model_destroy(model);
    PROMISE(succeeds(fm_model_load_memory(saved, size, low_limits(), &model)));
    fm_model_destroy(model);
    fm_free(saved);
    return 0;
}
