/* A copy of a gallery's records at one moment. */
#include "gallery/access.h"
#include "gallery/contents/change.h"

#include <stdlib.h>
#include <string.h>

struct fm_roster {
    fm_record *records;
    size_t count;
    fm_arena arena; /* what they point to */
};

static const char *append_text(char **cursor, const char *text)
{
    const char *copy = *cursor;
    *cursor = stpcpy(*cursor, text) + 1;
    return copy;
}

static fm_status_t fill(const fm_contents *contents, const char *label, fm_roster_t *roster)
{
    fm_person *person = NULL;
    if (label)
        FM_TRY(fm_contents_require(contents, label, &person));
    FM_TRY(fm_contents_list(contents, person, &roster->records, &roster->count));
    size_t text_size = 0;
    for (size_t i = 0; i < roster->count; i++)
        text_size += strlen(roster->records[i].label) + strlen(roster->records[i].source) + 2;
    char *text = FM_NEW(&roster->arena, char, text_size);
    float *values = FM_NEW_MATRIX(&roster->arena, float, roster->count, contents->length);
    if (!text || !values)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < roster->count; i++) {
        fm_record *record = &roster->records[i];
        if (record->metadata)
            record->metadata = i > 0 && strcmp(record[-1].label, record->label) == 0
                                   ? record[-1].metadata
                                   : fm_arena_string(&roster->arena, record->metadata);
        record->label = append_text(&text, record->label);
        record->source = append_text(&text, record->source);
        float *copy = values + i * contents->length;
        FM_TRY(fm_contents_template(contents, record->row, copy, &record->values));
        record->values = memmove(copy, record->values, contents->length * sizeof *copy);
    }
    return roster->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

fm_status_t fm_gallery_list(const fm_gallery_t *gallery, const char *label, fm_roster_t **roster)
{
    FM_ENTER_MAKING(roster);
    FM_REQUIRE(gallery);
    FM_TRY(fm_gallery_start_reading(gallery, label ? FM_NEED_SEARCH : FM_NEED_TEMPLATES));
    fm_roster_t *made = fm_alloc(1, sizeof *made);
    const fm_status_t status = made ? fill(&gallery->contents, label, made) : FM_ERROR_MEMORY;
    fm_gallery_stop_reading(gallery);
    if (status == FM_OK)
        *roster = made;
    else
        fm_roster_destroy(made);
    return status;
}

void fm_roster_destroy(fm_roster_t *roster)
{
    if (!roster)
        return;
    fm_arena_free(&roster->arena);
    free(roster->records);
    free(roster);
}

size_t fm_roster_count(const fm_roster_t *roster)
{
    return roster ? roster->count : 0;
}

const char *fm_roster_label(const fm_roster_t *roster, size_t index)
{
    return index < fm_roster_count(roster) ? roster->records[index].label : NULL;
}

const char *fm_roster_source(const fm_roster_t *roster, size_t index)
{
    return index < fm_roster_count(roster) ? roster->records[index].source : NULL;
}

const char *fm_roster_metadata(const fm_roster_t *roster, size_t index)
{
    return index < fm_roster_count(roster) ? roster->records[index].metadata : NULL;
}

fm_status_t fm_roster_template(const fm_roster_t *roster, size_t index, float *face_template,
                               size_t capacity)
{
    fm_enter();
    FM_REQUIRE(roster);
    FM_REQUIRE(face_template);
    if (index >= roster->count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no template %zu in a list of %zu", index,
                       roster->count);
    const fm_record record = roster->records[index];
    FM_TRY(fm_check_capacity(capacity, record.length));
    memcpy(face_template, record.values, record.length * sizeof *face_template);
    return FM_OK;
}
