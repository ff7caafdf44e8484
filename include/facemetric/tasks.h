/**
 * @file
 * The library's threads, for the caller's own work on many pictures or templates.
 *
 * Threads: any.
 */
#ifndef FACEMETRIC_TASKS_H
#define FACEMETRIC_TASKS_H

#include <facemetric/status.h>

FM_BEGIN_DECLS

/** One task, which may call the library. It runs beside others, on any of the threads. It returns 0
 * to go on. Anything else ends the call with FM_ERROR_CANCELLED, once the running tasks finish. */
typedef int (*fm_task_fn)(void *user, size_t index);

/**
 * Runs `task` once for each index below `count`, in no order, and returns when all have finished.
 * Where a thread cannot be started, the others do its work. Messages of the tasks' own calls are
 * theirs to read, and are not passed on.
 *
 * @param count   The number of tasks.
 * @param threads At most this many, the caller's among them; 0 is one for each CPU.
 * @param task    The work.
 * @param user    Optional: passed to `task`.
 */
FM_API fm_status_t fm_run_tasks(size_t count, size_t threads, fm_task_fn task, void *user);

FM_END_DECLS

#endif
