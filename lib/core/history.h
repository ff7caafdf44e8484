/* What each epoch of a training gave. */
#ifndef FM_CORE_HISTORY_H
#define FM_CORE_HISTORY_H

#include "core/memory.h"
#include "core/progress.h"

typedef struct {
    const char *run;
    size_t number;
    double loss, score;
} fm_epoch;

/* It starts zeroed. */
struct fm_history {
    fm_epoch *epochs;
    size_t count, capacity;
    fm_arena names;
};

/* Leaves it empty. */
void fm_history_clear(fm_history *history);

/* The same progress, with these words added to the name of its run. */
FM_PRINTF(2) fm_progress fm_progress_run(fm_progress whole, const char *format, ...);

/* Notes an epoch of that run if somebody keeps a history, and reports `fraction`. */
fm_status_t fm_progress_epoch(fm_progress progress, double fraction, size_t number, double loss,
                              double score);

#endif
