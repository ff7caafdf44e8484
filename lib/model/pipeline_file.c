#include "model/pipeline_file.h"

#include <stdlib.h>

/* The fewest bytes that a stage takes. */
enum { STAGE_SIZE = 28, MOST_BRANCHES = 65 /* the options' most, and a baseline */ };

/* The stored numbers of the distances. */
enum { STORED_EUCLIDEAN, STORED_CHI_SQUARE };

static void write_record(fm_writer *writer, const char tag[4], fm_writer record)
{
    fm_write_whole_section(writer, tag, (fm_blob){record.bytes, record.size});
}

/* The sections that decide what the templates are. */
static void write_essentials(const fm_pipeline *pipeline, fm_writer *writer)
{
    if (pipeline->extractor) {
        write_record(writer, "FIND", pipeline->extractor->locator_record);
        write_record(writer, "FRNT", pipeline->extractor->front_end_record);
    }
    const fm_branch *end = pipeline->branches + pipeline->branch_count;
    size_t mark = fm_write_section(writer, "BRCH");
    fm_write_u32(writer, (uint32_t)pipeline->views);
    fm_write_u32(writer, (uint32_t)pipeline->branch_count);
    for (const fm_branch *branch = pipeline->branches; branch < end; branch++) {
        fm_write_u32(writer, branch->distance == FM_DISTANCE_EUCLIDEAN ? STORED_EUCLIDEAN
                                                                       : STORED_CHI_SQUARE);
        fm_write_u32(writer, branch->normalize);
        fm_write_u32(writer, (uint32_t)branch->input.offset);
        fm_write_u32(writer, (uint32_t)branch->input.length);
    }
    fm_write_section_end(writer, mark);

    mark = fm_write_section(writer, "PIPE");
    fm_write_u32(writer, (uint32_t)pipeline->feature_length);
    for (const fm_branch *branch = pipeline->branches; branch < end; branch++) {
        fm_write_floats(writer, &branch->scale, 1);
        fm_write_u32(writer, (uint32_t)branch->stage_count);
        for (size_t s = 0; s < branch->stage_count; s++)
            fm_stage_write(&branch->stages[s], writer);
    }
    fm_write_floats(writer, pipeline->midpoints, pipeline->template_length);
    fm_write_section_end(writer, mark);
}

/* 64-bit FNV-1a. */
fm_status_t fm_pipeline_seal(fm_pipeline *pipeline)
{
    fm_writer writer = {0};
    write_essentials(pipeline, &writer);
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < writer.size; i++)
        hash = (hash ^ writer.bytes[i]) * 0x100000001b3U;
    pipeline->fingerprint = hash;
    free(writer.bytes);
    return writer.failed ? FM_ERROR_MEMORY : FM_OK;
}

void fm_pipeline_write(const fm_pipeline *pipeline, fm_writer *writer)
{
    size_t mark = fm_write_section(writer, "HEAD");
    fm_write_u64(writer, pipeline->fingerprint);
    fm_write_u64(writer, pipeline->provenance.samples);
    fm_write_u64(writer, pipeline->provenance.people);
    fm_write_section_end(writer, mark);

    mark = fm_write_section(writer, "opts");
    fm_write_string(writer, pipeline->provenance.options);
    fm_write_section_end(writer, mark);

    if (pipeline->extractor) {
        const fm_detect_settings detect = pipeline->extractor->locator.detect;
        mark = fm_write_section(writer, "DTCT");
        fm_write_floats(writer, (const float[]){detect.min_size, detect.threshold}, 2);
        fm_write_section_end(writer, mark);
        if (pipeline->extractor->locator.takes_whole_photos)
            fm_write_section_end(writer, fm_write_section(writer, "wide"));
    }
    write_essentials(pipeline, writer);
}

static fm_status_t close_section(const fm_pipeline *pipeline, const fm_reader *reader,
                                 const char *what)
{
    return pipeline->arena.failed ? FM_ERROR_MEMORY : fm_reader_close(reader, what);
}

fm_status_t fm_pipeline_read_header(fm_reader sections, fm_pipeline *pipeline)
{
    fm_reader reader = fm_read_section(sections, "HEAD");
    pipeline->fingerprint = fm_read_u64(&reader);
    pipeline->provenance.samples = fm_read_u64(&reader);
    pipeline->provenance.people = fm_read_u64(&reader);
    return fm_reader_close(&reader, "header");
}

