/* Makes chosen calls of the library to the system fail, and keeps account of its memory. */
#ifndef FM_TESTS_FAULTS_H
#define FM_TESTS_FAULTS_H

#include "support/support.h"
#include "support/tiny.h"

typedef enum {
    FAULT_NONE,
    FAULT_ALLOCATION,
    FAULT_WRITE,
    FAULT_FSYNC,
    FAULT_RENAME,
    FAULT_THREAD,
    FAULT_SHORT_WRITES /* every write is interrupted once, and then takes only a few bytes */
} fault;

/* The call of this kind that follows `turn` others fails. */
void arm(fault kind, size_t turn);

/* Returns whether the fault came about. */
bool disarm(void);

typedef struct {
    fault kind;
    const char *call;
    size_t turn;
} sweep;

/* Judges the outcome of one turn. False once the call has succeeded with no turn left to fail. */
bool sweep_goes_on(sweep *state, fm_status_t status);

/*
 * Makes `call` again and again, failing the first of its system calls of this kind, then the
 * second, and so on. Each time it must give the matching error, and then the statement that follows
 * runs. The last call succeeds, and its effects remain.
 */
#define FAIL_IN_TURN(kind, call)                                                                   \
    for (sweep state = {kind, #call, 0}; arm(kind, state.turn), sweep_goes_on(&state, call);)

#define STARVE(call) FAIL_IN_TURN (FAULT_ALLOCATION, call)

/* For a call that makes `handle`. */
#define STARVE_MAKING(handle, call)                                                                \
    STARVE (call)                                                                                  \
    ck_assert_ptr_null(handle)

/* For a call that changes a gallery. */
#define STARVE_CHANGING(gallery, call)                                                             \
    do {                                                                                           \
        const snapshot before = snapshot_of_gallery(gallery);                                      \
        STARVE (call)                                                                              \
            ck_assert(still_is(before, snapshot_of_gallery(gallery)));                             \
        ck_assert(!still_is(before, snapshot_of_gallery(gallery)));                                \
        fm_free(before.bytes);                                                                     \
    } while (0)

/* A fixture: a test must free all that it allocates. */
void forbid_leaks(TCase *tests);

/* The most bytes in use since the previous call, above those in use at that call. */
size_t take_peak_bytes(void);

typedef struct {
    void *bytes; /* for fm_free() */
    size_t size;
} snapshot;

snapshot snapshot_of_model(const fm_model_t *model);
snapshot snapshot_of_gallery(const fm_gallery_t *gallery);
snapshot snapshot_of_file(const char *path);

/* Frees `now`, and tells whether it held the same bytes. */
bool still_is(snapshot earlier, snapshot now);

/* The templates and labels of TINY_SAMPLES samples that no model was trained on. */
void embed_strangers(const fm_model_t *model, float templates[2 * TINY_ROOM], const char **labels);

/* For add_tests(): one past the last tiny_kind that this build can train. */
int supported_kinds(void);

#endif
