/*
 * All threads are alike. Each begins the next item; whichever finds the oldest result ready takes
 * it, and any ready ones after it, while the others work on.
 */
#include "support/pipeline.h"

#include <pthread.h>

enum { LEAD_PER_THREAD = 32 };

typedef struct {
    arena memory;
    void *result;
    bool ready;
} slot;

typedef struct {
    const pipeline *plan;
    slot *slots; /* a ring */
    size_t slot_count;
    size_t next_begun, next_taken;
    bool taking, stopped;
    pthread_mutex_t lock;
    pthread_cond_t taken;
} crew;

/* Is entered and left with the lock held. */
static void take_ready_results(crew *team)
{
    team->taking = true;
    while (team->slots[team->next_taken % team->slot_count].ready) {
        slot *oldest = &team->slots[team->next_taken % team->slot_count];
        pthread_mutex_unlock(&team->lock);
        const bool go_on = team->plan->take(team->plan->context, team->next_taken, oldest->result);
        arena_free(&oldest->memory);
        pthread_mutex_lock(&team->lock);
        oldest->ready = false;
        team->stopped |= !go_on;
        team->next_taken++;
        pthread_cond_broadcast(&team->taken);
    }
    team->taking = false;
}

static void *serve(void *shared)
{
    crew *team = shared;
    pthread_mutex_lock(&team->lock);
    while (!team->stopped && team->next_begun < team->plan->end) {
        if (team->next_begun - team->next_taken == team->slot_count) {
            pthread_cond_wait(&team->taken, &team->lock);
            continue;
        }
        const size_t item = team->next_begun++;
        slot *own = &team->slots[item % team->slot_count];
        pthread_mutex_unlock(&team->lock);
        own->result = team->plan->work(team->plan->context, item, &own->memory);
        pthread_mutex_lock(&team->lock);
        own->ready = true;
        if (!team->taking)
            take_ready_results(team);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

size_t pipeline_run(const pipeline *plan)
{
    arena scratch = {0};
    crew team = {
        .plan = plan,
        .slot_count = plan->lead ? plan->lead : LEAD_PER_THREAD * plan->threads,
        .next_begun = plan->first,
        .next_taken = plan->first,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .taken = PTHREAD_COND_INITIALIZER,
    };
    team.slots = arena_array(&scratch, team.slot_count, sizeof *team.slots);
    pthread_t *others = arena_array(&scratch, plan->threads, sizeof(pthread_t));
    size_t started = 0;
    while (started + 1 < SMALLER(plan->threads, plan->end - plan->first) &&
           pthread_create(&others[started], NULL, serve, &team) == 0)
        started++;
    serve(&team);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    pthread_cond_destroy(&team.taken);
    pthread_mutex_destroy(&team.lock);
    arena_free(&scratch);
    return team.next_begun;
}
