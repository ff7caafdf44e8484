#include "learn/labels.h"

#include "core/name.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *label;
    size_t sample;
} named_sample;

static int by_label(const void *a, const void *b)
{
    return strcmp(((const named_sample *)a)->label, ((const named_sample *)b)->label);
}

int32_t *fm_number_labels(const char *const *labels, size_t count, fm_arena *arena,
                          size_t *person_count)
{
    int32_t *people = FM_NEW(arena, int32_t, count);
    named_sample *sorted = FM_NEW(arena, named_sample, count);
    if (!people || !sorted)
        return NULL;
    size_t named = 0;
    for (size_t sample = 0; sample < count; sample++) {
        people[sample] = FM_NOBODY;
        fm_name_buffer buffer;
        if (labels[sample])
            sorted[named++] = (named_sample){
                fm_name_copy(fm_name_normalize(labels[sample], &buffer), arena), sample};
    }
    if (arena->failed)
        return NULL;
    qsort(sorted, named, sizeof *sorted, by_label);
    *person_count = 0;
    for (size_t i = 0; i < named; i++) {
        *person_count += i == 0 || by_label(&sorted[i - 1], &sorted[i]) != 0;
        people[sorted[i].sample] = (int32_t)*person_count - 1;
    }
    return people;
}
