/* A loop over threads that are joined before it returns. Never put it around BLAS calls. */
#ifndef FM_CORE_PARALLEL_H
#define FM_CORE_PARALLEL_H

#include "core/progress.h"

/* `worker` numbers the thread from 0, for state that its jobs share. */
typedef fm_status_t (*fm_job)(void *context, size_t index, size_t worker);

/*
 * The number of threads that a request for `threads` gives: 0 means one for each CPU that the
 * calling thread may run on.
 */
size_t fm_thread_count(size_t threads);

/*
 * Runs `job` for each index below `count`, on at most `threads` threads, the caller's among them;
 * 0 means one for each CPU. A failure stops the loop, and becomes the caller's error. Warnings
 * reach the caller too. Where a thread cannot be started, the others do its work.
 */
fm_status_t fm_parallel_for(size_t count, size_t threads, fm_job job, void *context,
                            fm_progress progress);

#endif
