#include "model/figures.h"

#include "model/builtin.h"

/* The size and the checksum of the network's file and settings. */
static uint64_t key_of(const fm_extractor_t *extractor)
{
    const fm_blob record =
        fm_record_slice(extractor->front_end_record, extractor->network->parameters);
    return (uint64_t)record.size << 32 | fm_crc32(record.bytes, record.size);
}

bool fm_figures_exist(const fm_extractor_t *extractor)
{
    return !fm_supplement_open(fm_builtin_figures(), key_of(extractor)).failed;
}

fm_status_t fm_figures_apply(fm_model_t *model)
{
    const fm_reader sections =
        fm_supplement_open(fm_builtin_figures(), key_of(model->pipeline->extractor));
    const fm_extractor_t *extractor = model->pipeline->extractor;
    const bool aligned = extractor->locator.aligns ||
                         fm_boxes_equal(extractor->locator.window, extractor->network->crop.window);
    if (sections.failed || !aligned || model->pipeline->views > 1)
        return FM_OK;
    FM_TRY(fm_model_read_evidence(sections, model));
    return fm_model_read_calibration(sections, model);
}

fm_status_t fm_figures_encode(const fm_model_t *model, void **bytes, size_t *size)
{
    return fm_supplement_encode(model, key_of(model->pipeline->extractor), bytes, size);
}
