#include "model/extractor.h"

#include "model/builtin.h"

#include <stdlib.h>

enum { MOST_MODEL_SETS = 256 };

static fm_status_t build_locator(fm_extractor_t *extractor, fm_extractor_source from)
{
    fm_parameters source = {from.locator_record, from.options, FM_WHOLE_MODEL, from.revision};
    const fm_finder_weights builtin = {fm_cascade_finder_type.kind.name, fm_builtin_finder()};
    const fm_status_t status =
        fm_locator_configure(&source, from.finder ? *from.finder : builtin, builtin.weights,
                             &extractor->arena, &extractor->locator);
    extractor->locator.detect = fm_detect_settings_under(from.options, (fm_detect_settings){0});
    extractor->locator.detect.angles = FM_ANGLES_AUTO; /* No model stores that. */
    extractor->locator_record = source.record;
    const char *file = from.finder ? from.finder->path : NULL;
    const fm_status_t outcome = fm_parameters_close(&source, status, "face finder");
    return file ? fm_error_context(outcome, file) : outcome;
}

static void note_branch(fm_extractor_t *extractor, const fm_front_ends *branch)
{
    for (const fm_front_end *next = branch->items; next < branch->items + branch->count; next++) {
        if (next->is_embedding && !extractor->embedder) {
            const fm_base *base = next->type == &fm_base_front_end ? next->state : NULL;
            extractor->embedder = next;
            extractor->network = base ? NULL : next;
            extractor->base = base ? base->model : NULL;
            extractor->reads_network = !base || base->reads_network;
            extractor->embedding = (fm_span){extractor->length, next->layout.length};
        }
        extractor->locator.key_points_suffice &= next->crop.key_points != NULL;
        extractor->length += next->layout.length;
    }
}

static fm_status_t configure_branches(fm_extractor_t *extractor, fm_parameters *source,
                                      size_t most_values)
{
    extractor->branch_count = fm_parameter_count(source, FM_KEY_BRANCHES);
    extractor->branches = FM_NEW(&extractor->arena, fm_front_ends, extractor->branch_count);
    if (!extractor->branches)
        return FM_ERROR_MEMORY;
    fm_feature_budget budget = {most_values};
    extractor->locator.key_points_suffice = true;
    for (size_t b = 0, sets = 0; b < extractor->branch_count; b++) {
        source->place = fm_in_branch(b);
        FM_TRY(
            fm_front_ends_configure(source, &budget, &extractor->arena, &extractor->branches[b]));
        note_branch(extractor, &extractor->branches[b]);
        sets += extractor->branches[b].set_count;
        if (sets > MOST_MODEL_SETS)
            return FM_FAIL(FM_ERROR_LIMIT,
                           "the branches have too many feature sets; give at most %d in all",
                           MOST_MODEL_SETS);
    }
    return FM_OK;
}

static fm_status_t build_front_ends(fm_extractor_t *extractor, fm_extractor_source from,
                                    size_t most_values)
{
    fm_parameters source = {from.front_end_record,   from.options,
                            FM_WHOLE_MODEL,          from.revision,
                            .network = from.network, .network_record = from.network_record,
                            .base = from.base,       .base_methods = from.base_methods};
    const fm_status_t status = configure_branches(extractor, &source, most_values);
    extractor->front_end_record = source.record;
    return fm_parameters_close(&source, status, "front ends");
}

fm_status_t fm_extractor_build(fm_extractor_source source, const fm_options_t *limits,
                               fm_extractor_t **extractor)
{
    fm_extractor_t *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    made->references = 1;
    fm_status_t status = build_locator(made, source);
    if (status == FM_OK)
        status = build_front_ends(made, source,
                                  fm_option_count(limits, FM_KEY_LIMIT_DIMENSIONS, FM_WHOLE_MODEL));
    if (status == FM_OK)
        *extractor = made;
    else
        fm_extractor_destroy(made);
    return status;
}

