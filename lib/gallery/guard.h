/*
 * The locks of one gallery among threads: many readers or one writer, and apart from that one save
 * at a time. A forked child gets fresh locks, since the threads that held its parent's are not
 * there to let go.
 */
#ifndef FM_GALLERY_GUARD_H
#define FM_GALLERY_GUARD_H

#include "core/status.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    pthread_rwlock_t contents;
    pthread_mutex_t turnstile; /* a waiting writer holds it, which keeps new readers out */
    pthread_mutex_t saving;
    atomic_int process; /* whose locks these are; negated while it renews them */
    atomic_bool changing;
    bool forked_mid_change;
} fm_guard;

typedef enum {
    FM_READING,
    FM_WRITING,
    FM_SAVING /* taken before either of the others */
} fm_guard_use;

void fm_guard_init(fm_guard *guard);

void fm_guard_destroy(fm_guard *guard);

/* False in a child that was forked during a change: it may neither use nor free the contents. */
bool fm_guard_is_usable(fm_guard *guard);

/* Waits for its turn. Fails only where the guard is not usable. */
fm_status_t fm_guard_enter(fm_guard *guard, fm_guard_use use);
void fm_guard_leave(fm_guard *guard, fm_guard_use use);

#endif
