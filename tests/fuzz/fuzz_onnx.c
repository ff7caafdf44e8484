/* The walk through an ONNX file that looks for external data. */
#include "fuzz.h"

#include "network/onnx.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fm_enter();
    succeeds(fm_onnx_check((fm_blob){bytes, size}));
    return 0;
}
