/* What goes to standard error: errors, warnings and progress. Any thread may report. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "support/arena.h"

#include <facemetric/status.h>
#include <stdbool.h>

enum { EXIT_NOT_ACCEPTED = 1, EXIT_ERROR = 2 };

/* A function that returns false has already said why. These pass that on, or say it. */
#define TRY(succeeded)                                                                             \
    do {                                                                                           \
        if (!(succeeded))                                                                          \
            return false;                                                                          \
    } while (0)
#define FAIL(...) (show_error(__VA_ARGS__), false)

void show_error(const char *format, ...) PRINTF_LIKE(1);
void warn(const char *format, ...) PRINTF_LIKE(1);

/*
 * Show the warnings of this thread's latest library call, each once in a run. Those that differ
 * only in their numbers count as one, unless they are about a file, whose name may be a number.
 */
void warn_for_library(void);
void warn_for_file(void);

/* Shows a library call's warnings, and its error if it failed. */
bool check(fm_status_t status);

_Noreturn void give_up(const char *reason);

/*
 * Lets Ctrl-C end the command at once, even inside LAPACK, with a clean terminal. Files are only
 * ever replaced by renaming, so that is safe at any moment.
 */
void console_start(void);

/*
 * Between these, Ctrl-C and its like do not end the command at once, so that it can roll back a
 * change first. The same signal a second time does.
 */
void hold_signals(void);
bool is_interrupted(void);
void release_signals(void);

/* A line with the time left, drawn only on a terminal. `round` stands before it, or is NULL. */
void progress_set_round(const char *round);
void progress_start(void);
int progress_show(void *unused, const char *stage, double fraction); /* an fm_progress_fn */

/* Takes that line away, to make room for a result. */
void progress_clear(void);

#endif
