/* Loading and saving a model; docs/file-formats.md gives the layout. */
#include "model/model.h"

#include "core/file.h"
#include "core/save.h"
#include "model/builtin.h"
#include "model/decider_file.h"
#include "model/pipeline_file.h"
#include "model/supplement.h"

#include <stdlib.h>

fm_status_t fm_model_encode(const fm_model_t *model, void **bytes, size_t *size)
{
    fm_writer writer = fm_writer_open(&fm_model_file);
    fm_pipeline_write(model->pipeline, &writer);
    fm_decider_write(model, &writer);
    if (model->liveness)
        fm_write_whole_section(&writer, "LIVE", model->liveness->record);
    if (*model->training) {
        const size_t mark = fm_write_section(&writer, "note");
        fm_write_string(&writer, model->training);
        fm_write_section_end(&writer, mark);
    }
    return fm_writer_close(&writer, bytes, size);
}

static fm_status_t read_note(fm_reader reader, fm_model_t *model)
{
    if (reader.failed)
        return FM_OK;
    const char *note = fm_read_string(&reader);
    FM_TRY(fm_reader_close(&reader, "note on training"));
    model->training = fm_arena_string(&model->arena, note);
    return model->training ? FM_OK : FM_ERROR_MEMORY;
}

static fm_status_t read_model(fm_reader sections, uint32_t version, const fm_options_t *limits,
                              const fm_base_methods *bases, fm_model_t *model)
{
    if (version <= 1) {
        FM_TRY(fm_pipeline_migrate(sections, limits, model->pipeline));
    } else {
        FM_TRY(fm_check_sections(&fm_model_file, sections,
                                 FM_PIPELINE_SECTIONS FM_DECIDER_SECTIONS "LIVE"));
        FM_TRY(fm_pipeline_read(sections, limits, bases, model->pipeline));
    }
    FM_TRY(fm_decider_read(sections, model));
    FM_TRY(fm_supplement_apply(model));
    FM_TRY(read_note(fm_read_section(sections, "note"), model));
    const fm_reader check = fm_read_section(sections, "LIVE");
    if (!check.failed)
        FM_TRY(
            fm_liveness_read((fm_blob){check.bytes, check.size}, &model->arena, &model->liveness));
    return fm_model_describe(model);
}

static fm_status_t decode(const void *bytes, size_t size, const fm_options_t *limits,
                          const fm_base_methods *bases, fm_model_t **model)
{
    if (size > fm_option_count(limits, FM_KEY_LIMIT_MODEL_BYTES, FM_WHOLE_MODEL))
        return FM_FAIL(FM_ERROR_LIMIT, "the model has %zu bytes; raise limit.model_bytes", size);
    fm_reader sections;
    FM_TRY(fm_reader_open(&fm_model_file, bytes, size, &sections));
    fm_model_t *made = fm_model_new(NULL);
    if (!made)
        return FM_ERROR_MEMORY;
    return fm_model_hand_over(read_model(sections, fm_file_version(bytes), limits, bases, made),
                              made, model);
}

bool fm_model_can_be_base(const fm_model_t *model)
{
    const fm_extractor_t *extractor = model->pipeline->extractor;
    return extractor && extractor->locator.input == FM_INPUT_PHOTO && !extractor->base &&
           model->decider.reference;
}

static void release_base(void *model)
{
    fm_model_destroy(model);
}

/* A base gets no way to open a base of its own, so no file can nest them without end. */
static fm_status_t open_base(fm_blob file, fm_arena *arena, fm_base *base)
{
    fm_model_t *model = NULL;
    FM_TRY(decode(file.bytes, file.size, NULL, NULL, &model));
    FM_TRY(fm_arena_adopt(arena, model, release_base));
    if (!fm_model_can_be_base(model))
        return FM_FAIL(FM_ERROR_FORMAT, "the model's base is none for photos");
    *base = (fm_base){model, model->pipeline->template_length,
                      fm_pipeline_reads_network(model->pipeline)};
    return FM_OK;
}

static fm_status_t prepare_base(const fm_model_t *model)
{
    return fm_pipeline_check_pictures(model->pipeline);
}

static fm_status_t embed_by_base(const fm_model_t *model, const fm_image_t *image,
                                 const fm_faces_t *faces, size_t index, float *face_template)
{
    return fm_pipeline_embed_face(model->pipeline, image, faces, index, face_template);
}

const fm_base_methods fm_model_as_base = {open_base, prepare_base, embed_by_base};

fm_status_t fm_model_decode(const void *bytes, size_t size, const fm_options_t *limits,
                            fm_model_t **model)
{
    return decode(bytes, size, limits, &fm_model_as_base, model);
}

fm_status_t fm_model_open_builtin(fm_model_t **model)
{
    const fm_blob file = fm_builtin_model();
    if (file.size == 0)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "this build has no built-in model; load a model of "
                                             "your own, or build with -Dbuiltin_model=true");
    fm_model_t *made = NULL;
    FM_TRY(fm_model_decode(file.bytes, file.size, NULL, &made));
    made->pipeline->replaces = fm_earlier_fingerprint();
    return fm_model_hand_over(fm_model_describe(made), made, model);
}

fm_status_t fm_model_load_builtin(fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    return fm_model_open_builtin(model);
}

int fm_path_is_model(const char *path)
{
    return path && fm_file_is_of_kind(path, &fm_model_file);
}

fm_status_t fm_model_read(const char *path, const fm_options_t *limits, fm_model_t **model)
{
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_check_magic(&fm_model_file, path));
    FM_TRY(fm_file_read(path, fm_option_count(limits, FM_KEY_LIMIT_MODEL_BYTES, FM_WHOLE_MODEL),
                        "limit.model_bytes", &bytes, &size));
    const fm_status_t status = fm_model_decode(bytes, size, limits, model);
    free(bytes);
    return fm_error_context(status, path);
}

fm_status_t fm_model_load(const char *path, const fm_options_t *options, fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(path);
    return fm_model_read(path, options, model);
}

fm_status_t fm_model_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                 fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(bytes);
    return fm_model_decode(bytes, size, options, model);
}

/* A base is stored whole, with its own reference set. */
static bool holds_only_public_faces(const fm_model_t *model)
{
    const fm_extractor_t *extractor = model->pipeline->extractor;
    const fm_model_t *base = extractor ? extractor->base : NULL;
    return fm_reference_is_public(model->decider.reference) &&
           (!base || fm_reference_is_public(base->decider.reference));
}

static fm_status_t save(const fm_model_t *model, const char *path, const fm_file_kind *replaceable)
{
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_model_encode(model, &bytes, &size));
    const fm_file_access access = holds_only_public_faces(model) ? FM_FILE_PUBLIC : FM_FILE_PRIVATE;
    const fm_status_t status = fm_file_write(path, (fm_blob){bytes, size}, access, replaceable);
    free(bytes);
    return status;
}

fm_status_t fm_model_save(const fm_model_t *model, const char *path)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(path);
    return save(model, path, &fm_model_file);
}

fm_status_t fm_model_force_save(const fm_model_t *model, const char *path)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(path);
    return save(model, path, NULL);
}

fm_status_t fm_model_save_memory(const fm_model_t *model, void **bytes, size_t *size)
{
    FM_ENTER_MAKING(bytes);
    FM_REQUIRE(size);
    *size = 0;
    FM_REQUIRE(model);
    return fm_model_encode(model, bytes, size);
}
