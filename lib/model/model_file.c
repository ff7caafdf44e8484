/* Loading and saving a model; docs/file-formats.md gives the layout. */
#include "model/model.h"

#include "core/file.h"
#include "model/builtin.h"
#include "model/pipeline_file.h"

#include <stdlib.h>

static void write_evidence(const fm_model_t *model, fm_writer *writer)
{
    if (model->calibration) {
        const size_t mark = fm_write_section(writer, "CALI");
        fm_calibration_write(model->calibration, writer);
        fm_write_section_end(writer, mark);
    }
    if (model->degradation) {
        const size_t mark = fm_write_section(writer, "DEGR");
        fm_degradation_write(model->degradation, writer);
        fm_write_section_end(writer, mark);
    }
    if (model->crowding) {
        const size_t mark = fm_write_section(writer, "CRWD");
        fm_crowding_write(model->crowding, writer);
        fm_write_section_end(writer, mark);
    }
}

fm_status_t fm_model_encode(const fm_model_t *model, void **bytes, size_t *size)
{
    fm_writer writer = fm_writer_open(&fm_model_file);
    fm_pipeline_write(model->pipeline, &writer);
    write_evidence(model, &writer);
    return fm_writer_close(&writer, bytes, size);
}

fm_status_t fm_supplement_encode(const fm_model_t *model, uint64_t key, void **bytes, size_t *size)
{
    fm_writer writer = fm_writer_open(&fm_supplement_file);
    fm_write_whole_section(&writer, "HEAD", (fm_blob){&key, sizeof key});
    write_evidence(model, &writer);
    return fm_writer_close(&writer, bytes, size);
}

static fm_status_t close_section(const fm_model_t *model, const fm_reader *reader, const char *what)
{
    return model->arena.failed ? FM_ERROR_MEMORY : fm_reader_close(reader, what);
}

fm_status_t fm_model_read_evidence(fm_reader sections, fm_model_t *model)
{
    const size_t length = model->pipeline->template_length;
    fm_reader reader = fm_read_section(sections, "DEGR");
    if (!reader.failed) {
        model->degradation = fm_degradation_read(&reader, length, &model->arena);
        FM_TRY(close_section(model, &reader, "model of degradation"));
    }
    reader = fm_read_section(sections, "CRWD");
    if (!reader.failed) {
        model->crowding = fm_crowding_read(&reader, length, &model->arena);
        FM_TRY(close_section(model, &reader, "model of crowding"));
    }
    return FM_OK;
}

fm_status_t fm_model_read_calibration(fm_reader sections, fm_model_t *model)
{
    fm_reader reader = fm_read_section(sections, "CALI");
    if (reader.failed)
        return FM_OK;
    model->calibration = fm_calibration_read(&reader, &model->arena);
    return close_section(model, &reader, "calibration");
}

fm_reader fm_supplement_open(fm_blob file, uint64_t key)
{
    fm_reader sections = {.failed = true};
    if (file.size == 0 ||
        fm_reader_open(&fm_supplement_file, file.bytes, file.size, &sections) != FM_OK)
        return (fm_reader){.failed = true};
    fm_reader head = fm_read_section(sections, "HEAD");
    fm_read_check(&sections, fm_read_u64(&head) == key);
    return sections;
}

/* For the built-in model, and the copies of it that release 1.0 stored in files and galleries. */
static fm_status_t read_supplement(fm_model_t *model)
{
    if (model->degradation)
        return FM_OK;
    const fm_reader sections =
        fm_supplement_open(fm_builtin_supplement(), model->pipeline->fingerprint);
    return sections.failed ? FM_OK : fm_model_read_evidence(sections, model);
}

static fm_status_t read_model(fm_reader sections, uint32_t version, const fm_options_t *limits,
                              fm_model_t *model)
{
    if (version <= 1) {
        FM_TRY(fm_pipeline_migrate(sections, limits, model->pipeline));
    } else {
        FM_TRY(fm_check_sections(&fm_model_file, sections, FM_PIPELINE_SECTIONS "CALIDEGRCRWD"));
        FM_TRY(fm_pipeline_read(sections, limits, model->pipeline));
        FM_TRY(fm_model_read_evidence(sections, model));
    }
    FM_TRY(read_supplement(model));
    FM_TRY(fm_model_read_calibration(sections, model));
    return fm_model_describe(model);
}

fm_status_t fm_model_decode(const void *bytes, size_t size, const fm_options_t *limits,
                            fm_model_t **model)
{
    if (size > fm_option_count(limits, FM_KEY_LIMIT_MODEL_BYTES, FM_WHOLE_MODEL))
        return FM_FAIL(FM_ERROR_LIMIT, "the model has %zu bytes; raise limit.model_bytes", size);
    fm_reader sections;
    FM_TRY(fm_reader_open(&fm_model_file, bytes, size, &sections));
    fm_model_t *made = fm_model_new(NULL);
    if (!made)
        return FM_ERROR_MEMORY;
    return fm_model_hand_over(read_model(sections, fm_file_version(bytes), limits, made), made,
                              model);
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
    fm_options_warn_untrained(options);
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_check_magic(&fm_model_file, path));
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
    fm_options_warn_untrained(options);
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