fm_status_t fm_extractor_prepare(const fm_extractor_t *extractor)
{
    const fm_finder finder = extractor->locator.finder;
    if (finder.type && finder.type->prepare)
        FM_TRY(finder.type->prepare(finder.state));
    for (size_t b = 0; b < extractor->branch_count; b++) {
        const fm_front_ends *branch = &extractor->branches[b];
        for (const fm_front_end *next = branch->items; next < branch->items + branch->count; next++)
            FM_TRY(next->type->prepare ? next->type->prepare(next->state) : FM_OK);
    }
    return FM_OK;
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
    free(extractor->locator_record.bytes);
    free(extractor->front_end_record.bytes);
    fm_arena_free(&extractor->arena);
    free(extractor);
}

static bool same_record(fm_writer first, fm_writer second)
{
    return first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0;
}

bool fm_extractors_agree(const fm_extractor_t *first, const fm_extractor_t *second)
{
    return same_record(first->locator_record, second->locator_record) &&
           same_record(first->front_end_record, second->front_end_record);
}

size_t fm_extractor_length(const fm_extractor_t *extractor)
{
    return extractor ? extractor->length : 0;
}

size_t fm_extractor_block_count(const fm_extractor_t *extractor)
{
    size_t count = 0;
    for (size_t b = 0; extractor && b < extractor->branch_count; b++)
        count += extractor->branches[b].layout.block_count;
    return count;
}

static fm_block block_at(const fm_extractor_t *extractor, size_t block)
{
    for (size_t b = 0; extractor && b < extractor->branch_count; b++) {
        const fm_layout layout = extractor->branches[b].layout;
        if (block < layout.block_count)
            return layout.blocks[block];
        block -= layout.block_count;
    }
    return (fm_block){0};
}

size_t fm_extractor_block_length(const fm_extractor_t *extractor, size_t block)
{
    return block_at(extractor, block).length;
}

size_t fm_extractor_block_width(const fm_extractor_t *extractor, size_t block)
{
    return block_at(extractor, block).width;
}

fm_face_query fm_extractor_query(const fm_extractor_t *extractor, fm_face_choice_t choice,
                                 const fm_options_t *options)
{
    const fm_locator *locator = &extractor->locator;
    return (fm_face_query){choice, extractor->central,
                           fm_detect_settings_under(
                               locator->input == FM_INPUT_PHOTO ? options : NULL, locator->detect)};
}

/* One face, and the latest of its working pictures, which the next front end may want too. */
typedef struct {
    const fm_image_t *image;
    const fm_faces_t *faces;
    size_t index;
    fm_shape shape;
    const fm_box *window; /* what the picture as a whole shows, if the face is not to be aligned */
    fm_feature_request wanted;
    const fm_crop *drawn;
    fm_face views[2];
    fm_arena arena;
} working_face;

/* A network needs its own window, and so takes a picture as it is only if that shows the same. */
static bool takes_whole_picture(const working_face *face, const fm_crop *crop)
{
    return face->window && (!crop->key_points || (fm_boxes_equal(*face->window, crop->window) &&
                                                  face->image->marks.point_count == 0));
}

static fm_status_t draw(working_face *face, const fm_crop *crop)
{
    if (face->drawn && fm_crops_equal(face->drawn, crop))
        return FM_OK;
    fm_arena_free(&face->arena);
    face->drawn = crop;
    FM_TRY(fm_crop_draw(crop, face->image, &face->shape, takes_whole_picture(face, crop),
                        &face->arena, &face->views[0]));
    if (face->wanted.views == 1)
        return FM_OK;
    face->views[1] = fm_face_on(fm_rgb_new(&face->arena, crop->size.width, crop->size.height,
                                           fm_rgb_plane_count(&face->views[0].colour)));
    if (face->arena.failed)
        return FM_ERROR_MEMORY;
    fm_face_mirror(&face->views[0], &face->views[1]);
    return FM_OK;
}

