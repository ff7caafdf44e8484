#include "gallery/contents/change.h"

#include "core/name.h"

#include <string.h>

fm_person *fm_contents_lookup(const fm_contents *contents, const char *name)
{
    fm_person *exact = fm_contents_find(contents, name);
    return exact ? exact : fm_contents_next_spelling(contents, name, NULL);
}

fm_status_t fm_contents_require(const fm_contents *contents, const char *name, fm_person **person)
{
    *person = fm_contents_lookup(contents, name);
    return *person ? FM_OK
                   : FM_FAIL(FM_ERROR_NOT_FOUND, "the gallery has nobody named '%.600s'", name);
}

static fm_status_t check_length(const char *text, const char *what, size_t limit)
{
    if (strnlen(text, limit + 1) > limit)
        return FM_FAIL(
            FM_ERROR_LIMIT,
            "the %s '%.40s...' is longer than %zu bytes; shorten it, or raise limit.label_bytes",
            what, text, limit);
    return FM_OK;
}

fm_status_t fm_check_names(const char *label, const char *source, size_t limit)
{
    if (label[0] == '\0')
        return FM_FAIL(FM_ERROR_ARGUMENT, "the label is empty; give the person a name");
    FM_TRY(check_length(label, "label", limit));
    return check_length(source, "source", limit);
}

fm_status_t fm_check_record(const fm_pipeline *pipeline, fm_record record, size_t limit)
{
    FM_TRY(fm_check_names(record.label, record.source, limit));
    return fm_pipeline_check_template(pipeline, record.values, record.length);
}

typedef struct {
    const fm_change *change;
    fm_contents *contents;
    fm_journal *journal;
    fm_arena scratch;
} job;

static fm_status_t note(job *work, const char *label, fm_touch touch)
{
    return fm_journal_note_person(work->journal, work->contents, label, touch);
}

/* A new label keeps the caller's spelling, without white space at its ends. */
static fm_status_t new_label(job *work, const char *name, const char **label)
{
    fm_name_buffer buffer;
    if (fm_name_normalize(name, &buffer).size == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the label is only white space; give the person a name");
    fm_name_warn_if_unsupported(name);
    const fm_name trimmed = fm_name_trim(name);
    *label = trimmed.bytes[trimmed.size] ? fm_name_copy(trimmed, &work->scratch) : trimmed.bytes;
    return *label ? FM_OK : FM_ERROR_MEMORY;
}

static fm_status_t enroll(job *work)
{
    const fm_change *change = work->change;
    fm_contents *contents = work->contents;
    const fm_person *person = fm_contents_lookup(contents, change->label);
    fm_record record = {person ? person->label : NULL, change->text, change->values};
    if (!person)
        FM_TRY(new_label(work, change->label, &record.label));
    const size_t count = contents->count, mark = work->journal->count;
    FM_TRY(note(work, record.label, FM_TOUCH_ADD));
    FM_TRY(fm_contents_add(contents, record));
    if (contents->count == count)
        fm_journal_undo(work->journal, contents, mark);
    return FM_OK;
}

static bool has_source(const fm_person *person, const char *source)
{
    const fm_entry *entry = person->entries;
    while (entry && source && strcmp(entry->source, source) != 0)
        entry = entry->next;
    return entry != NULL;
}

/*
 * Every spelling of the name is removed, so that none is still admitted. The exception is a caller
 * who gives a stored label with its stray spaces, and so means that one alone.
 */
static fm_status_t remove_templates(job *work, const fm_person *named)
{
    const char *name = work->change->label, *source = work->change->text;
    const bool only_named =
        strcmp(named->label, name) == 0 && fm_name_trim(name).size < strlen(name);
    const size_t count = work->contents->count;
    fm_person *next = fm_contents_next_spelling(work->contents, name, NULL);
    for (fm_person *person = next; person; person = next) {
        next = fm_contents_next_spelling(work->contents, name, person);
        if ((only_named && strcmp(person->label, name) != 0) || !has_source(person, source))
            continue;
        FM_TRY(note(work, person->label, FM_TOUCH_ERASE));
        fm_contents_remove(work->contents, person, source);
    }
    if (work->contents->count == count)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "'%.300s' has no template from the source '%.600s'",
                       name, source);
    return FM_OK;
}

