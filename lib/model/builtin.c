#include "model/builtin.h"

/* Defines name_start and name_end around a file's bytes, in read-only memory. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" path "\"\n" #name "_end:\n"       \
            ".popsection\n");                                                                      \
    extern const char name##_start[] __attribute__((visibility("hidden")));                        \
    extern const char name##_end[] __attribute__((visibility("hidden")))

#ifdef FM_BUILTIN_FINDER
EMBED(finder, FM_BUILTIN_FINDER);
#endif
#ifdef FM_BUILTIN_MODEL
EMBED(model, FM_BUILTIN_MODEL);
#endif

fm_blob fm_builtin_finder(void)
{
#ifdef FM_BUILTIN_FINDER
    return (fm_blob){finder_start, (size_t)finder_end - (size_t)finder_start};
#else
    return (fm_blob){0};
#endif
}

fm_blob fm_builtin_model(void)
{
#ifdef FM_BUILTIN_MODEL
    return (fm_blob){model_start, (size_t)model_end - (size_t)model_start};
#else
    return (fm_blob){0};
#endif
}
