#include "support/cpus.h"

#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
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

static bool has_one_thread(char *const *environment, char *const *settings)
{
    return environment[0] && strcmp(environment[0], settings[0]) == 0 && environment[1] &&
           strcmp(environment[1], settings[1]) == 0;
}

/* The OpenMP build maps a buffer even for one thread. */
static void leave_unless_buffer_fits(void)
{
    static const char MESSAGE[] = "facemetric: out of memory: this build of OpenBLAS needs 129 MB "
                                  "of address space to start; raise the limit (ulimit -v)\n";
    const size_t size = 132 << 20;
    void *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) {
        (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
        _exit(2);
    }
    munmap(room, size);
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
    if (!memory_is_limited())
        return;
    if (openblas_get_parallel() == OPENBLAS_OPENMP)
        leave_unless_buffer_fits();
    if (has_one_thread(environment, changed))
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
