/*
 * A change is made in memory, and noted in the journal. The storage hears of it only when the last
 * open transaction ends, so a rollback never involves the storage.
 *
 * Threads share the journal, but a rollback must undo only the changes of its own thread. So the
 * events are listed in order: each open transaction's beginning, and a copy of each change that was
 * made while another thread had one open. A rollback undoes everything since its beginning, and
 * then repeats the other threads' events.
 *
 * A repeated change must still mean the same person. So a name that an open transaction has
 * removed, renamed or merged is claimed by its thread, and other threads cannot use it until that
 * ends.
 */
#include "gallery/transaction.h"

#include "gallery/save.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct fm_event {
    pthread_t thread;
    bool is_beginning;
    size_t mark; /* of the journal, at a beginning */
    fm_change change;
    fm_arena arena; /* what the change points to */
} fm_event;

typedef struct fm_claim {
    pthread_t thread;
    uint64_t name_hash;
} fm_claim;

static void release_model(void *model)
{
    fm_model_destroy(model);
}

static const char *copy_text(fm_arena *arena, const char *text)
{
    return text ? fm_arena_string(arena, text) : NULL;
}

/* A NULL `change` is a beginning. */
static fm_status_t add_event(fm_gallery_t *gallery, const fm_change *change)
{
    fm_transactions *open = &gallery->transactions;
    fm_event *events =
        fm_grow(open->events, &open->event_capacity, open->event_count + 1, sizeof *events);
    if (!events)
        return FM_ERROR_MEMORY;
    open->events = events;
    fm_event event = {pthread_self(), !change, open->journal.count};
    if (change) {
        event.change = *change;
        event.change.label = copy_text(&event.arena, change->label);
        event.change.text = copy_text(&event.arena, change->text);
        if (change->values)
            event.change.values = fm_arena_copy(&event.arena, change->values,
                                                gallery->contents.length, sizeof(float));
        if (change->model)
            fm_arena_adopt(&event.arena, fm_model_retain(change->model), release_model);
    }
    if (event.arena.failed) {
        fm_arena_free(&event.arena);
        return FM_ERROR_MEMORY;
    }
    events[open->event_count++] = event;
    return FM_OK;
}

void fm_gallery_forget_transactions(fm_gallery_t *gallery)
{
    fm_transactions *transactions = &gallery->transactions;
    for (size_t i = 0; i < transactions->event_count; i++)
        fm_arena_free(&transactions->events[i].arena);
    free(transactions->events);
    free(transactions->claims);
    fm_journal_clear(&transactions->journal, &gallery->contents);
    *transactions = (fm_transactions){0};
}

/* The number of open transactions that this thread has begun. */
static size_t own_depth(const fm_transactions *open, pthread_t thread)
{
    size_t own = 0;
    for (size_t i = 0, seen = 0; seen < open->depth; i++) {
        const fm_event *event = &open->events[i];
        own += event->is_beginning && pthread_equal(event->thread, thread);
        seen += event->is_beginning;
    }
    return own;
}

static fm_status_t check_unclaimed(const fm_gallery_t *gallery, const char *name)
{
    const fm_transactions *open = &gallery->transactions;
    const uint64_t hash = open->claim_count ? fm_contents_hash_name(&gallery->contents, name) : 0;
    for (size_t i = 0; i < open->claim_count; i++)
        if (open->claims[i].name_hash == hash &&
            !pthread_equal(open->claims[i].thread, pthread_self()))
            return FM_FAIL(FM_ERROR_CONFLICT,
                           "another thread's transaction is changing '%.600s'; try again once that "
                           "has ended",
                           name);
    return FM_OK;
}

static fm_status_t claim(fm_gallery_t *gallery, const char *name)
{
    fm_transactions *open = &gallery->transactions;
    fm_claim *claims =
        fm_grow(open->claims, &open->claim_capacity, open->claim_count + 1, sizeof *claims);
    if (!claims)
        return FM_ERROR_MEMORY;
    open->claims = claims;
    claims[open->claim_count++] =
        (fm_claim){pthread_self(), fm_contents_hash_name(&gallery->contents, name)};
    return FM_OK;
}