/* `stride` parts the values of two views. */
static fm_status_t run_front_end(const fm_front_end *front_end, working_face *face, size_t stride,
                                 float *values)
{
    const fm_front_end_type *type = front_end->type;
    if (type->embed) {
        FM_TRY(type->embed(front_end->state, face->image, face->faces, face->index, values));
        if (face->wanted.views == 2)
            memcpy(values + stride, values, front_end->layout.length * sizeof *values);
        return FM_OK;
    }
    FM_TRY(draw(face, &front_end->crop));
    for (size_t view = 0; view < face->wanted.views; view++)
        FM_TRY(type->describe(front_end->state, &face->views[view], values + view * stride));
    return FM_OK;
}

static fm_status_t run_front_ends(const fm_extractor_t *extractor, working_face *face,
                                  float *features)
{
    for (size_t b = 0; b < extractor->branch_count; b++) {
        const fm_front_ends *branch = &extractor->branches[b];
        for (const fm_front_end *next = branch->items; next < branch->items + branch->count;
             features += next++->layout.length)
            if (!face->wanted.embedding_only || next == extractor->embedder)
                FM_TRY(run_front_end(next, face, extractor->length, features));
    }
    return FM_OK;
}

static working_face face_of_list(const fm_locator *locator, const fm_image_t *image,
                                 const fm_faces_t *faces, size_t index, fm_feature_request wanted)
{
    return (working_face){image,
                          faces,
                          index,
                          fm_faces_rescaled(faces, index, fm_plane_size(image->plane)).shape,
                          faces->fills_frame && !locator->aligns ? &locator->window : NULL,
                          wanted};
}

fm_status_t fm_extractor_describe(const fm_extractor_t *extractor, const fm_image_t *image,
                                  const fm_faces_t *faces, size_t index, fm_feature_request wanted,
                                  float *features)
{
    working_face face = face_of_list(&extractor->locator, image, faces, index, wanted);
    const fm_status_t status = run_front_ends(extractor, &face, features);
    fm_arena_free(&face.arena);
    return status;
}

const fm_crop *fm_extractor_only_crop(const fm_extractor_t *extractor)
{
    const fm_crop *crop = &extractor->branches->items->crop;
    for (size_t b = 0; b < extractor->branch_count; b++)
        for (size_t i = 0; i < extractor->branches[b].count; i++)
            if (!fm_crops_equal(crop, &extractor->branches[b].items[i].crop))
                return NULL;
    return crop->in_colour || extractor->embedder ? NULL : crop;
}

fm_status_t fm_extractor_draw(const fm_extractor_t *extractor, const fm_image_t *image,
                              const fm_faces_t *faces, size_t index, fm_arena *arena,
                              fm_face *drawn)
{
    const working_face face =
        face_of_list(&extractor->locator, image, faces, index, (fm_feature_request){1});
    const fm_crop *crop = fm_extractor_only_crop(extractor);
    return fm_crop_draw(crop, image, &face.shape, takes_whole_picture(&face, crop), arena, drawn);
}

fm_status_t fm_extractor_describe_drawn(const fm_extractor_t *extractor, const fm_face *drawn,
                                        float *features)
{
    working_face face = {.wanted = {1}, fm_extractor_only_crop(extractor), {*drawn}};
    return run_front_ends(extractor, &face, features);
}

fm_status_t fm_extractor_extract(const fm_extractor_t *extractor, const fm_image_t *image,
                                 float *features, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(extractor);
    FM_REQUIRE(image);
    FM_REQUIRE(features);
    FM_TRY(fm_check_capacity(capacity, extractor->length));
    fm_faces_t *faces = NULL;
    fm_status_t status = fm_locator_find(
        &extractor->locator, image, fm_extractor_query(extractor, FM_FACE_LARGEST, NULL), &faces);
    if (status == FM_OK)
        status =
            fm_extractor_describe(extractor, image, faces, 0, (fm_feature_request){1}, features);
    free(faces);
    return status;
}
