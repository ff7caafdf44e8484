/* How long to wait for a lock that somebody else holds. */
#ifndef FM_CORE_TIMEOUT_H
#define FM_CORE_TIMEOUT_H

#include <facemetric/options.h>
#include <stdbool.h>

typedef struct {
    double seconds;
    bool interruptible;
} fm_timeout;

/* From the keys `gallery.*`. */
fm_timeout fm_timeout_of(const fm_options_t *options);

/*
 * Pauses before the next try of a wait that began at `start`, by fm_seconds_now(). Sets no message.
 * FM_ERROR_CONFLICT once the time is up, and FM_ERROR_CANCELLED where a signal may end it and did.
 */
fm_status_t fm_timeout_wait(fm_timeout timeout, double start);

fm_status_t fm_fail_interrupted(const char *path);

#endif
