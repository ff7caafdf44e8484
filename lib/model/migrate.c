/*
 * Format 1 stored a model's training options, every default included, where format 2 stores
 * parameters. The pipeline is configured from those options, with the first revision of every kind,
 * which is the only one that format 1 knew. The fingerprint stays the stored one.
 */
#include "model/pipeline_file.h"

enum { FIRST_REVISION = 1 };

/* Those of the resampler, of finding the face, and of each feature set's descriptor. */
static fm_status_t check_revisions(fm_reader stored, const fm_extractor_t *extractor)
{
    size_t count = 2;
    for (size_t b = 0; b < extractor->branch_count; b++)
        count += extractor->branches[b].set_count;
    bool known = true;
    while (count-- > 0)
        known &= fm_read_u32(&stored) == FIRST_REVISION;
    FM_TRY(fm_reader_close(&stored, "revisions"));
    if (!known)
        return FM_FAIL(FM_ERROR_VERSION,
                       "the model's features are those of a newer release; upgrade facemetric");
    return FM_OK;
}

static fm_status_t configure(fm_reader sections, const fm_options_t *options,
                             const fm_options_t *limits, fm_pipeline *pipeline)
{
    if (fm_option_choice(options, FM_KEY_INPUT, FM_WHOLE_MODEL) != FM_INPUT_VECTOR) {
        const fm_reader finder = fm_read_section(sections, "FIND");
        const fm_finder_weights cascade = {fm_cascade_finder_type.kind.name,
                                           {finder.bytes, finder.size}};
        const fm_extractor_source source = {
            .options = options, .revision = FIRST_REVISION, .finder = &cascade};
        FM_TRY(fm_extractor_build(source, limits, &pipeline->extractor));
        FM_TRY(check_revisions(fm_read_section(sections, "REVS"), pipeline->extractor));
    }
    fm_reader stages = fm_read_section(sections, "PIPE");
    pipeline->feature_length = fm_read_u32(&stages);
    return fm_pipeline_lay_out(pipeline, options);
}

fm_status_t fm_pipeline_migrate(fm_reader sections, const fm_options_t *limits,
                                fm_pipeline *pipeline)
{
    FM_TRY(fm_pipeline_read_header(sections, pipeline));
    fm_reader reader = fm_read_section(sections, "OPTS");
    const char *lines = fm_read_string(&reader);
    FM_TRY(fm_reader_close(&reader, "options"));
    pipeline->provenance.options = fm_arena_string(&pipeline->arena, lines);

    fm_options_t *options = NULL;
    fm_status_t status =
        pipeline->arena.failed ? FM_ERROR_MEMORY : fm_options_parse(lines, &options);
    if (status == FM_OK)
        status = configure(sections, options, limits, pipeline);
    fm_options_destroy(options);
    FM_TRY(fm_as_newer_release(status));
    return fm_pipeline_read_stages(sections, limits, pipeline);
}
