#define _GNU_SOURCE /* NOLINT: the C library's own switch, for dl_iterate_phdr() */
#include "core/library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* The first object is the program. One that is linked dynamically names its interpreter. */
static int note_interpreter(struct dl_phdr_info *program, size_t size, void *has_one)
{
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++)
        *(bool *)has_one |= program->dlpi_phdr[i].p_type == PT_INTERP;
    return 1;
}

static bool is_static_program(void)
{
    bool has_interpreter = false;
    dl_iterate_phdr(note_interpreter, &has_interpreter);
    return !has_interpreter;
}

fm_status_t fm_check_can_load(const char *purpose)
{
    if (is_static_program())
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "%s need a library that a static program cannot load; link without -static",
                       purpose);
    return FM_OK;
}

static fm_status_t load(fm_library *library)
{
    FM_TRY(fm_check_can_load(library->purpose));
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL), *function = handle;
    for (size_t i = 0; function && library->names[i]; i++) {
        function = dlsym(handle, library->names[i]);
        memcpy((char *)library->pointers + i * sizeof function, (const void *)&function,
               sizeof function);
    }
    if (function)
        return FM_OK;
    fm_error_set("%s need a library that cannot be loaded (%s); install %s", library->purpose,
                 dlerror(), library->package);
    if (handle)
        dlclose(handle);
    return FM_ERROR_UNSUPPORTED;
}

fm_status_t fm_library_load(fm_library *library)
{
    pthread_mutex_lock(&library->lock);
    const fm_status_t status = library->loaded ? FM_OK : load(library);
    library->loaded = status == FM_OK;
    pthread_mutex_unlock(&library->lock);
    return status;
}

bool fm_library_is_resident(const fm_library *library)
{
    void *handle = is_static_program() ? NULL : dlopen(library->file, RTLD_NOW | RTLD_NOLOAD);
    if (handle)
        dlclose(handle);
    return handle != NULL;
}

fm_status_t fm_library_left_out(const char *purpose, const char *package)
{
    return FM_FAIL(FM_ERROR_UNSUPPORTED, "this build takes no %s; install %s, and build it again",
                   purpose, package);
}
