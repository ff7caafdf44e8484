#include "core/history.h"

#include "core/text.h"

#include <stdlib.h>

enum { LONGEST_RUN = 128 };

static fm_history *history_of(fm_progress progress)
{
    return progress.listener ? progress.listener->history : NULL;
}

void fm_history_clear(fm_history *history)
{
    free(history->epochs);
    fm_arena_free(&history->names);
    *history = (fm_history){0};
}

fm_progress fm_progress_run(fm_progress whole, const char *format, ...)
{
    fm_history *history = history_of(whole);
    if (!history)
        return whole;
    char words[LONGEST_RUN], name[2 * LONGEST_RUN];
    va_list arguments;
    va_start(arguments, format);
    fm_format_list(words, sizeof words, format, arguments);
    va_end(arguments);
    fm_format(name, sizeof name, "%s%s%s", whole.run ? whole.run : "", whole.run ? ", " : "",
              words);
    whole.run = fm_arena_string(&history->names, name);
    whole.listener->lacks_memory |= !whole.run;
    return whole;
}

fm_status_t fm_progress_epoch(fm_progress progress, double fraction, size_t number, double loss,
                              double score)
{
    fm_history *history = history_of(progress);
    if (history) {
        fm_epoch *grown =
            fm_grow(history->epochs, &history->capacity, history->count + 1, sizeof *grown);
        if (!grown)
            return FM_ERROR_MEMORY;
        history->epochs = grown;
        grown[history->count++] = (fm_epoch){progress.run, number, loss, score};
    }
    return fm_progress_report(progress, fraction);
}
