/* The walk through an ONNX file that looks for external data, and the rewriting of one. */
#include "fuzz.h"

#include "network/onnx.h"
#include "network/tune.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fm_enter();
    fm_blob file = {bytes, size};
    void *tuned = NULL;
    if (succeeds(fm_onnx_check(file)) && succeeds(fm_onnx_tune(file, &tuned, &size)))
        PROMISE(succeeds(fm_onnx_check((fm_blob){tuned, size})));
    free(tuned);
    return 0;
}
