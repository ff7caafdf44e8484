#include "core/patience.h"

#include "core/memory.h"
#include "core/options.h"
#include "core/progress.h"

#include <time.h>

/* A signal between two pauses goes unseen, so they grow with the wait. */
static const double SHORTEST_PAUSE = 0.001, LONGEST_PAUSE = 0.02, PAUSE_PER_WAIT = 0.05;

fm_patience fm_patience_of(const fm_options_t *options)
{
    return (fm_patience){fm_option_number(options, FM_KEY_GALLERY_LOCK_TIMEOUT, FM_WHOLE_MODEL),
                         fm_option_flag(options, FM_KEY_GALLERY_INTERRUPTIBLE, FM_WHOLE_MODEL)};
}

fm_status_t fm_patience_wait(fm_patience patience, double start)
{
    const double waited = fm_seconds_now() - start;
    if (waited >= patience.seconds)
        return FM_ERROR_CONFLICT;
    const double pause = FM_CLAMP(PAUSE_PER_WAIT * waited, SHORTEST_PAUSE, LONGEST_PAUSE);
    const bool slept = nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * pause)}, NULL) == 0;
    return slept || !patience.interruptible ? FM_OK : FM_ERROR_CANCELLED;
}

fm_status_t fm_fail_interrupted(const char *path)
{
    return FM_FAIL(FM_ERROR_CANCELLED, "%.600s is still locked, and a signal ended the wait", path);
}
