/* Progress and cancelling. Each step reports from 0 to 1 within the part that its caller gave it.
 */
#ifndef FM_CORE_PROGRESS_H
#define FM_CORE_PROGRESS_H

#include "core/status.h"

#include <stdatomic.h>

typedef struct fm_history fm_history;

typedef struct {
    fm_progress_fn callback; /* or NULL */
    void *user;
    const atomic_bool *cancelled; /* or NULL */
    fm_history *history;          /* or NULL */
    double reported;
    bool lacks_memory; /* for its history, which the next report tells */
} fm_listener;

/* Passed by value. A zeroed one reports to nobody. */
typedef struct {
    fm_listener *listener;
    const char *stage;
    double begin, end;
    const char *run; /* of epochs; see history.h */
} fm_progress;

#define FM_NO_PROGRESS ((fm_progress){0})

/* By a clock that never jumps. */
double fm_seconds_now(void);

/* The part from `begin` to `end` of `whole`. A NULL stage keeps the name. */
fm_progress fm_progress_part(fm_progress whole, double begin, double end, const char *stage);

/* The `index`th of `count` equal parts. */
fm_progress fm_progress_step(fm_progress whole, size_t index, size_t count);

/* FM_ERROR_CANCELLED if the caller wants to stop. Call it at least once a second. */
fm_status_t fm_progress_report(fm_progress progress, double fraction);

#endif
