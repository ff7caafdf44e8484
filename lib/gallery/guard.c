#include "gallery/guard.h"

#include <sched.h>
#include <unistd.h>

static void renew_locks(fm_guard *guard)
{
    guard->contents = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    guard->turnstile = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    guard->saving = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void fm_guard_init(fm_guard *guard)
{
    renew_locks(guard);
    atomic_init(&guard->process, getpid());
    atomic_init(&guard->changing, false);
    guard->forked_mid_change = false;
}

/* The first thread of a child to come here renews the locks, and any other waits for it. */
bool fm_guard_is_usable(fm_guard *guard)
{
    const int self = getpid();
    for (int owner = 0; (owner = atomic_load(&guard->process)) != self;) {
        if (owner == -self || !atomic_compare_exchange_strong(&guard->process, &owner, -self)) {
            sched_yield();
            continue;
        }
        renew_locks(guard);
        guard->forked_mid_change = atomic_load(&guard->changing);
        atomic_store(&guard->process, self);
    }
    return !guard->forked_mid_change;
}

void fm_guard_destroy(fm_guard *guard)
{
    pthread_rwlock_destroy(&guard->contents);
    pthread_mutex_destroy(&guard->turnstile);
    pthread_mutex_destroy(&guard->saving);
}

fm_status_t fm_guard_enter(fm_guard *guard, fm_guard_use use)
{
    if (!fm_guard_is_usable(guard))
        return FM_FAIL(FM_ERROR_CONFLICT, "this process was forked while another thread was "
                                          "changing the gallery; load it again");
    if (use == FM_SAVING) {
        pthread_mutex_lock(&guard->saving);
        return FM_OK;
    }
    pthread_mutex_lock(&guard->turnstile);
    if (use == FM_READING) {
        pthread_rwlock_rdlock(&guard->contents);
    } else {
        pthread_rwlock_wrlock(&guard->contents);
        atomic_store(&guard->changing, true);
    }
    pthread_mutex_unlock(&guard->turnstile);
    return FM_OK;
}

void fm_guard_leave(fm_guard *guard, fm_guard_use use)
{
    if (use == FM_WRITING)
        atomic_store(&guard->changing, false);
    if (use == FM_SAVING)
        pthread_mutex_unlock(&guard->saving);
    else
        pthread_rwlock_unlock(&guard->contents);
}
