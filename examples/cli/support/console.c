#include "support/console.h"

#include "support/escape.h"
#include "support/hash.h"

#include <ctype.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 8192, WARNINGS_REMEMBERED = 256 };

static const char ERASE_LINE[] = "\r\033[K";
static const double REDRAW_SECONDS = 0.1;
static const double SECONDS_BEFORE_ESTIMATE = 1.0;

/* The signal handler reads this. The lock of `stderr` guards the rest. */
static atomic_bool progress_drawn;

static struct {
    bool wanted;
    const char *round;
    double start, last_drawn;
} progress;

static uint64_t warnings_shown[WARNINGS_REMEMBERED];
static size_t warning_count;

void progress_clear(void)
{
    if (atomic_exchange(&progress_drawn, false))
        (void)!write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1);
}

static void show(const char *kind, const char *format, va_list values)
{
    char message[LONGEST_MESSAGE];
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start on later passes */
    vsnprintf(message, sizeof message, format, values);
    flockfile(stderr);
    progress_clear();
    fprintf(stderr, "facemetric: %s", kind);
    put_plain(stderr, message, 0);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void show_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    show("", format, values);
    va_end(values);
}

void warn(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    show("warning: ", format, values);
    va_end(values);
}

static bool is_new_warning(const char *text, bool numbers_matter)
{
    uint64_t kind = HASH_START;
    for (; *text; text++)
        if (numbers_matter || !(isdigit((unsigned char)*text) || *text == '.'))
            kind = hash_bytes(kind, text, 1);
    for (size_t i = 0; i < SMALLER(warning_count, WARNINGS_REMEMBERED); i++)
        if (warnings_shown[i] == kind)
            return false;
    warnings_shown[warning_count++ % WARNINGS_REMEMBERED] = kind;
    return true;
}

static void show_new_warnings(bool numbers_matter)
{
    for (size_t i = 0; fm_last_warning(i); i++) {
        flockfile(stderr);
        if (is_new_warning(fm_last_warning(i), numbers_matter))
            warn("%s", fm_last_warning(i));
        funlockfile(stderr);
    }
}

void warn_for_library(void)
{
    show_new_warnings(false);
}

void warn_for_file(void)
{
    show_new_warnings(true);
}

bool check(fm_status_t status)
{
    warn_for_library();
    return status == FM_OK || FAIL("%s", fm_last_error());
}

void give_up(const char *reason)
{
    show_error("%s", reason);
    progress_clear();
    _Exit(EXIT_ERROR);
}

static volatile sig_atomic_t is_holding_signals, held_signal;

static void end_by_signal(int number)
{
    held_signal = number;
    if (is_holding_signals)
        return;
    progress_clear();
    raise(number);
}

void hold_signals(void)
{
    is_holding_signals = true;
}

bool is_interrupted(void)
{
    return held_signal != 0;
}

void release_signals(void)
{
    is_holding_signals = false;
    if (held_signal)
        end_by_signal(held_signal);
}

void console_start(void)
{
    static const int ENDINGS[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        struct sigaction inherited;
        sigaction(ENDINGS[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN || ENDINGS[i] == SIGINT)
            sigaction(ENDINGS[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and is reported */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    progress.wanted = isatty(STDERR_FILENO);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_set_round(const char *round)
{
    progress.round = round;
}

void progress_start(void)
{
    progress.start = seconds_now();
    progress.last_drawn = progress.start;
}

int progress_show(void *unused, const char *stage, double fraction)
{
    (void)unused;
    const double now = seconds_now();
    if (!progress.wanted || now - progress.last_drawn < REDRAW_SECONDS)
        return 0;
    flockfile(stderr);
    progress.last_drawn = now;
    progress_drawn = true;
    fputs(ERASE_LINE, stderr);
    if (progress.round)
        fprintf(stderr, "%s: ", progress.round);
    fprintf(stderr, "%.40s, %.0f%%", stage, 100 * fraction);
    const double spent = now - progress.start;
    if (spent > SECONDS_BEFORE_ESTIMATE && fraction > 1e-6) {
        const long left = (long)(spent * (1 - fraction) / fraction) + 1;
        fprintf(stderr, ", %ld:%02ld left", left / 60, left % 60);
    }
    fflush(stderr);
    funlockfile(stderr);
    return 0;
}
