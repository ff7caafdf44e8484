/* The sections of a model file that hold its pipeline; docs/file-formats.md gives the layout. */
#ifndef FM_MODEL_PIPELINE_FILE_H
#define FM_MODEL_PIPELINE_FILE_H

#include "model/pipeline.h"

#define FM_PIPELINE_SECTIONS                                                                       \
    "HEAD"                                                                                         \
    "FIND"                                                                                         \
    "DTCT"                                                                                         \
    "FRNT"                                                                                         \
    "BRCH"                                                                                         \
    "PIPE"

void fm_pipeline_write(const fm_pipeline *pipeline, fm_writer *writer);

/* Sets the fingerprint: a hash of everything that makes templates. */
fm_status_t fm_pipeline_seal(fm_pipeline *pipeline);

/* These fill an empty pipeline, from the present format and from format 1. */
fm_status_t fm_pipeline_read(fm_reader sections, const fm_options_t *limits,
                             const fm_base_methods *bases, fm_pipeline *pipeline);
fm_status_t fm_pipeline_migrate(fm_reader sections, const fm_options_t *limits,
                                fm_pipeline *pipeline);

/* The sections that both formats have. The stages need the extractor and the branches. */
fm_status_t fm_pipeline_read_header(fm_reader sections, fm_pipeline *pipeline);
fm_status_t fm_pipeline_read_stages(fm_reader sections, const fm_options_t *limits,
                                    fm_pipeline *pipeline);

#endif