static void read_branch(fm_reader *reader, fm_pipeline *pipeline, size_t index)
{
    fm_branch *branch = &pipeline->branches[index];
    fm_read_floats(reader, &branch->scale, 1);
    branch->stage_count = fm_read_count(reader, STAGE_SIZE);
    branch->stages = FM_NEW(&pipeline->arena, fm_stage, branch->stage_count);
    if (!fm_read_check(reader, branch->stages && branch->stage_count <= FM_MAX_STAGES))
        return;
    size_t inputs = branch->input.length;
    if (!fm_read_check(reader, inputs > 0 && inputs <= pipeline->feature_length &&
                                   branch->input.offset <= pipeline->feature_length - inputs))
        return;
    for (size_t s = 0; s < branch->stage_count; s++) {
        fm_stage_read(reader, inputs, &pipeline->arena, &branch->stages[s]);
        if (reader->failed)
            return;
        inputs = fm_stage_outputs(&branch->stages[s]);
    }
    fm_pipeline_place_branch(pipeline, index);
}

fm_status_t fm_pipeline_read_stages(fm_reader sections, const fm_options_t *limits,
                                    fm_pipeline *pipeline)
{
    fm_reader reader = fm_read_section(sections, "PIPE");
    pipeline->feature_length = fm_read_u32(&reader);
    fm_read_check(&reader, pipeline->extractor
                               ? pipeline->feature_length == pipeline->extractor->length
                               : pipeline->feature_length > 0);
    for (size_t b = 0; !reader.failed && b < pipeline->branch_count; b++)
        read_branch(&reader, pipeline, b);
    pipeline->midpoints = fm_read_float_array(&reader, &pipeline->arena, pipeline->template_length);
    FM_TRY(close_section(pipeline, &reader, "stages"));
    return fm_check_dimensions(limits, FM_MAX(pipeline->feature_length, pipeline->template_length));
}

static fm_status_t read_training_options(fm_reader reader, fm_pipeline *pipeline)
{
    pipeline->provenance.options = "";
    if (reader.failed)
        return FM_OK;
    const char *lines = fm_read_string(&reader);
    if (lines)
        pipeline->provenance.options = fm_arena_string(&pipeline->arena, lines);
    return close_section(pipeline, &reader, "options");
}

static fm_status_t read_extractor(fm_reader sections, const fm_options_t *limits,
                                  const fm_base_methods *bases, fm_pipeline *pipeline)
{
    fm_reader locator = fm_read_section(sections, "FIND");
    fm_reader front_ends = fm_read_section(sections, "FRNT");
    if (locator.failed && front_ends.failed)
        return FM_OK;
    FM_TRY(fm_extractor_build((fm_extractor_source){&locator, &front_ends, .base_methods = bases},
                              limits, &pipeline->extractor));
    pipeline->extractor->locator.takes_whole_photos = !fm_read_section(sections, "wide").failed;
    fm_detect_settings *detect = &pipeline->extractor->locator.detect;
    fm_reader reader = fm_read_section(sections, "DTCT");
    fm_read_floats(&reader, &detect->min_size, 1);
    fm_read_floats(&reader, &detect->threshold, 1);
    fm_read_check(&reader, fm_key_allows(FM_KEY_DETECT_MIN_SIZE, detect->min_size));
    return fm_reader_close(&reader, "detector's settings");
}

static fm_status_t read_branches(fm_reader reader, fm_pipeline *pipeline)
{
    const fm_extractor_t *extractor = pipeline->extractor;
    pipeline->views = fm_read_below(&reader, extractor ? 3 : 2);
    pipeline->branch_count = fm_read_below(&reader, MOST_BRANCHES + 1);
    pipeline->branches = FM_NEW(&pipeline->arena, fm_branch, pipeline->branch_count);
    fm_read_check(&reader, pipeline->branches && pipeline->views > 0 && pipeline->branch_count > 0);
    for (size_t b = 0; !reader.failed && b < pipeline->branch_count; b++) {
        const bool euclidean = fm_read_below(&reader, STORED_CHI_SQUARE + 1) == STORED_EUCLIDEAN;
        pipeline->branches[b].distance = euclidean ? FM_DISTANCE_EUCLIDEAN : FM_DISTANCE_CHI_SQUARE;
        pipeline->branches[b].normalize = fm_read_below(&reader, euclidean ? 2 : 1);
        pipeline->branches[b].input.offset = fm_read_u32(&reader);
        pipeline->branches[b].input.length = fm_read_u32(&reader);
    }
    return close_section(pipeline, &reader, "branches");
}

fm_status_t fm_pipeline_read(fm_reader sections, const fm_options_t *limits,
                             const fm_base_methods *bases, fm_pipeline *pipeline)
{
    FM_TRY(fm_pipeline_read_header(sections, pipeline));
    FM_TRY(read_training_options(fm_read_section(sections, "opts"), pipeline));
    FM_TRY(read_extractor(sections, limits, bases, pipeline));
    FM_TRY(read_branches(fm_read_section(sections, "BRCH"), pipeline));
    return fm_pipeline_read_stages(sections, limits, pipeline);
}
