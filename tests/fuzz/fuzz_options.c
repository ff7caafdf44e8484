/* Lines of `key=value`: what is set reads back, and an extractor that they describe works. */
#include "fuzz.h"

#include "core/options.h"

#include <stdlib.h>
#include <string.h>

static void set_line(fm_options_t *options, char *line)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return;
    *equals = '\0';
    const char *value = NULL;
    const bool accepted = succeeds(fm_options_set(options, line, equals + 1));
    PROMISE(succeeds(fm_options_get(options, line, &value)) || !accepted);
}

/* As a model stores them, and reads them again. */
static void store_and_parse(const fm_options_t *options)
{
    fm_arena arena = {0};
    fm_options_t *parsed = NULL;
    const char *lines = fm_options_record(options, &arena);
    PROMISE(lines && fm_options_parse(lines, &parsed) == FM_OK);
    fm_options_destroy(parsed);
    fm_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fm_options_t *options = NULL;
    PROMISE(fm_options_copy(low_limits(), &options) == FM_OK);
    char *text = text_copy(bytes, size);
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        set_line(options, line);
    free(text);
    store_and_parse(options);

    fm_extractor_t *extractor = NULL;
    PROMISE(succeeds(fm_options_set(options, "limit.dimensions", "1e5")));
    if (succeeds(fm_extractor_create(options, &extractor)))
        free(use_extractor(extractor));
    fm_extractor_destroy(extractor);
    fm_options_destroy(options);
    return 0;
}
