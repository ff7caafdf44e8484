/*
 * Optional libraries. Each serves one file, which is compiled against its header, and is loaded at
 * first use. So no program pays for one that it does not use. That file lists the functions:
 *
 *     #define FUNCTIONS(X) X(first) X(second)
 *     static struct { FUNCTIONS(FM_POINTER_TO) } api;
 *     static fm_library library = FM_LIBRARY("libx.so.1", FUNCTIONS, api, ...);
 */
#ifndef FM_CORE_LIBRARY_H
#define FM_CORE_LIBRARY_H

#include "core/status.h"

#include <pthread.h>

typedef struct {
    const char *file;
    const char *const *names; /* ends with NULL */
    void *pointers;           /* one for each */
    const char *purpose, *package;
    pthread_mutex_t lock;
    bool loaded;
} fm_library;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member. */
#define FM_POINTER_TO(function) __typeof__(function) *function;
#define FM_NAME_OF(function) #function,

/* `purpose` is what needs it, such as "WebP files", and `package` is Debian's. */
#define FM_LIBRARY(file, functions, api, purpose, package)                                         \
    {                                                                                              \
        file, (const char *const[]){functions(FM_NAME_OF) NULL}, &(api), purpose, package,         \
            PTHREAD_MUTEX_INITIALIZER                                                              \
    }

/* Fills in the pointers, once. FM_ERROR_UNSUPPORTED, naming the package, if it is not installed. */
fm_status_t fm_library_load(fm_library *library);

/*
 * FM_ERROR_UNSUPPORTED in a static program. A library that it loaded would bring a second C library
 * with it, and crash.
 */
fm_status_t fm_check_can_load(const char *purpose);

/* Whether it is in this process already, by anybody's doing. */
bool fm_library_is_resident(const fm_library *library);

/* FM_ERROR_UNSUPPORTED, for a build that did not find the header. */
fm_status_t fm_library_left_out(const char *purpose, const char *package);

#endif
