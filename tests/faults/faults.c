#include "faults.h"

#include "core/file.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

enum { SHORT_WRITE = 100 };

static fault armed;
static size_t fatal_turn;
static atomic_size_t calls;
static atomic_long live_bytes, peak_bytes;
static long bytes_at_start, bytes_at_last_peak;

void arm(fault kind, size_t turn)
{
    calls = 0;
    fatal_turn = turn;
    armed = kind;
}

bool disarm(void)
{
    armed = FAULT_NONE;
    return calls > fatal_turn;
}

static bool strikes(fault kind, int reason)
{
    if (armed != kind || calls++ != fatal_turn)
        return false;
    errno = reason;
    return true;
}

static void *account(void *block)
{
    live_bytes += (long)malloc_usable_size(block);
    const long now = live_bytes;
    if (now > peak_bytes)
        peak_bytes = now;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

WRAP(void *, malloc, (size_t size))
{
    return strikes(FAULT_ALLOCATION, ENOMEM) ? NULL : account(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return strikes(FAULT_ALLOCATION, ENOMEM) ? NULL : account(__real_calloc(count, size));
}

WRAP(void *, realloc, (void *block, size_t size))
{
    const long earlier = (long)malloc_usable_size(block);
    void *moved = strikes(FAULT_ALLOCATION, ENOMEM) ? NULL : __real_realloc(block, size);
    if (moved)
        live_bytes -= earlier;
    return account(moved);
}

WRAP(char *, strdup, (const char *text))
{
    return strikes(FAULT_ALLOCATION, ENOMEM) ? NULL : account(__real_strdup(text));
}

WRAP(void, free, (void *block))
{
    live_bytes -= (long)malloc_usable_size(block);
    __real_free(block);
}

WRAP(ssize_t, write, (int file, const void *bytes, size_t size))
{
    if (armed == FAULT_SHORT_WRITES && calls++ % 2 == 0) {
        errno = EINTR;
        return -1;
    }
    if (armed == FAULT_SHORT_WRITES)
        return __real_write(file, bytes, FM_MIN(size, SHORT_WRITE));
    /* Half at a time, so that the disk also fills up in the middle of a file. */
    if (armed == FAULT_WRITE && size > SHORT_WRITE)
        size /= 2;
    return strikes(FAULT_WRITE, ENOSPC) ? -1 : __real_write(file, bytes, size);
}

WRAP(int, fsync, (int file))
{
    return strikes(FAULT_FSYNC, EIO) ? -1 : __real_fsync(file);
}

WRAP(int, rename, (const char *from, const char *to))
{
    return strikes(FAULT_RENAME, EIO) ? -1 : __real_rename(from, to);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument))
{
    return strikes(FAULT_THREAD, EAGAIN) ? EAGAIN
                                         : __real_pthread_create(thread, attributes, run, argument);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool sweep_goes_on(sweep *state, fm_status_t status)
{
    const bool struck = disarm();
    const fm_status_t failure = state->kind == FAULT_ALLOCATION ? FM_ERROR_MEMORY : FM_ERROR_IO;
    const bool explained = fm_last_error()[0] != '\0';
    ck_assert_msg(status == (struck ? failure : FM_OK) && explained == struck,
                  "%s, turn %zu, %s: status %d: %s", state->call, state->turn,
                  struck ? "with a fault" : "with no fault", (int)status, fm_last_error());
    ck_assert_msg(struck || state->turn > 0, "%s has nothing that could fail", state->call);
    state->turn++;
    return struck;
}

static void note_memory(void)
{
    bytes_at_start = live_bytes;
}

static void check_memory(void)
{
    const long leaked = live_bytes - bytes_at_start;
    ck_assert_msg(leaked == 0, "%ld bytes have leaked", leaked);
}

void forbid_leaks(TCase *tests)
{
    tcase_add_checked_fixture(tests, note_memory, check_memory);
}

size_t take_peak_bytes(void)
{
    const long rise = peak_bytes - bytes_at_last_peak;
    bytes_at_last_peak = live_bytes;
    peak_bytes = bytes_at_last_peak;
    return (size_t)rise;
}

snapshot snapshot_of_model(const fm_model_t *model)
{
    snapshot taken = {0};
    ASSERT_OK(fm_model_save_memory(model, &taken.bytes, &taken.size));
    return taken;
}

snapshot snapshot_of_gallery(const fm_gallery_t *gallery)
{
    snapshot taken = {0};
    ASSERT_OK(fm_gallery_save_memory(gallery, &taken.bytes, &taken.size));
    return taken;
}

snapshot snapshot_of_file(const char *path)
{
    snapshot taken = {0};
    ASSERT_OK(fm_file_read(path, PTRDIFF_MAX, "nothing", &taken.bytes, &taken.size));
    return taken;
}

bool still_is(snapshot earlier, snapshot now)
{
    const bool same = earlier.size == now.size && memcmp(earlier.bytes, now.bytes, now.size) == 0;
    fm_free(now.bytes);
    return same;
}

void embed_strangers(const fm_model_t *model, float templates[2 * TINY_ROOM], const char **labels)
{
    const size_t length = fm_model_template_length(model);
    ck_assert_uint_le(TINY_SAMPLES * length, TINY_ROOM);
    for (size_t sample = 0; sample < TINY_SAMPLES; sample++) {
        ASSERT_OK(tiny_embed(model, TINY_SAMPLES + sample, templates + sample * length));
        labels[sample] = tiny_label(sample);
    }
}

int supported_kinds(void)
{
    return run_if(tiny_is_supported(TINY_PHOTO), "the built-in finder") ? TINY_KINDS : TINY_PHOTO;
}
