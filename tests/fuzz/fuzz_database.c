/* A database is refused, or else it can be listed, searched and changed. */
#include "fuzz.h"

#include <stdlib.h>
#include <unistd.h>

/* A handle that is opened reads single people, and so takes other paths than one that is loaded. */
static void change_unread(const char *path, const char *label)
{
    fm_gallery_t *gallery = NULL;
    if (succeeds(fm_gallery_open(path, NULL, low_limits(), &gallery)) &&
        succeeds(fm_gallery_begin(gallery))) {
        succeeds(fm_gallery_set_metadata(gallery, label, "text"));
        succeeds(fm_gallery_rename(gallery, label, "renamed"));
        succeeds(fm_gallery_remove(gallery, "person 1"));
        succeeds(fm_gallery_commit(gallery));
    }
    fm_gallery_destroy(gallery);
}

static void search(const fm_gallery_t *gallery)
{
    fm_model_t *model = NULL;
    fm_matches_t *matches = NULL;
    float *probe = succeeds(fm_gallery_model(gallery, &model)) ? use_model(model) : NULL;
    if (probe)
        succeeds(fm_gallery_match_template(gallery, probe, fm_model_template_length(model), 3,
                                           FM_CLOSED_SET, NULL, &matches));
    fm_matches_destroy(matches);
    free(probe);
    fm_model_destroy(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char path[] = "/tmp/facemetric-fuzz-XXXXXX";
    const int file = mkstemp(path);
    PROMISE(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    fm_gallery_t *gallery = NULL;
    fm_roster_t *roster = NULL;
    if (succeeds(fm_gallery_load(path, low_limits(), &gallery))) {
        PROMISE(succeeds(fm_gallery_list(gallery, NULL, &roster)));
        PROMISE(fm_roster_count(roster) == fm_gallery_template_count(gallery));
    }
    change_unread(path, fm_roster_count(roster) ? fm_roster_label(roster, 0) : "person 0");
    if (gallery)
        search(gallery);
    fm_roster_destroy(roster);
    fm_gallery_destroy(gallery);
    unlink(path);
    return 0;
}
