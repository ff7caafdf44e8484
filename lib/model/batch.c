#include "model/batch.h"

#include <string.h>

void fm_batch_record(fm_batch_outcome *outcome, size_t index, fm_status_t status)
{
    if (outcome->statuses)
        outcome->statuses[index] = status;
    if (status == FM_OK)
        return;
    pthread_mutex_lock(&outcome->lock);
    if (index < outcome->first_failure) {
        outcome->first_failure = index;
        outcome->status = status;
        memcpy(outcome->error, fm_last_error(), sizeof outcome->error);
    }
    pthread_mutex_unlock(&outcome->lock);
}

fm_status_t fm_batch_finish(fm_batch_outcome *outcome)
{
    pthread_mutex_destroy(&outcome->lock);
    fm_error_set("%s", outcome->error);
    return outcome->status;
}
