/* The public calls that change enrolled people, or the model. contents/change.c has their rules. */
#include "core/name.h"
#include "gallery/transaction.h"

#include <string.h>

enum { MOST_METADATA = 65535 };

fm_status_t fm_gallery_remove(fm_gallery_t *gallery, const char *label)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    fm_name_warn_if_unsupported(label);
    return fm_gallery_change(gallery, (fm_change){FM_CHANGE_REMOVE, label});
}

fm_status_t fm_gallery_remove_source(fm_gallery_t *gallery, const char *label, const char *source)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(source);
    return fm_gallery_change(gallery, (fm_change){FM_CHANGE_REMOVE, label, source});
}

fm_status_t fm_gallery_rename(fm_gallery_t *gallery, const char *label, const char *new_label)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(new_label);
    FM_TRY(fm_check_names(new_label, "", gallery->label_limit));
    return fm_gallery_change(gallery, (fm_change){FM_CHANGE_RENAME, label, new_label});
}

static fm_status_t merge(fm_gallery_t *gallery, const char *label, const char *into, bool forced)
{
    if (strcmp(label, into) == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a merge takes two people, and both are '%.200s'", label);
    return fm_gallery_change(gallery, (fm_change){FM_CHANGE_MERGE, label, into, .forced = forced});
}

fm_status_t fm_gallery_merge(fm_gallery_t *gallery, const char *label, const char *into)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(into);
    return merge(gallery, label, into, false);
}

fm_status_t fm_gallery_force_merge(fm_gallery_t *gallery, const char *label, const char *into)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(into);
    return merge(gallery, label, into, true);
}

static fm_status_t set_metadata(fm_gallery_t *gallery, const char *label, const char *metadata,
                                bool replaces)
{
    if (metadata && strnlen(metadata, MOST_METADATA + 1) > MOST_METADATA)
        return FM_FAIL(FM_ERROR_LIMIT, "the metadata is longer than %d bytes; store a key to it",
                       MOST_METADATA);
    return fm_gallery_change(gallery, (fm_change){FM_CHANGE_METADATA, label,
                                                  metadata && *metadata ? metadata : NULL,
                                                  .forced = replaces});
}

fm_status_t fm_gallery_set_metadata(fm_gallery_t *gallery, const char *label, const char *metadata)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    return set_metadata(gallery, label, metadata, true);
}

fm_status_t fm_gallery_ensure_metadata(fm_gallery_t *gallery, const char *label,
                                       const char *metadata)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    return set_metadata(gallery, label, metadata, false);
}

static fm_status_t set_model(fm_gallery_t *gallery, const fm_model_t *model, bool forced)
{
    FM_TRY(fm_gallery_check_origin(gallery->pipeline, model->pipeline->fingerprint,
                                   model->pipeline->template_length));
    return fm_gallery_change(gallery,
                             (fm_change){FM_CHANGE_MODEL, .model = model, .forced = forced});
}

fm_status_t fm_gallery_set_model(fm_gallery_t *gallery, const fm_model_t *model)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(model);
    return set_model(gallery, model, false);
}

fm_status_t fm_gallery_force_model(fm_gallery_t *gallery, const fm_model_t *model)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(model);
    return set_model(gallery, model, true);
}
