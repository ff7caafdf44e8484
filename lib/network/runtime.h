/* ONNX Runtime, which is loaded at first use and then stays for the life of the process. */
#ifndef FM_NETWORK_RUNTIME_H
#define FM_NETWORK_RUNTIME_H

#include "core/status.h"

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtEnv OrtEnv;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtValue OrtValue;

enum {
    FM_ORT_API_VERSION = 8,
    FM_ORT_LOG_FATAL = 4,
    FM_ORT_FLOAT = 1,
    FM_ORT_DEVICE_ALLOCATOR = 0,
    FM_ORT_DEFAULT_MEMORY = 0
};

/* What OrtGetApiBase() returns. */
typedef struct {
    const void *(*GetApi)(uint32_t version);
} fm_ort_api_base;

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member. */
#define ENTRY(position, result, name, parameters) result(*name) parameters;
#include "network/runtime.def"
#undef ENTRY

    OrtEnv *environment;
    OrtMemoryInfo *memory;
    OrtAllocator *allocator;
} fm_runtime;

/* FM_ERROR_UNSUPPORTED where there is none. A later call tries again. */
fm_status_t fm_runtime_load(const fm_runtime **runtime);

/* Frees `failure`. Unless that is NULL, it gives FM_ERROR_FORMAT with the runtime's reason. */
fm_status_t fm_runtime_check(const fm_runtime *runtime, OrtStatus *failure);

#endif
