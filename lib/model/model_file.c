/* A model's stored form; docs/file-formats.md gives the layout. */
#include "model/pipeline.h"

#include "core/file.h"
#include "image/resample.h"

#include <stdlib.h>

/* The fewest bytes that a stage takes. */
enum { STAGE_SIZE = 28 };

/* The revisions of the code that a model's features come from, in a fixed order. */
static void write_revisions(const fm_extractor_t *extractor, fm_writer *writer)
{
    fm_write_u32(writer, FM_RESAMPLER_REVISION);
    fm_write_u32(writer, FM_PREPARE_REVISION);
    for (size_t b = 0; b < extractor->branch_count; b++) {
        const fm_layout layout = fm_features_layout(extractor->branches[b]);
        for (size_t set = 0; set <= layout.blocks[layout.block_count - 1].set; set++)
            fm_write_u32(writer, fm_features_revision(extractor->branches[b], set));
    }
}

/* The sections that decide what the templates are. */
static void write_pipeline(const fm_model_t *model, fm_writer *writer)
{
    size_t mark = fm_write_section(writer, "OPTS");
    fm_write_string(writer, model->option_lines);
    fm_write_section_end(writer, mark);

    if (model->extractor) {
        mark = fm_write_section(writer, "REVS");
        write_revisions(model->extractor, writer);
        fm_write_section_end(writer, mark);
    }
    if (model->extractor && model->extractor->finder_file.size > 0) {
        mark = fm_write_section(writer, "FIND");
        fm_write_bytes(writer, model->extractor->finder_file.bytes,
                       model->extractor->finder_file.size);
        fm_write_section_end(writer, mark);
    }

    mark = fm_write_section(writer, "PIPE");
    fm_write_u32(writer, (uint32_t)model->feature_length);
    for (const fm_branch *branch = model->branches; branch < model->branches + model->branch_count;
         branch++) {
        fm_write_floats(writer, &branch->scale, 1);
        fm_write_u32(writer, (uint32_t)branch->stage_count);
        for (size_t s = 0; s < branch->stage_count; s++)
            fm_stage_write(&branch->stages[s], writer);
    }
    fm_write_floats(writer, model->midpoints, model->template_length);
    fm_write_section_end(writer, mark);
}

/* 64-bit FNV-1a. */
fm_status_t fm_model_hash(const fm_model_t *model, uint64_t *fingerprint)
{
    fm_writer writer = {0};
    write_pipeline(model, &writer);
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < writer.size; i++)
        hash = (hash ^ writer.bytes[i]) * 0x100000001b3U;
    *fingerprint = hash;
    free(writer.bytes);
    return writer.failed ? FM_ERROR_MEMORY : FM_OK;
}

fm_status_t fm_model_encode(const fm_model_t *model, void **bytes, size_t *size)
{
    fm_writer writer = fm_writer_open(&fm_model_file);
    size_t mark = fm_write_section(&writer, "HEAD");
    fm_write_u64(&writer, model->fingerprint);
    fm_write_u64(&writer, model->samples);
    fm_write_u64(&writer, model->people);
    fm_write_section_end(&writer, mark);
    write_pipeline(model, &writer);
    if (model->calibration) {
        mark = fm_write_section(&writer, "CALI");
        fm_calibration_write(model->calibration, &writer);
        fm_write_section_end(&writer, mark);
    }
    return fm_writer_close(&writer, bytes, size);
}

static fm_status_t close_section(const fm_model_t *model, const fm_reader *reader, const char *what)
{
    return model->arena.failed ? FM_ERROR_MEMORY : fm_reader_close(reader, what);
}

/* The file is whole, so options that this release refuses are ones that a later release added. */
static fm_status_t blame_release(fm_status_t status)
{
    if (status != FM_ERROR_ARGUMENT)
        return status;
    return fm_error_context(FM_ERROR_VERSION, "the model is from a newer release, or was edited");
}

static fm_status_t check_revisions(const fm_extractor_t *extractor, fm_reader stored)
{
    fm_writer writer = {0};
    write_revisions(extractor, &writer);
    fm_reader own = {writer.bytes, writer.size, writer.failed};
    bool equal = true;
    while (!own.failed && own.size > 0)
        equal &= fm_read_u32(&own) == fm_read_u32(&stored);
    free(writer.bytes);
    if (writer.failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_reader_close(&stored, "revisions"));
    if (!equal)
        return FM_FAIL(FM_ERROR_VERSION,
                       "the model's features are those of a newer release; upgrade facemetric");
    return FM_OK;
}

static fm_status_t read_extractor(fm_reader sections, const fm_options_t *limits, fm_model_t *model)
{
    if (fm_option_choice(model->options, FM_KEY_INPUT, FM_WHOLE_MODEL) == FM_INPUT_VECTOR)
        return FM_OK;
    const fm_reader finder = fm_read_section(sections, "FIND");
    FM_TRY(blame_release(fm_extractor_build(model->options, &(fm_blob){finder.bytes, finder.size},
                                            limits, &model->extractor)));
    return check_revisions(model->extractor, fm_read_section(sections, "REVS"));
}

