#include "core/timeout.h"

#include "core/memory.h"
#include "core/options.h"
#include "core/progress.h"

#include <time.h>

/*
 * A signal that arrives between two pauses goes unseen, so the pauses grow longer as the wait goes
 * on.
 */
static const double SHORTEST_PAUSE = 0.001, LONGEST_PAUSE = 0.02, PAUSE_PER_WAIT = 0.05;

fm_timeout fm_timeout_of(const fm_options_t *options)
{
    return (fm_timeout){fm_option_number(options, FM_KEY_GALLERY_LOCK_TIMEOUT, FM_WHOLE_MODEL),
                        fm_option_flag(options, FM_KEY_GALLERY_INTERRUPTIBLE, FM_WHOLE_MODEL)};
}

fm_status_t fm_timeout_wait(fm_timeout timeout, double start)
{
    const double waited = fm_seconds_now() - start;
    if (waited >= timeout.seconds)
        return FM_ERROR_CONFLICT;
    const double pause = FM_CLAMP(PAUSE_PER_WAIT * waited, SHORTEST_PAUSE, LONGEST_PAUSE);
    const bool slept = nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * pause)}, NULL) == 0;
    return slept || !timeout.interruptible ? FM_OK : FM_ERROR_CANCELLED;
}

fm_status_t fm_fail_interrupted(const char *path)
{
    return FM_FAIL(FM_ERROR_CANCELLED, "%.600s is still locked, and a signal ended the wait", path);
}
