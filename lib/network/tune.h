/* Rewriting a network so that ONNX Runtime evaluates the same function faster. */
#ifndef FM_NETWORK_TUNE_H
#define FM_NETWORK_TUNE_H

#include "core/container.h"

/* From a file that passes fm_onnx_check(). The new bytes are for free(). */
fm_status_t fm_onnx_tune(fm_blob file, void **bytes, size_t *size);

#endif
