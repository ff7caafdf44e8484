/*
 * A new template can only push another out, so the next sample lies within the present one and that
 * template. A removal that hits the sample reads every row, but among N templates only
 * FM_COHORT_SIZE in N do.
 */
#include "gallery/contents/sample.h"

#include <string.h>

static bool comes_before(const fm_rows *templates, const fm_entry *first, const fm_entry *second)
{
    const fm_person *a = first->person, *b = second->person;
    if (a->order != b->order)
        return a->order < b->order;
    if (a != b)
        return strcmp(a->label, b->label) < 0;
    return memcmp(fm_rows_at(templates, first->row), fm_rows_at(templates, second->row),
                  templates->row_size) < 0;
}

/* The one that was taken last: the last template of the last person who has the most. */
static size_t latest_taken(const fm_sample *sample)
{
    size_t latest = 0;
    for (size_t i = 1, turn = 0, highest = 0; i < sample->count; i++) {
        turn = sample->entries[i]->person == sample->entries[i - 1]->person ? turn + 1 : 0;
        if (turn >= highest) {
            highest = turn;
            latest = i;
        }
    }
    return latest;
}

void fm_sample_offer(fm_sample *sample, const fm_rows *templates, const fm_entry *entry)
{
    size_t place = sample->count++;
    for (; place > 0 && comes_before(templates, entry, sample->entries[place - 1]); place--)
        sample->entries[place] = sample->entries[place - 1];
    sample->entries[place] = entry;
    if (sample->count <= FM_COHORT_SIZE)
        return;
    for (place = latest_taken(sample), sample->count--; place < sample->count; place++)
        sample->entries[place] = sample->entries[place + 1];
}

bool fm_sample_has(const fm_sample *sample, const fm_entry *entry)
{
    for (size_t i = 0; i < sample->count; i++)
        if (sample->entries[i] == entry)
            return true;
    return false;
}

fm_cohort fm_sample_cohort(const fm_sample *sample, const fm_rows *templates, const char *without)
{
    fm_cohort cohort = {0};
    const fm_person *previous = NULL;
    for (size_t i = 0; i < sample->count; i++) {
        const fm_entry *entry = sample->entries[i];
        if (strcmp(entry->person->label, without) == 0)
            continue;
        cohort.people += entry->person != previous;
        previous = entry->person;
        cohort.persons[cohort.count] = cohort.people - 1;
        cohort.templates[cohort.count++] = fm_rows_at(templates, entry->row);
    }
    return cohort;
}
