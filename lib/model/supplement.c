#include "model/supplement.h"

#include "model/builtin.h"
#include "model/decider_file.h"

/* The size and the checksum of the network's file and settings. */
static uint64_t key_of_network(const fm_extractor_t *extractor)
{
    const fm_blob record =
        fm_record_slice(extractor->front_end_record, extractor->network->parameters);
    return (uint64_t)record.size << 32 | fm_crc32(record.bytes, record.size);
}

/* Whether the template is the network's output for an aligned face, with nothing learned. */
static bool is_bare_network(const fm_pipeline *pipeline)
{
    const fm_extractor_t *extractor = pipeline->extractor;
    return extractor && extractor->network && pipeline->provenance.samples == 0 &&
           pipeline->views == 1 &&
           (extractor->locator.aligns ||
            fm_boxes_equal(extractor->locator.window, extractor->network->crop.window));
}

static uint64_t key_of(const fm_pipeline *pipeline)
{
    return is_bare_network(pipeline) ? key_of_network(pipeline->extractor) : pipeline->fingerprint;
}

/* The files are part of the library, and need no checksum. */
static fm_reader sections_of(fm_blob file)
{
    fm_reader sections = {file.bytes, file.size};
    fm_read_bytes(&sections, FM_HEADER_SIZE);
    return sections;
}

static uint64_t key_in(fm_blob file)
{
    fm_reader head = fm_read_section(sections_of(file), "HEAD");
    return fm_read_u64(&head);
}

/* Its sections, or a failed reader. */
static fm_reader find(uint64_t key)
{
    const fm_blob files[] = {fm_earlier_supplement(), fm_dlib_supplement()};
    for (const fm_blob *file = files; file < files + FM_COUNT_OF(files); file++)
        if (file->size > 0 && key_in(*file) == key)
            return sections_of(*file);
    return (fm_reader){.failed = true};
}

uint64_t fm_earlier_fingerprint(void)
{
    return key_in(fm_earlier_supplement());
}

bool fm_supplement_knows(const fm_extractor_t *extractor)
{
    return !find(key_of_network(extractor)).failed;
}

/* A stored model that its user has recalibrated keeps that calibration, as a limit on distances. */
fm_status_t fm_supplement_apply(fm_model_t *model)
{
    if (model->decider.reference)
        return FM_OK;
    const fm_reader sections = find(key_of(model->pipeline));
    if (sections.failed)
        return FM_OK;
    const fm_decider stored = model->decider;
    FM_TRY(fm_decider_read(sections, model));
    if (!stored.plain || fm_calibrations_equal(stored.plain, model->decider.plain))
        return FM_OK;
    model->original = model->decider;
    model->decider.plain = stored.plain;
    if (stored.degradation)
        model->decider.degradation = stored.degradation;
    return FM_OK;
}

fm_status_t fm_supplement_encode(const fm_model_t *model, void **bytes, size_t *size)
{
    const uint64_t key = key_of(model->pipeline);
    fm_writer writer = fm_writer_open(&fm_supplement_file);
    fm_write_whole_section(&writer, "HEAD", (fm_blob){&key, sizeof key});
    fm_decider_write(model, &writer);
    return fm_writer_close(&writer, bytes, size);
}
