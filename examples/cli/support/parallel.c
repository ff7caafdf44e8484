#include "support/parallel.h"

#include <pthread.h>

typedef struct {
    size_t count;
    work_fn work;
    take_fn take;
    void *context;
    size_t next_begun, next_taken;
    pthread_mutex_t lock;
    pthread_cond_t taken;
} loop;

/* Each thread works on the next item, and then waits for its turn to take the result. */
static void *serve(void *shared)
{
    loop *all = shared;
    pthread_mutex_lock(&all->lock);
    while (all->next_begun < all->count) {
        const size_t item = all->next_begun++;
        pthread_mutex_unlock(&all->lock);
        arena memory = {0};
        void *result = all->work(all->context, item, &memory);
        pthread_mutex_lock(&all->lock);
        while (all->next_taken != item)
            pthread_cond_wait(&all->taken, &all->lock);
        all->take(all->context, all->next_taken++, result);
        pthread_cond_broadcast(&all->taken);
        arena_free(&memory);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

void run_in_parallel(size_t count, size_t threads, work_fn work, take_fn take, void *context)
{
    loop all = {
        count, work, take, context, 0, 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    arena scratch = {0};
    pthread_t *others = arena_array(&scratch, threads, sizeof(pthread_t));
    size_t started = 0;
    while (started + 1 < SMALLER(threads, count) &&
           pthread_create(&others[started], NULL, serve, &all) == 0)
        started++;
    serve(&all);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    pthread_cond_destroy(&all.taken);
    pthread_mutex_destroy(&all.lock);
    arena_free(&scratch);
}
