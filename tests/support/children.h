/* For tests that fork. */
#ifndef FM_TESTS_CHILDREN_H
#define FM_TESTS_CHILDREN_H

#include <sys/wait.h>

/* Waits for a child. -1 if a signal ended it. */
static inline int exit_status_of(pid_t child)
{
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#endif