static fm_status_t move(job *work, fm_person *person, const char *to)
{
    if (strcmp(person->label, to) == 0)
        return FM_OK;
    FM_TRY(note(work, person->label, FM_TOUCH_MOVE));
    FM_TRY(note(work, to, FM_TOUCH_MOVE));
    return fm_contents_move(work->contents, person, to);
}

static fm_status_t rename_person(job *work, fm_person *person)
{
    const char *label = NULL;
    FM_TRY(new_label(work, work->change->text, &label));
    const fm_person *other = fm_contents_next_spelling(work->contents, label, NULL);
    if (other == person)
        other = fm_contents_next_spelling(work->contents, label, person);
    if (other)
        return FM_FAIL(FM_ERROR_DUPLICATE,
                       "the gallery already has somebody named '%.600s'; if they are one person, "
                       "merge them",
                       other->label);
    return move(work, person, label);
}

static fm_status_t merge(job *work, fm_person *person)
{
    fm_person *into = NULL;
    FM_TRY(fm_contents_require(work->contents, work->change->text, &into));
    if (!work->change->forced && person->metadata && into->metadata &&
        strcmp(person->metadata, into->metadata) != 0)
        return FM_FAIL(FM_ERROR_CONFLICT,
                       "'%.200s' and '%.200s' have different metadata, and the first's would be "
                       "lost; if they are one person, force the merge",
                       person->label, into->label);
    return move(work, person, into->label);
}

static fm_status_t set_metadata(job *work, fm_person *person)
{
    const char *text = work->change->text, *earlier = person->metadata;
    if (strcmp(text ? text : "", earlier ? earlier : "") == 0 || (!text && !work->change->forced))
        return FM_OK;
    if (earlier && !work->change->forced)
        return FM_FAIL(FM_ERROR_DUPLICATE,
                       "'%.300s' is already enrolled with other metadata; if this is another "
                       "person, give them a name of their own",
                       person->label);
    FM_TRY(note(work, person->label, earlier ? FM_TOUCH_ERASE : FM_TOUCH_MODIFY));
    return fm_person_set_metadata(person, text);
}

/* A calibration that is too coarse is still taken if the present one is no finer. */
static fm_status_t check_calibration(const fm_contents *contents, const fm_model_t *model)
{
    const fm_census census = contents->count > 0 ? contents->census : fm_census_of_equals(1, 1);
    const double finest = fm_calibration_finest_search_rate(model->decider.calibration, &census);
    if (fm_rate_is_supported(FM_DEFAULT_SEARCH_RATE, finest) ||
        finest <= fm_calibration_finest_search_rate(contents->model->decider.calibration, &census))
        return FM_OK;
    return FM_FAIL(FM_ERROR_CALIBRATION,
                   "this calibration is too coarse for the gallery, whose searches would fail at "
                   "the default false-accept rate of 1%%: the finest would be %.3g%%. Nothing was "
                   "changed; calibrate on more people, or force it",
                   100 * FM_MIN(finest, 1));
}

static fm_status_t set_model(job *work)
{
    if (!work->change->forced && work->contents->model->liveness && !work->change->model->liveness)
        return FM_FAIL(FM_ERROR_CONFLICT,
                       "this model lacks the gallery's liveness check, so photos would be let in. "
                       "Nothing was changed; start from the gallery's own model, or force it");
    if (!work->change->forced)
        FM_TRY(check_calibration(work->contents, work->change->model));
    FM_TRY(fm_journal_note_model(work->journal, work->contents));
    return fm_contents_set_model(work->contents, work->change->model);
}

static fm_status_t apply(job *work)
{
    if (work->change->kind == FM_CHANGE_ENROLL)
        return enroll(work);
    if (work->change->kind == FM_CHANGE_MODEL)
        return set_model(work);
    fm_person *person = NULL;
    FM_TRY(fm_contents_require(work->contents, work->change->label, &person));
    switch (work->change->kind) {
    case FM_CHANGE_REMOVE:
        return remove_templates(work, person);
    case FM_CHANGE_RENAME:
        return rename_person(work, person);
    case FM_CHANGE_MERGE:
        return merge(work, person);
    default:
        return set_metadata(work, person);
    }
}

fm_status_t fm_change_apply(const fm_change *change, fm_contents *contents, fm_journal *journal)
{
    const size_t mark = journal->count;
    job work = {change, contents, journal};
    const fm_status_t status = apply(&work);
    if (status != FM_OK)
        fm_journal_undo(journal, contents, mark);
    fm_arena_free(&work.scratch);
    return status;
}
