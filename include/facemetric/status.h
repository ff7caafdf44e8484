/**
 * @file
 * Status codes, messages, and the rules that every call follows.
 *
 * - **Failure.** A call that can fail returns fm_status_t. After a failure its out-handle is NULL
 *   and existing objects are unchanged. The library never prints, exits or aborts.
 * - **NULL.** A pointer may be NULL only where its comment says "optional". Any other NULL gives
 *   FM_ERROR_ARGUMENT, and so does an index out of range. A plain getter then gives NaN for a
 *   `double`, 0 for a `size_t` and NULL for a pointer.
 * - **Ownership.** Inputs are borrowed for the call. Arrays go into the caller's buffer, whose
 *   `capacity` counts elements; one that is too short gives FM_ERROR_BUFFER and is left untouched.
 *   Each `fm_*_destroy` takes NULL, and handles may be destroyed in any order.
 * - **Messages** are per thread. Only calls that return fm_status_t change them.
 * - **Enums** have the size of an `int`, and only grow.
 * - **Strings** are NUL-terminated bytes, by convention UTF-8. Numbers in them have a decimal
 *   point in every locale.
 * - **Threads.** Each handle states its rule. The library's own threads end before the call that
 *   started them returns, so a host may fork between calls. OpenBLAS, which trains, has
 *   threads of its own, and under a tight `ulimit -v` may hang as it loads, before any call.
 */
#ifndef FACEMETRIC_STATUS_H
#define FACEMETRIC_STATUS_H

#include <stddef.h>
#include <stdint.h>

/** @cond */
#if defined(__GNUC__)
#define FM_API __attribute__((visibility("default")))
#else
#define FM_API
#endif

#ifdef __cplusplus
#define FM_BEGIN_DECLS extern "C" {
#define FM_END_DECLS }
#else
#define FM_BEGIN_DECLS
#define FM_END_DECLS
#endif
/** @endcond */

FM_BEGIN_DECLS

#define FM_VERSION_MAJOR 1 /**< Of these headers. Also the shared library's soname. */
#define FM_VERSION_MINOR 2 /**< Grows when something is added. */
#define FM_VERSION_PATCH 0 /**< Grows when something is corrected. */

/** The outcome of a call. Later releases may add failures: treat all but FM_OK as one. */
typedef enum fm_status {
    FM_OK = 0,              /**< Success, perhaps with warnings. */
    FM_ERROR_ARGUMENT = 1,  /**< A NULL, a wrong size, a bad option or a value out of range. */
    FM_ERROR_MEMORY = 2,    /**< An allocation failed. */
    FM_ERROR_IO = 3,        /**< A file could not be read or written. */
    FM_ERROR_FORMAT = 4,    /**< The bytes are damaged, cut off, or of another kind. */
    FM_ERROR_VERSION = 5,   /**< The file is from a newer release. */
    FM_ERROR_LIMIT = 6,     /**< The input is beyond a `limit.*` option. */
    FM_ERROR_BUFFER = 7,    /**< The caller's buffer is too short. */
    FM_ERROR_NO_FACE = 8,   /**< The picture shows no face. Neither "unknown" nor "different". */
    FM_ERROR_AMBIGUOUS = 9, /**< The picture shows several faces of about one size. */
    FM_ERROR_DATA = 10,     /**< The samples or scores are not enough to learn or measure from. */
    FM_ERROR_CALIBRATION = 11, /**< The model's calibration does not support what was asked. */
    FM_ERROR_NOT_FOUND = 12,   /**< No such file, person or source. */
    FM_ERROR_CONFLICT = 13,    /**< The file changed since it was loaded, or two models differ. */
    FM_ERROR_UNSUPPORTED = 14, /**< This model or this build cannot do that. */
    FM_ERROR_CANCELLED = 15,   /**< The caller asked to stop. */
    FM_ERROR_QUALITY = 16,     /**< Under `enroll.checks=refuse`: the photo is poor. */
    FM_ERROR_DUPLICATE = 17    /**< A label is taken; or under that too, it is not this face's. */
} fm_status_t;

/** The release of the library in use, as "MAJOR.MINOR.PATCH". */
FM_API const char *fm_version(void);

/**
 * Why this thread's latest fm_status_t call failed: a sentence for people, which names the file,
 * the value and the remedy. Empty after a success. Valid until this thread's next such call.
 */
FM_API const char *fm_last_error(void);

/**
 * A warning from this thread's latest fm_status_t call, counted from 0; NULL after the last one.
 * Valid until this thread's next such call.
 */
FM_API const char *fm_last_warning(size_t index);

/**
 * Hears of long work, on the thread that started it.
 *
 * @param user     The pointer given with the callback.
 * @param stage    A few words on the work under way, for people; valid during the callback.
 * @param fraction The part of the whole call that is done: an estimate from 0 to 1, never falling.
 * @return 0 to go on; anything else ends the call with FM_ERROR_CANCELLED.
 */
typedef int (*fm_progress_fn)(void *user, const char *stage, double fraction);

/** Frees the bytes that a `*_save_memory` call returned. Takes NULL. */
FM_API void fm_free(void *bytes);

FM_END_DECLS

#endif
