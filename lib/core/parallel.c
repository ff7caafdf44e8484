#include "core/parallel.h"

#include <pthread.h>
#include <unistd.h>

enum { MAX_THREADS = 256 };

typedef struct {
    fm_job job;
    void *context;
    size_t count;
    atomic_size_t next;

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
    fm_status_t status = FM_OK;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++) {
        status = fm_progress_report(progress, (double)index / (double)loop->count);
        if (status == FM_OK)
            status = loop->job(loop->context, index);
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

size_t fm_thread_count(size_t threads)
{
    const long count = threads ? (long)FM_MIN(threads, MAX_THREADS) : sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)FM_CLAMP(count, 1, MAX_THREADS);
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
