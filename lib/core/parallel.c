#define _GNU_SOURCE /* NOLINT: the C library's own switch, for sched_getaffinity() */
#include "core/parallel.h"

#include <facemetric/tasks.h>
#include <pthread.h>
#include <sched.h>

enum { MAX_THREADS = 256 };

/* A job can be much shorter than a callback into an interpreter. */
static const double SECONDS_BETWEEN_REPORTS = 0.05;

typedef struct {
    fm_job job;
    void *context;
    size_t count;
    atomic_size_t next, next_worker;

    pthread_mutex_t lock; /* guards the rest, which the threads leave behind as they end */
    fm_status_t status;
    fm_messages messages;
} job_loop;

static void leave_outcome(job_loop *loop, fm_status_t status)
{
    fm_messages *own = fm_thread_messages();
    pthread_mutex_lock(&loop->lock);
    for (size_t i = 0; i < loop->messages.warning_count; i++)
        fm_warn("%s", loop->messages.warnings[i]);
    if (loop->status != FM_OK)
        fm_error_set("%s", loop->messages.error);
    else
        loop->status = status;
    loop->messages = *own;
    pthread_mutex_unlock(&loop->lock);
}

static fm_status_t run_jobs(job_loop *loop, fm_progress progress)
{
    const size_t worker = loop->next_worker++;
    fm_status_t status = FM_OK;
    double next_report = 0;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++) {
        if (progress.listener && fm_seconds_now() >= next_report) {
            status = fm_progress_report(progress, (double)index / (double)loop->count);
            next_report = fm_seconds_now() + SECONDS_BETWEEN_REPORTS;
        }
        if (status == FM_OK)
            status = loop->job(loop->context, index, worker);
        if (status != FM_OK)
            loop->next = loop->count;
    }
    return status;
}

static void *run_thread(void *loop)
{
    leave_outcome(loop, run_jobs(loop, FM_NO_PROGRESS));
    return NULL;
}

/* The set is too small only where there are over a thousand CPUs. */
static size_t usable_cpus(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                               : MAX_THREADS;
}

size_t fm_thread_count(size_t threads)
{
    threads = threads ? threads : usable_cpus();
    return FM_MIN(threads, MAX_THREADS);
}

fm_status_t fm_parallel_for(size_t count, size_t threads, fm_job job, void *context,
                            fm_progress progress)
{
    threads = count > 1 ? fm_thread_count(threads) : 1;
    threads = FM_MIN(threads, count);

    job_loop loop = {
        .job = job, .context = context, .count = count, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t others[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < threads && pthread_create(&others[started], NULL, run_thread, &loop) == 0)
        started++;
    const fm_status_t status = run_jobs(&loop, progress);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    leave_outcome(&loop, status);
    pthread_mutex_destroy(&loop.lock);
    return loop.status;
}

typedef struct {
    fm_task_fn task;
    void *user;
} callers_task;

static fm_status_t run_task(void *context, size_t index, size_t worker)
{
    (void)worker;
    const callers_task *own = context;
    const bool cancels = own->task(own->user, index) != 0;
    fm_enter();
    return cancels ? FM_FAIL(FM_ERROR_CANCELLED, "task %zu has cancelled the others", index)
                   : FM_OK;
}

fm_status_t fm_run_tasks(size_t count, size_t threads, fm_task_fn task, void *user)
{
    fm_enter();
    FM_REQUIRE(task);
    return fm_parallel_for(count, threads, run_task, &(callers_task){task, user}, FM_NO_PROGRESS);
}
