#include "model/builtin.h"

#ifdef FM_BUILTIN_MODEL
#include "builtin_stamp.h"

/* Defines name_start and name_end around a file's bytes, in read-only memory. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" path "\"\n" #name "_end:\n"       \
            ".popsection\n");                                                                      \
    extern const char name##_start[] __attribute__((visibility("hidden")));                        \
    extern const char name##_end[] __attribute__((visibility("hidden")))

EMBED(finder, FM_BUILTIN_FINDER);
EMBED(model, FM_BUILTIN_MODEL);
EMBED(earlier, FM_EARLIER_SUPPLEMENT);
EMBED(dlib, FM_DLIB_SUPPLEMENT);

#define BLOB(name) ((fm_blob){name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start})
#else
#define BLOB(name) ((fm_blob){0})
#endif

fm_blob fm_builtin_finder(void)
{
    return BLOB(finder);
}

fm_blob fm_builtin_model(void)
{
    return BLOB(model);
}

fm_blob fm_earlier_supplement(void)
{
    return BLOB(earlier);
}

fm_blob fm_dlib_supplement(void)
{
    return BLOB(dlib);
}
