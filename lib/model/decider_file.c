#include "model/decider_file.h"

/* All that recalibration replaces, which is all but the reference set. */
static void write_calibrations(const fm_decider *decider, fm_writer *writer)
{
    if (decider->plain) {
        const size_t mark = fm_write_section(writer, "CALI");
        fm_calibration_write(decider->plain, writer);
        fm_write_section_end(writer, mark);
    }
    if (decider->degradation) {
        const size_t mark = fm_write_section(writer, "DEGR");
        fm_degradation_write(decider->degradation, writer);
        fm_write_section_end(writer, mark);
    }
    if (decider->reference) {
        const size_t mark = fm_write_section(writer, "SCOR");
        fm_write_floats(writer, &decider->margin, 1);
        fm_calibration_write(decider->calibration, writer);
        fm_write_section_end(writer, mark);
    }
}

void fm_decider_write(const fm_model_t *model, fm_writer *writer)
{
    write_calibrations(&model->decider, writer);
    if (model->decider.reference) {
        const size_t mark = fm_write_section(writer, "REFS");
        fm_reference_write(model->decider.reference, writer);
        fm_write_section_end(writer, mark);
    }
    const uint32_t offset = (uint32_t)fm_reference_offset(model->decider.reference);
    if (offset > 0)
        fm_write_whole_section(writer, "ROFF", (fm_blob){&offset, sizeof offset});
    if (model->original.calibration) {
        const size_t mark = fm_write_section(writer, "orig");
        write_calibrations(&model->original, writer);
        fm_write_section_end(writer, mark);
    }
}

static fm_status_t close_section(const fm_model_t *model, const fm_reader *reader, const char *what)
{
    return model->arena.failed ? FM_ERROR_MEMORY : fm_reader_close(reader, what);
}

static fm_status_t read_calibrations(fm_reader sections, const fm_reference *reference,
                                     fm_model_t *model, fm_decider *decider)
{
    *decider = (fm_decider){reference, .measure = fm_pipeline_measure(model->pipeline)};
    fm_reader reader = fm_read_section(sections, "CALI");
    if (!reader.failed) {
        decider->calibration = decider->plain = fm_calibration_read(&reader, &model->arena);
        FM_TRY(close_section(model, &reader, "calibration"));
    }
    reader = fm_read_section(sections, "DEGR");
    if (!reader.failed) {
        decider->degradation =
            fm_degradation_read(&reader, model->pipeline->template_length, &model->arena);
        FM_TRY(close_section(model, &reader, "model of degradation"));
    }
    if (!reference)
        return FM_OK;
    reader = fm_read_section(sections, "SCOR");
    fm_read_floats(&reader, &decider->margin, 1);
    decider->calibration = fm_calibration_read(&reader, &model->arena);
    fm_read_check(&reader, decider->calibration && decider->margin >= 0 && decider->margin < 1);
    return close_section(model, &reader, "calibration of scores");
}

fm_status_t fm_decider_read(fm_reader sections, fm_model_t *model)
{
    const size_t length = model->pipeline->template_length;
    size_t offset = 0;
    fm_reader reader = fm_read_section(sections, "ROFF");
    if (!reader.failed) {
        offset = fm_read_below(&reader, (uint32_t)length);
        FM_TRY(close_section(model, &reader, "reference set's offset"));
    }
    const fm_reference *reference = NULL;
    reader = fm_read_section(sections, "REFS");
    if (!reader.failed) {
        reference = fm_reference_read(&reader, (fm_span){offset, length - offset}, &model->arena);
        FM_TRY(close_section(model, &reader, "reference set"));
    }
    FM_TRY(read_calibrations(sections, reference, model, &model->decider));
    reader = fm_read_section(sections, "orig");
    return reader.failed ? FM_OK : read_calibrations(reader, reference, model, &model->original);
}
