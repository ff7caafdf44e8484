/* The one thing that is checked of an ONNX file before the runtime sees it. */
#ifndef FM_NETWORK_ONNX_H
#define FM_NETWORK_ONNX_H

#include "core/container.h"

/* FM_ERROR_FORMAT unless the bytes are an ONNX model that names no other file. */
fm_status_t fm_onnx_check(fm_blob file);

#endif
