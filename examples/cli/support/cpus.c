#include "support/cpus.h"

#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

size_t usable_cpus(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                               : CPU_SETSIZE;
}

#ifdef WITH_OPENBLAS
#include <cblas.h>

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static bool memory_is_limited(void)
{
    return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
}

void set_blas_threads(size_t threads)
{
    if (!memory_is_limited())
        openblas_set_num_threads((int)threads);
}

/*
 * OpenBLAS starts its threads as it is loaded, and each maps 128 MB or retries for ever. Under a
 * limit on memory the command therefore starts over without them, before any library's constructor.
 */
static void restart_with_one_blas_thread(int count, char **words, char **environment)
{
    enum { MOST_VARIABLES = 4096 };
    static char *changed[MOST_VARIABLES + 1] = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"};
    (void)count;
    if (!memory_is_limited() || (*environment && strcmp(*environment, *changed) == 0 &&
                                 environment[1] && strcmp(environment[1], changed[1]) == 0))
        return;
    for (size_t i = 2; i < MOST_VARIABLES && *environment; i++)
        changed[i] = *environment++;
    execve("/proc/self/exe", words, changed);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const FIRST_OF_ALL)(int, char **,
                                                        char **) = restart_with_one_blas_thread;
#else
void set_blas_threads(size_t threads)
{
    (void)threads;
}
#endif
