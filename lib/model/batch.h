/* The outcome of a call on many pictures, where each may fail alone, on any thread. */
#ifndef FM_MODEL_BATCH_H
#define FM_MODEL_BATCH_H

#include "core/status.h"

#include <pthread.h>

typedef struct {
    fm_status_t *statuses; /* the caller's, or NULL */
    pthread_mutex_t lock;
    size_t first_failure;
    fm_status_t status;
    char error[FM_ERROR_SIZE];
} fm_batch_outcome;

#define FM_BATCH_OUTCOME(statuses)                                                                 \
    {                                                                                              \
        statuses, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX                                              \
    }

/* Notes a picture's status, and this thread's error sentence with it. */
void fm_batch_record(fm_batch_outcome *outcome, size_t index, fm_status_t status);

/* Makes the failure of the lowest index this thread's own, and returns it. */
fm_status_t fm_batch_finish(fm_batch_outcome *outcome);

#endif