static void read_branch(fm_reader *reader, fm_model_t *model, size_t index)
{
    fm_branch *branch = &model->branches[index];
    fm_read_floats(reader, &branch->scale, 1);
    branch->stage_count = fm_read_count(reader, STAGE_SIZE);
    branch->stages = FM_NEW(&model->arena, fm_stage, branch->stage_count);
    if (!fm_read_check(reader, branch->stages && branch->stage_count <= FM_MAX_STAGES))
        return;
    size_t inputs = fm_model_branch_input(model, index).length;
    for (size_t s = 0; s < branch->stage_count; s++) {
        fm_stage_read(reader, inputs, &model->arena, &branch->stages[s]);
        if (reader->failed)
            return;
        inputs = fm_stage_outputs(&branch->stages[s]);
    }
    fm_model_place_branch(model, index);
}

static fm_status_t read_branches(fm_reader reader, const fm_options_t *limits, fm_model_t *model)
{
    model->feature_length = fm_read_u32(&reader);
    fm_read_check(&reader, model->extractor ? model->feature_length == model->extractor->length
                                            : model->feature_length > 0);
    for (size_t b = 0; !reader.failed && b < model->branch_count; b++)
        read_branch(&reader, model, b);
    model->midpoints = fm_read_float_array(&reader, &model->arena, model->template_length);
    FM_TRY(close_section(model, &reader, "stages"));
    return fm_check_dimensions(limits, FM_MAX(model->feature_length, model->template_length));
}

static fm_status_t read_model(fm_reader sections, const fm_options_t *limits, fm_model_t *model)
{
    fm_reader reader = fm_read_section(sections, "HEAD");
    model->fingerprint = fm_read_u64(&reader);
    model->samples = fm_read_u64(&reader);
    model->people = fm_read_u64(&reader);
    FM_TRY(fm_reader_close(&reader, "header"));

    reader = fm_read_section(sections, "OPTS");
    const char *lines = fm_read_string(&reader);
    FM_TRY(fm_reader_close(&reader, "options"));
    FM_TRY(blame_release(fm_model_set_options(model, lines)));
    FM_TRY(read_extractor(sections, limits, model));
    FM_TRY(read_branches(fm_read_section(sections, "PIPE"), limits, model));

    reader = fm_read_section(sections, "CALI");
    if (!reader.failed) {
        model->calibration = fm_calibration_read(&reader, &model->arena);
        FM_TRY(close_section(model, &reader, "calibration"));
    }
    return fm_model_describe(model);
}

fm_status_t fm_model_decode(const void *bytes, size_t size, const fm_options_t *limits,
                            fm_model_t **model)
{
    if (size > fm_option_count(limits, FM_KEY_LIMIT_MODEL_BYTES, FM_WHOLE_MODEL))
        return FM_FAIL(FM_ERROR_LIMIT, "the model has %zu bytes; raise limit.model_bytes", size);
    fm_reader sections;
    FM_TRY(fm_reader_open(&fm_model_file, bytes, size, &sections));
    fm_model_t *made = fm_model_new();
    return made ? fm_model_hand_over(read_model(sections, limits, made), made, model)
                : FM_ERROR_MEMORY;
}

fm_status_t fm_model_load_builtin(fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    const fm_blob file = fm_builtin_model();
    if (file.size == 0)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "this build has no built-in model; load a model of "
                                             "your own, or build with -Dbuiltin_model=true");
    return fm_model_decode(file.bytes, file.size, NULL, model);
}

fm_status_t fm_model_load(const char *path, const fm_options_t *options, fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(path);
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_file_read(path, fm_option_count(options, FM_KEY_LIMIT_MODEL_BYTES, FM_WHOLE_MODEL),
                        "limit.model_bytes", &bytes, &size));
    const fm_status_t status = fm_model_decode(bytes, size, options, model);
    free(bytes);
    return fm_error_context(status, path);
}

fm_status_t fm_model_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                 fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(bytes);
    return fm_model_decode(bytes, size, options, model);
}

fm_status_t fm_model_save(const fm_model_t *model, const char *path)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(path);
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_model_encode(model, &bytes, &size));
    const fm_status_t status = fm_file_write(path, bytes, size, FM_FILE_PUBLIC);
    free(bytes);
    return status;
}

fm_status_t fm_model_save_memory(const fm_model_t *model, void **bytes, size_t *size)
{
    FM_ENTER_MAKING(bytes);
    FM_REQUIRE(size);
    *size = 0;
    FM_REQUIRE(model);
    return fm_model_encode(model, bytes, size);
}
