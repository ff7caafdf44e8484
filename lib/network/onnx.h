/* What is read of an ONNX file apart from the runtime. */
#ifndef FM_NETWORK_ONNX_H
#define FM_NETWORK_ONNX_H

#include "core/container.h"

/* FM_ERROR_FORMAT unless the bytes are an ONNX model that names no other file. */
fm_status_t fm_onnx_check(fm_blob file);

/* Whether a file that passes that check subtracts and then scales before its first convolution. */
bool fm_onnx_scales_input(fm_blob file);

#endif
