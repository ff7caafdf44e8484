#include "core/progress.h"

#include <time.h>

double fm_seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double position(fm_progress progress, double fraction)
{
    return progress.begin + FM_CLAMP(fraction, 0, 1) * (progress.end - progress.begin);
}

fm_progress fm_progress_part(fm_progress whole, double begin, double end, const char *stage)
{
    return (fm_progress){whole.listener, stage ? stage : whole.stage, position(whole, begin),
                         position(whole, end), whole.run};
}

fm_progress fm_progress_step(fm_progress whole, size_t index, size_t count)
{
    return fm_progress_part(whole, (double)index / (double)count,
                            (double)(index + 1) / (double)count, NULL);
}

fm_status_t fm_progress_report(fm_progress progress, double fraction)
{
    fm_listener *listener = progress.listener;
    if (!listener)
        return FM_OK;
    if (listener->lacks_memory)
        return FM_ERROR_MEMORY;
    bool stop = false;
    if (listener->callback) {
        /* The callback may call the library, which would clear the warnings gathered so far. */
        const fm_messages kept = *fm_thread_messages();
        listener->reported = FM_MAX(listener->reported, position(progress, fraction));
        stop = listener->callback(listener->user, progress.stage, listener->reported) != 0;
        *fm_thread_messages() = kept;
    }
    if (stop || (listener->cancelled && atomic_load(listener->cancelled)))
        return FM_FAIL(FM_ERROR_CANCELLED, "cancelled while %s", progress.stage);
    return FM_OK;
}
