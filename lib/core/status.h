/* Errors and warnings. Both live in thread-local storage, so reporting them cannot fail. */
#ifndef FM_CORE_STATUS_H
#define FM_CORE_STATUS_H

#include "core/text.h"

#include <facemetric/status.h>

#include <stdbool.h>

#define FM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define FM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FM_CLAMP(value, low, high) FM_MIN(FM_MAX(value, low), high)

/* Returns a failure to the caller. Only for functions that have nothing to free. */
#define FM_TRY(call)                                                                               \
    do {                                                                                           \
        const fm_status_t tried = (call);                                                          \
        if (tried != FM_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Sets the error sentence and evaluates to `status`. A macro, so that analysers see the value. */
#define FM_FAIL(status, ...) (fm_error_set(__VA_ARGS__), (status))

/* Refuses a NULL argument of a public call. */
#define FM_REQUIRE(pointer)                                                                        \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FM_FAIL(FM_ERROR_ARGUMENT, "%s: `%s` must not be NULL", __func__, #pointer);    \
    } while (0)

/* Opens a public call that makes a handle: clears the messages, then checks and clears `out`. */
#define FM_ENTER_MAKING(out)                                                                       \
    do {                                                                                           \
        fm_enter();                                                                                \
        FM_REQUIRE(out);                                                                           \
        *(out) = NULL;                                                                             \
    } while (0)

enum { FM_ERROR_SIZE = 1024, FM_WARNING_SIZE = 512, FM_MAX_WARNINGS = 8 };

typedef struct {
    char error[FM_ERROR_SIZE];
    char warnings[FM_MAX_WARNINGS][FM_WARNING_SIZE];
    size_t warning_count;
} fm_messages;

/* This thread's messages, to copy across a callback or to another thread. */
fm_messages *fm_thread_messages(void);

/* Clears the messages. Every public fm_status_t call starts so, hence none calls another. */
void fm_enter(void);

void fm_error_set(const char *format, ...) FM_PRINTF(1);

/* Puts "CONTEXT: " before the error sentence if `status` is a failure, and returns `status`. */
fm_status_t fm_error_context(fm_status_t status, const char *context);

/* "cannot ACTION PATH: REASON" from errno, as FM_ERROR_NOT_FOUND, _MEMORY or _IO. */
fm_status_t fm_fail_errno(const char *action, const char *path);

/* FM_ERROR_BUFFER unless `capacity` holds `needed` elements. */
fm_status_t fm_check_capacity(size_t capacity, size_t needed);

/* Adds a warning, unless it is there already or there is no space left. */
void fm_warn(const char *format, ...) FM_PRINTF(1);

#endif
