/* A gallery that loads can be listed, searched, changed, and saved in a form that loads again. */
#include "fuzz.h"

#include <stdlib.h>
#include <unistd.h>

static void search(const fm_gallery_t *gallery, const float *face_template, size_t length,
                   const char *method)
{
    fm_options_t *options = NULL;
    fm_matches_t *matches = NULL;
    PROMISE(succeeds(fm_options_create(NULL, &options)));
    PROMISE(succeeds(fm_options_set(options, "search.method", method)));
    succeeds(fm_gallery_match_template(gallery, face_template, length, 1, FM_DEFAULT_RATE, options,
                                       &matches));
    fm_matches_destroy(matches);
    PROMISE(succeeds(fm_gallery_match_template(gallery, face_template, length, 3, FM_CLOSED_SET,
                                               options, &matches)));
    for (size_t rank = 1; rank < fm_matches_count(matches); rank++)
        PROMISE(fm_matches_distance(matches, rank - 1) <= fm_matches_distance(matches, rank));
    fm_matches_destroy(matches);
    fm_options_destroy(options);
}

static void use_gallery(fm_gallery_t *gallery)
{
    fm_model_t *model = NULL;
    fm_roster_t *roster = NULL;
    PROMISE(succeeds(fm_gallery_model(gallery, &model)));
    PROMISE(succeeds(fm_gallery_list(gallery, NULL, &roster)));
    PROMISE(fm_roster_count(roster) == fm_gallery_template_count(gallery));
    const size_t length = fm_model_template_length(model);
    float *face_template = use_model(model);
    if (face_template) {
        search(gallery, face_template, length, "exact");
        search(gallery, face_template, length, "binary");
        PROMISE(succeeds(fm_gallery_enroll_template(gallery, face_template, length, "new", NULL)));
    }
    if (fm_roster_count(roster) > 0)
        PROMISE(succeeds(fm_gallery_remove_source(gallery, fm_roster_label(roster, 0),
                                                  fm_roster_source(roster, 0))));
    free(face_template);
    fm_roster_destroy(roster);
    fm_model_destroy(model);
}

/* An index is read from a named file only. Any call may then meet a damaged template. */
static void use_index(const uint8_t *bytes, size_t size)
{
    char path[] = "/tmp/facemetric-fuzz-XXXXXX";
    const int file = mkstemp(path);
    PROMISE(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    fm_gallery_t *gallery = NULL;
    fm_model_t *model = NULL;
    if (succeeds(fm_gallery_load(path, low_limits(), &gallery)) &&
        succeeds(fm_gallery_model(gallery, &model))) {
        float *probe = use_model(model);
        fm_matches_t *matches = NULL;
        if (probe &&
            succeeds(fm_gallery_match_template(gallery, probe, fm_model_template_length(model), 3,
                                               FM_CLOSED_SET, NULL, &matches)) &&
            fm_matches_count(matches) > 0)
            succeeds(fm_gallery_remove(gallery, fm_matches_label(matches, 0)));
        fm_matches_destroy(matches);
        free(probe);
    }
    fm_model_destroy(model);
    fm_gallery_destroy(gallery);
    unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t *file = resealed_copy(bytes, size);
    use_index(file, size);
    fm_gallery_t *gallery = NULL;
    const bool loaded = succeeds(fm_gallery_load_memory(file, size, low_limits(), &gallery));
    free(file);
    if (!loaded)
        return 0;
    use_gallery(gallery);
    const size_t count = fm_gallery_template_count(gallery);
    void *saved = NULL;
    PROMISE(succeeds(fm_gallery_save_memory(gallery, &saved, &size)));
    fm_gallery_destroy(gallery);
    PROMISE(succeeds(fm_gallery_load_memory(saved, size, low_limits(), &gallery)));
    PROMISE(fm_gallery_template_count(gallery) == count);
    fm_gallery_destroy(gallery);
    fm_free(saved);
    return 0;
}
