#define _GNU_SOURCE /* NOLINT: the C library's own switch, for secure_getenv() */
#include "network/runtime.h"

#include "core/library.h"

#include <facemetric/network.h>

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char VARIABLE[] = "FACEMETRIC_ONNXRUNTIME", NO_TELEMETRY[] = "ORT_DISABLE_TELEMETRY";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the rest */
static char hosts_path[PATH_MAX];
static fm_runtime loaded;
static bool ready;

fm_status_t fm_set_onnxruntime(const char *path)
{
    fm_enter();
    path = path ? path : "";
    if (strlen(path) >= sizeof hosts_path)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the path '%.100s...' is too long", path);
    pthread_mutex_lock(&lock);
    memcpy(hosts_path, path, strlen(path) + 1);
    pthread_mutex_unlock(&lock);
    return FM_OK;
}

fm_status_t fm_runtime_check(const fm_runtime *runtime, OrtStatus *failure)
{
    if (!failure)
        return FM_OK;
    fm_error_set("ONNX Runtime says: %.600s", runtime->GetErrorMessage(failure));
    runtime->ReleaseStatus(failure);
    return FM_ERROR_FORMAT;
}

/* Distributions install only a name such as libonnxruntime.so.1.21. The newest is taken. */
static void *open_systems_library(void)
{
    enum { LAST_MINOR = 64 };
    static const char *const PATCHES[] = {"", ".4", ".3", ".2", ".1", ".0"};
    void *library = dlopen("libonnxruntime.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        library = dlopen("libonnxruntime.so", RTLD_NOW | RTLD_LOCAL);
    for (int minor = LAST_MINOR; !library && minor >= FM_ORT_API_VERSION; minor--)
        for (size_t i = 0; !library && i < sizeof PATCHES / sizeof *PATCHES; i++) {
            char name[sizeof "libonnxruntime.so.1.64.4"];
            snprintf(name, sizeof name, "libonnxruntime.so.1.%d%.2s", minor, PATCHES[i]);
            library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        }
    return library;
}

static fm_status_t open_library(void **library)
{
    FM_TRY(fm_check_can_load("networks"));
    const char *variable = secure_getenv(VARIABLE);
    const bool by_variable = variable && *variable;
    const char *path = by_variable ? variable : hosts_path;
    *library = *path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : open_systems_library();
    if (*library)
        return FM_OK;
    if (*path)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "cannot load the ONNX Runtime that %s names: %s",
                       by_variable ? VARIABLE : "the program", dlerror());
    return FM_FAIL(FM_ERROR_UNSUPPORTED,
                   "a network needs ONNX Runtime, which is not installed. Install libonnxruntime, "
                   "or set %s to its file, such as onnxruntime/capi/libonnxruntime.so.1.* of its "
                   "Python package. For Python and its facemetric command, this is enough: "
                   "pip install 'facemetric[network]'",
                   VARIABLE);
}

static fm_status_t find_entries(void *library, fm_runtime *runtime)
{
    const fm_ort_api_base *(*get_base)(void) = NULL;
    void *symbol = dlsym(library, "OrtGetApiBase");
    memcpy((void *)&get_base, (const void *)&symbol, sizeof symbol);
    const char *table = get_base ? get_base()->GetApi(FM_ORT_API_VERSION) : NULL;
    if (!table) {
        dlclose(library);
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "the library is not ONNX Runtime 1.%d or later; set %s to libonnxruntime.so",
                       FM_ORT_API_VERSION, VARIABLE);
    }
#define ENTRY(position, result, name, parameters)                                                  \
    memcpy((void *)&runtime->name, table + (position) * sizeof symbol, sizeof symbol);
#include "network/runtime.def"
#undef ENTRY
    return FM_OK;
}

static fm_status_t start(fm_runtime *ort)
{
    const char *disabled = getenv(NO_TELEMETRY);
    if ((!disabled || strcmp(disabled, "1") != 0) && setenv(NO_TELEMETRY, "1", true) != 0)
        return FM_FAIL(FM_ERROR_MEMORY, "out of memory");
    void *library = NULL;
    FM_TRY(open_library(&library));
    FM_TRY(find_entries(library, ort));
    FM_TRY(
        fm_runtime_check(ort, ort->CreateEnv(FM_ORT_LOG_FATAL, "facemetric", &ort->environment)));
    FM_TRY(fm_runtime_check(ort, ort->DisableTelemetryEvents(ort->environment)));
    FM_TRY(fm_runtime_check(ort, ort->GetAllocatorWithDefaultOptions(&ort->allocator)));
    return fm_runtime_check(ort, ort->CreateCpuMemoryInfo(FM_ORT_DEVICE_ALLOCATOR,
                                                          FM_ORT_DEFAULT_MEMORY, &ort->memory));
}

fm_status_t fm_runtime_load(const fm_runtime **runtime)
{
    pthread_mutex_lock(&lock);
    const fm_status_t status = ready ? FM_OK : start(&loaded);
    ready = status == FM_OK;
    pthread_mutex_unlock(&lock);
    *runtime = &loaded;
    return status;
}