static void release_claims(fm_transactions *open, pthread_t thread)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->claim_count; i++)
        if (!pthread_equal(open->claims[i].thread, thread))
            open->claims[kept++] = open->claims[i];
    open->claim_count = kept;
}

fm_status_t fm_gallery_start_change(fm_gallery_t *gallery)
{
    FM_TRY(fm_gallery_lock(gallery, FM_WRITING));
    fm_storage *storage = gallery->storage;
    const fm_status_t status = gallery->transactions.depth > 0
                                   ? FM_OK
                                   : storage->methods->begin(storage, true, &gallery->contents);
    if (status != FM_OK)
        fm_guard_leave(&gallery->guard, FM_WRITING);
    return status;
}

static bool names_two_people(const fm_change *change)
{
    return change->kind == FM_CHANGE_RENAME || change->kind == FM_CHANGE_MERGE;
}

static fm_status_t fetch_and_apply(fm_gallery_t *gallery, const fm_change *change)
{
    fm_request request = {FM_NEED_PERSON, change->label,
                          .is_removal = change->kind == FM_CHANGE_REMOVE, .source = change->text};
    if (change->kind == FM_CHANGE_MODEL)
        request.need = change->forced ? FM_NEED_MODEL : FM_NEED_SEARCH;
    FM_TRY(fm_gallery_fetch(gallery, request));
    if (names_two_people(change))
        FM_TRY(fm_gallery_fetch(gallery, (fm_request){FM_NEED_PERSON, change->text}));
    return fm_change_apply(change, &gallery->contents, &gallery->transactions.journal);
}

static fm_status_t record(fm_gallery_t *gallery, const fm_change *change)
{
    const size_t own = own_depth(&gallery->transactions, pthread_self());
    if (own > 0 && (change->kind == FM_CHANGE_REMOVE || names_two_people(change)))
        FM_TRY(claim(gallery, change->label));
    if (own > 0 && names_two_people(change))
        FM_TRY(claim(gallery, change->text));
    return own < gallery->transactions.depth ? add_event(gallery, change) : FM_OK;
}

fm_status_t fm_gallery_apply(fm_gallery_t *gallery, const fm_change *change)
{
    fm_journal *journal = &gallery->transactions.journal;
    const size_t mark = journal->count;
    if (change->label)
        FM_TRY(check_unclaimed(gallery, change->label));
    if (names_two_people(change))
        FM_TRY(check_unclaimed(gallery, change->text));
    FM_TRY(fetch_and_apply(gallery, change));
    const fm_status_t status = record(gallery, change);
    if (status != FM_OK)
        fm_journal_undo(journal, &gallery->contents, mark);
    return status;
}

/* A change that depended on an undone one, such as renaming a person whom that enrolled, is lost.
 */
static fm_status_t repeat(fm_gallery_t *gallery, fm_event *event)
{
    event->mark = gallery->transactions.journal.count;
    const fm_status_t status =
        event->is_beginning ? FM_OK : fetch_and_apply(gallery, &event->change);
    if (status == FM_OK || status == FM_ERROR_MEMORY)
        return status;
    fm_warn("a change of another thread was undone too: %.300s", fm_last_error());
    fm_error_set("%s", "");
    return FM_OK;
}

/* Drops one thread's events from `first` on, and repeats the others. */
static fm_status_t repeat_others(fm_gallery_t *gallery, size_t first, pthread_t thread)
{
    fm_transactions *open = &gallery->transactions;
    fm_status_t status = FM_OK;
    size_t kept = first;
    for (size_t i = first; i < open->event_count; i++) {
        fm_event *event = &open->events[i];
        if (pthread_equal(event->thread, thread)) {
            fm_arena_free(&event->arena);
        } else {
            status = repeat(gallery, event) == FM_OK ? status : FM_ERROR_MEMORY;
            open->events[kept++] = *event;
        }
    }
    open->event_count = kept;
    return status;
}

