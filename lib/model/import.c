/* A model without anything learned: its template is a pretrained network's output. */
#include <facemetric/network.h>

#include "core/ignored.h"
#include "core/text.h"
#include "model/assemble.h"
#include "model/pipeline_file.h"
#include "model/supplement.h"

static const char RECIPE[] = "features=network\nreduce=none\nreduce.whiten=0\nmetric=none\n"
                             "normalize=false\nvalidation=0\nmirror=false\n";

/* Only the network tells what its crop shows, so a model for such crops is assembled twice. */
static fm_status_t assemble(fm_options_t *options, fm_extractor_t **extractor)
{
    FM_TRY(fm_assemble_extractor(options, extractor));
    if ((*extractor)->locator.input != FM_INPUT_CROP ||
        !fm_option_is_empty(options, FM_KEY_FACE_WINDOW))
        return FM_OK;
    const fm_box window = (*extractor)->network->crop.window;
    char text[FM_WARNING_SIZE];
    fm_format(text, sizeof text, "%g,%g,%g,%g", window.x, window.y, window.width, window.height);
    FM_TRY(fm_options_assign(options, "face.window", text));
    fm_extractor_destroy(*extractor);
    *extractor = NULL;
    return fm_assemble_extractor(options, extractor);
}

static fm_status_t build(fm_options_t *options, fm_pipeline *pipeline)
{
    FM_TRY(assemble(options, &pipeline->extractor));
    if (pipeline->extractor->network->has_unit_length)
        FM_TRY(fm_options_assign(options, "normalize", "true"));
    FM_TRY(fm_pipeline_lay_out(pipeline, options));
    pipeline->feature_length = pipeline->extractor->length;
    fm_pipeline_place_branch(pipeline, 0);
    pipeline->midpoints = FM_NEW(&pipeline->arena, float, pipeline->template_length);
    pipeline->provenance.options = fm_options_record(options, &pipeline->arena);
    return pipeline->arena.failed ? FM_ERROR_MEMORY : fm_pipeline_seal(pipeline);
}

static fm_status_t import(const char *network, const char *finder, const fm_options_t *callers,
                          fm_options_t *options, fm_model_t *model)
{
    if (!*network)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the network's path is empty");
    FM_TRY(fm_options_take(options, callers, "import"));
    FM_TRY(fm_options_assign(options, "network", network));
    if (finder)
        FM_TRY(fm_options_assign(options, "finder", finder));
    FM_TRY(build(options, model->pipeline));
    fm_options_warn_of_ignored(options, "import");
    FM_TRY(fm_supplement_apply(model));
    return fm_model_describe(model);
}

fm_status_t fm_model_import_network(const char *network, const char *finder,
                                    const fm_options_t *options, fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(network);
    fm_options_t *own = NULL;
    FM_TRY(fm_options_parse(RECIPE, &own));
    fm_model_t *made = fm_model_new(NULL);
    const fm_status_t status = made ? import(network, finder, options, own, made) : FM_ERROR_MEMORY;
    fm_options_destroy(own);
    return fm_model_hand_over(status, made, model);
}
