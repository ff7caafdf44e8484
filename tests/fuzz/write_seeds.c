/*
 * Writes a model and a gallery of each small kind into the folders model/ and gallery/, under names
 * that the corpus's files do not have.
 */
#include "fuzz.h"

#include "support/tiny.h"

#include <stdio.h>

enum { TEMPLATES = 5 };

int main(void)
{
    fm_options_t *indexed = NULL;
    PROMISE(succeeds(fm_options_create(NULL, &indexed)));
    PROMISE(succeeds(fm_options_set(indexed, "gallery.index_bytes", "0")));
    for (tiny_kind kind = 0; kind < TINY_PHOTO; kind++) {
        fm_gallery_t *gallery = NULL;
        fm_model_t *model = NULL;
        char path[64];
        PROMISE(succeeds(tiny_gallery_with(kind, TEMPLATES, kind % 2 ? indexed : NULL, &gallery)));
        PROMISE(succeeds(fm_gallery_model(gallery, &model)));
        snprintf(path, sizeof path, "model/%s-current", tiny_name(kind));
        PROMISE(succeeds(fm_model_force_save(model, path)));
        fm_model_t *checking = NULL;
        PROMISE(succeeds(tiny_checking(model, &checking)));
        PROMISE(succeeds(fm_model_force_save(checking, "model/liveness-current")));
        fm_model_destroy(checking);
        PROMISE(succeeds(fm_gallery_set_metadata(gallery, tiny_label(0), "id")));
        snprintf(path, sizeof path, "gallery/%s-current", tiny_name(kind));
        PROMISE(succeeds(fm_gallery_force_save(gallery, path)));
        fm_model_destroy(model);
        fm_gallery_destroy(gallery);
    }
    fm_options_destroy(indexed);
    return 0;
}