/* Stores the journal's changes, or else undoes them. `*is_stored` tells which. */
static fm_status_t commit_and_end(fm_gallery_t *gallery, bool *is_stored)
{
    fm_storage *storage = gallery->storage;
    fm_journal *journal = &gallery->transactions.journal;
    const fm_status_t status =
        journal->count > 0 ? storage->methods->commit(storage, &gallery->contents, journal) : FM_OK;
    *is_stored = status == FM_OK;
    if (status != FM_OK)
        fm_journal_undo(journal, &gallery->contents, 0);
    gallery->commits += journal->count > 0;
    fm_journal_clear(journal, &gallery->contents);
    const fm_status_t ended = storage->methods->end(storage, &gallery->contents);
    return status == FM_OK ? ended : status;
}

/* After this thread's commit has failed, the other threads' changes may still fit. */
static void commit_others(fm_gallery_t *gallery)
{
    const fm_messages reasons = *fm_thread_messages();
    fm_storage *storage = gallery->storage;
    bool is_stored = false;
    if (storage->methods->begin(storage, true, &gallery->contents) == FM_OK) {
        repeat_others(gallery, 0, pthread_self());
        commit_and_end(gallery, &is_stored);
    }
    *fm_thread_messages() = reasons;
    if (!is_stored)
        fm_warn("the changes that other threads made during this transaction are undone too");
}

fm_status_t fm_gallery_finish_change(fm_gallery_t *gallery, fm_status_t status)
{
    if (gallery->transactions.depth == 0) {
        bool is_stored = false;
        const fm_status_t committed = commit_and_end(gallery, &is_stored);
        if (!is_stored && gallery->transactions.event_count > 0)
            commit_others(gallery);
        fm_gallery_forget_transactions(gallery);
        status = committed == FM_OK ? status : committed;
    }
    fm_guard_leave(&gallery->guard, FM_WRITING);
    return status;
}

fm_status_t fm_gallery_change(fm_gallery_t *gallery, fm_change change)
{
    FM_TRY(fm_gallery_start_change(gallery));
    return fm_gallery_finish_change(gallery, fm_gallery_apply(gallery, &change));
}

fm_status_t fm_gallery_begin(fm_gallery_t *gallery)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_TRY(fm_gallery_start_change(gallery));
    const fm_status_t status = add_event(gallery, NULL);
    gallery->transactions.depth += status == FM_OK;
    gallery->transactions.process = getpid();
    return fm_gallery_finish_change(gallery, status);
}

/* This thread's latest beginning. If it has none, it ends the latest of another thread. */
static size_t find_beginning(const fm_transactions *open)
{
    size_t latest = SIZE_MAX;
    for (size_t i = open->event_count; i-- > 0;) {
        if (open->events[i].is_beginning && pthread_equal(open->events[i].thread, pthread_self()))
            return i;
        latest = open->events[i].is_beginning && latest == SIZE_MAX ? i : latest;
    }
    return latest;
}

static fm_status_t end_transaction(fm_gallery_t *gallery, bool keep)
{
    FM_TRY(fm_gallery_lock(gallery, FM_WRITING));
    fm_transactions *open = &gallery->transactions;
    if (open->depth == 0) {
        fm_guard_leave(&gallery->guard, FM_WRITING);
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "there is no transaction to end; call fm_gallery_begin()");
    }
    const size_t place = find_beginning(open);
    const fm_event beginning = open->events[place];
    memmove(&open->events[place], &open->events[place + 1],
            (--open->event_count - place) * sizeof *open->events);
    open->depth--;
    if (own_depth(open, beginning.thread) == 0)
        release_claims(open, beginning.thread);
    if (!keep)
        fm_journal_undo(&open->journal, &gallery->contents, beginning.mark);
    FM_TRY(fm_gallery_finish_change(
        gallery, keep ? FM_OK : repeat_others(gallery, place, beginning.thread)));
    return fm_gallery_save_postponed(gallery);
}

fm_status_t fm_gallery_commit(fm_gallery_t *gallery)
{
    fm_enter();
    FM_REQUIRE(gallery);
    return end_transaction(gallery, true);
}

fm_status_t fm_gallery_rollback(fm_gallery_t *gallery)
{
    fm_enter();
    FM_REQUIRE(gallery);
    return end_transaction(gallery, false);
}
