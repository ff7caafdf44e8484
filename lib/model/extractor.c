#include "model/extractor.h"

#include <stdlib.h>

static fm_status_t load_finder(fm_extractor_t *extractor, const fm_blob *stored)
{
    fm_blob file = fm_builtin_finder();
    if (fm_prepare_uses_finder(extractor->options)) {
        if (stored)
            file = (fm_blob){fm_arena_copy(&extractor->arena, stored->bytes, stored->size, 1),
                             stored->size};
        extractor->finder_file = file;
    }
    if (extractor->arena.failed)
        return FM_ERROR_MEMORY;
    if (file.size == 0)
        return FM_OK;
    return fm_finder_load(file.bytes, file.size, &extractor->arena, &extractor->finder);
}

static fm_status_t build(fm_extractor_t *extractor, const fm_blob *finder, size_t most_values)
{
    const fm_options_t *options = extractor->options;
    if (fm_option_choice(options, FM_KEY_INPUT, FM_WHOLE_MODEL) == FM_INPUT_VECTOR)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "input=vector takes no pictures; set input=crop or photo");
    FM_TRY(fm_prepare_check(options));
    FM_TRY(load_finder(extractor, finder));

    extractor->branch_count = fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL);
    extractor->branches = FM_NEW(&extractor->arena, const fm_features *, extractor->branch_count);
    if (!extractor->branches)
        return FM_ERROR_MEMORY;
    fm_feature_budget budget = {most_values};
    for (size_t b = 0; b < extractor->branch_count; b++) {
        FM_TRY(fm_features_create(options, b, &budget, &extractor->arena, &extractor->branches[b]));
        extractor->length += fm_features_layout(extractor->branches[b]).length;
    }
    return FM_OK;
}

fm_status_t fm_extractor_build(const fm_options_t *options, const fm_blob *finder,
                               const fm_options_t *limits, fm_extractor_t **extractor)
{
    fm_extractor_t *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    made->references = 1;
    fm_status_t status = fm_options_copy(options, &made->options);
    if (status == FM_OK)
        status =
            build(made, finder, fm_option_count(limits, FM_KEY_LIMIT_DIMENSIONS, FM_WHOLE_MODEL));
    if (status == FM_OK)
        *extractor = made;
    else
        fm_extractor_destroy(made);
    return status;
}

fm_status_t fm_extractor_create(const fm_options_t *options, fm_extractor_t **extractor)
{
    FM_ENTER_MAKING(extractor);
    return fm_extractor_build(options, NULL, options, extractor);
}

fm_extractor_t *fm_extractor_retain(const fm_extractor_t *extractor)
{
    fm_extractor_t *shared = (fm_extractor_t *)extractor;
    shared->references++;
    return shared;
}

void fm_extractor_destroy(fm_extractor_t *extractor)
{
    if (!extractor || --extractor->references > 0)
        return;
    fm_options_destroy(extractor->options);
    fm_arena_free(&extractor->arena);
    free(extractor);
}

size_t fm_extractor_length(const fm_extractor_t *extractor)
{
    return extractor ? extractor->length : 0;
}

size_t fm_extractor_block_count(const fm_extractor_t *extractor)
{
    size_t count = 0;
    for (size_t b = 0; extractor && b < extractor->branch_count; b++)
        count += fm_features_layout(extractor->branches[b]).block_count;
    return count;
}

size_t fm_extractor_block_length(const fm_extractor_t *extractor, size_t block)
{
    for (size_t b = 0; extractor && b < extractor->branch_count; b++) {
        const fm_layout layout = fm_features_layout(extractor->branches[b]);
        if (block < layout.block_count)
            return layout.blocks[block].length;
        block -= layout.block_count;
    }
    return 0;
}

static fm_status_t describe(const fm_extractor_t *extractor, const fm_face *face, float *features)
{
    for (size_t b = 0; b < extractor->branch_count; b++) {
        FM_TRY(fm_features_extract(extractor->branches[b], face, features));
        features += fm_features_layout(extractor->branches[b]).length;
    }
    return FM_OK;
}

fm_status_t fm_extractor_run(const fm_extractor_t *extractor, const fm_image_t *image, size_t views,
                             float *features, fm_faces_t **found)
{
    const fm_size size = fm_option_size(extractor->options, FM_KEY_FACE_SIZE, FM_WHOLE_MODEL);
    fm_arena scratch = {0};
    fm_face face = {fm_plane_new(&scratch, size.width, size.height)};
    fm_face mirror = {fm_plane_new(&scratch, size.width, views > 1 ? size.height : 0)};
    fm_faces_t *faces = NULL;
    fm_status_t status = FM_ERROR_MEMORY;
    if (!scratch.failed)
        status =
            fm_prepare(extractor->options, extractor->finder, image, &face, found ? &faces : NULL);
    if (status == FM_OK)
        status = describe(extractor, &face, features);
    if (status == FM_OK && views > 1) {
        fm_face_mirror(&face, &mirror);
        status = describe(extractor, &mirror, features + extractor->length);
    }
    if (status == FM_OK && found)
        *found = faces;
    else
        fm_faces_destroy(faces);
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_extractor_extract(const fm_extractor_t *extractor, const fm_image_t *image,
                                 float *features, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(extractor);
    FM_REQUIRE(image);
    FM_REQUIRE(features);
    FM_TRY(fm_check_capacity(capacity, extractor->length));
    return fm_extractor_run(extractor, image, 1, features, NULL);
}
