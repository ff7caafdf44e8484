#include "train/fit.h"

#include "core/history.h"
#include "train/blend.h"
#include "train/feature_cache.h"

#include <string.h>

/* The share of a branch's time that these steps take, roughly. */
static const double BLENDING_SHARE = 0.25, REDUCTION_SHARE = 0.4;

/* Cuts the caller's vectors into the blocks of `vector.blocks`. */
static fm_status_t lay_out_vectors(const fm_options_t *options, size_t length, fm_arena *arena,
                                   fm_layout *layout)
{
    const size_t listed = fm_option_numbers(options, FM_KEY_VECTOR_BLOCKS, FM_WHOLE_MODEL, NULL, 0);
    const size_t columns = fm_option_count(options, FM_KEY_VECTOR_COLUMNS, FM_WHOLE_MODEL);
    const size_t cycle = FM_MAX(listed, 1);
    double *lengths = FM_NEW(arena, double, cycle);
    if (!lengths)
        return FM_ERROR_MEMORY;
    lengths[0] = (double)length;
    fm_option_numbers(options, FM_KEY_VECTOR_BLOCKS, FM_WHOLE_MODEL, lengths, listed);

    size_t count = 0, covered = 0;
    while (covered < length)
        covered += (size_t)lengths[count++ % cycle];
    if (covered != length || count < listed)
        return FM_FAIL(FM_ERROR_ARGUMENT, "vector.blocks=%.200s does not add up to %zu values",
                       fm_option_text(options, FM_KEY_VECTOR_BLOCKS, FM_WHOLE_MODEL), length);
    fm_block *blocks = FM_NEW(arena, fm_block, count);
    if (!blocks)
        return FM_ERROR_MEMORY;
    for (size_t i = 0, offset = 0; i < count; offset += blocks[i++].length)
        blocks[i] = (fm_block){offset, (size_t)lengths[i % cycle], .component = i / columns,
                               .row = i / columns, .column = i % columns};
    *layout = (fm_layout){blocks, count, length};
    return FM_OK;
}

/* A student sees more people than it was given, and more views of each. */
static fm_status_t add_lessons(fm_fit *fit, fm_progress progress)
{
    const fm_options_t *options = fit->options;
    const double blends = fm_option_number(options, FM_KEY_DISTILL_BLENDS, FM_WHOLE_MODEL);
    FM_TRY(fm_add_blends(fit->teacher, (size_t)(blends * (double)fit->train.samples),
                         fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL), &fit->random,
                         progress, &fit->blend_arena, &fit->train));
    return fm_feature_cache_add_copies(
        fm_option_count(options, FM_KEY_DISTILL_COPIES, FM_WHOLE_MODEL), &fit->random,
        &fit->data_arena, &fit->train);
}

static fm_status_t run_steps(fm_fit *fit, fm_progress progress)
{
    const fm_metric_choice metric =
        fm_option_choice(fit->options, FM_KEY_METRIC, fm_in_branch(fit->branch));
    if (fit->teacher) {
        FM_TRY(add_lessons(fit, fm_progress_part(progress, 0, BLENDING_SHARE, "blending faces")));
        progress = fm_progress_part(progress, BLENDING_SHARE, 1, NULL);
    }
    const double boundary = metric == FM_METRIC_NONE ? 1 : REDUCTION_SHARE;
    FM_TRY(fm_fit_reduce(fit, fm_progress_part(progress, 0, boundary, "reducing the features")));
    progress = fm_progress_part(progress, boundary, 1, "learning the metric");
    if (fit->teacher)
        return fm_fit_student(fit, progress);
    switch (metric) {
    case FM_METRIC_RBM:
        return fm_fit_rbm(fit, progress);
    case FM_METRIC_ISA:
        return fm_fit_isa(fit, progress);
    case FM_METRIC_LINEAR:
        return fm_fit_linear(fit, progress);
    default:
        return FM_OK;
    }
}

static fm_status_t fit_branch(fm_pipeline *pipeline, fm_fit *fit, fm_progress progress)
{
    const fm_span input = pipeline->branches[fit->branch].input;
    fit->train.table = fm_table_columns(fit->train.table, input);
    fit->validation.table = fm_table_columns(fit->validation.table, input);
    const fm_span embedding = fm_pipeline_embedding(pipeline);
    fit->is_embedding = input.offset == embedding.offset && input.length == embedding.length;
    if (pipeline->extractor)
        fit->layout = pipeline->extractor->branches[fit->branch].layout;
    else
        FM_TRY(lay_out_vectors(fit->options, input.length, &pipeline->arena, &fit->layout));
    FM_TRY(run_steps(fit, progress));
    fit->tuning->chosen |= fit->validation.samples > 0;

    if (fm_option_choice(fit->options, FM_KEY_WEIGHTS, FM_WHOLE_MODEL) == FM_WEIGHTS_INT8)
        for (size_t s = 0; s < fit->stage_count; s++)
            FM_TRY(fm_stage_quantize(&fit->stages[s], &pipeline->arena));
    fm_stage *stages =
        fm_arena_copy(&pipeline->arena, fit->stages, fit->stage_count, sizeof *stages);
    if (!stages)
        return FM_ERROR_MEMORY;
    pipeline->branches[fit->branch].stages = stages;
    pipeline->branches[fit->branch].stage_count = fit->stage_count;
    fm_pipeline_place_branch(pipeline, fit->branch);
    return fm_check_dimensions(fit->options, pipeline->template_length);
}

static fm_status_t add_baselines(fm_pipeline *pipeline, fm_branch_plan plan,
                                 const fm_dataset *train)
{
    fm_branch *all =
        FM_NEW(&pipeline->arena, fm_branch, pipeline->branch_count + FM_BASELINE_COUNT);
    if (!all)
        return FM_ERROR_MEMORY;
    pipeline->branches = memcpy(all, pipeline->branches, pipeline->branch_count * sizeof *all);
    for (fm_baseline kind = plan.first; kind < plan.end; kind++) {
        FM_TRY(fm_fit_baseline(kind, train, fm_pipeline_embedding(pipeline), &pipeline->arena,
                               &all[pipeline->branch_count]));
        fm_pipeline_place_branch(pipeline, pipeline->branch_count++);
    }
    return FM_OK;
}

fm_status_t fm_fit_pipeline(const fm_recipe *recipe, fm_branch_plan plan, const fm_dataset *train,
                            const fm_dataset *validation, fm_tuning *tunings, fm_progress progress,
                            fm_pipeline **pipeline)
{
    fm_pipeline *made = fm_pipeline_new();
    if (!made)
        return FM_ERROR_MEMORY;
    made->feature_length = train->table.columns;
    made->extractor = recipe->extractor ? fm_extractor_retain(recipe->extractor) : NULL;
    made->provenance = (fm_provenance){train->samples, train->person_count,
                                       fm_arena_string(&made->arena, recipe->option_lines)};
    fm_status_t status =
        made->arena.failed ? FM_ERROR_MEMORY : fm_pipeline_lay_out(made, recipe->options);

    made->branch_count *= plan.learned;
    fm_random seeds = {fm_option_count(recipe->options, FM_KEY_SEED, FM_WHOLE_MODEL)};
    for (size_t b = 0; status == FM_OK && b < made->branch_count; b++) {
        fm_fit fit = {.options = recipe->options,
                      .teacher = recipe->teacher,
                      .branch = b,
                      .random = {fm_random_bits(&seeds)},
                      .tuning = &tunings[b],
                      .train = *train,
                      .validation =
                          tunings[b].chosen ? (fm_dataset){.views = train->views} : *validation,
                      .model_arena = &made->arena};
        const fm_progress part = fm_progress_step(progress, b, made->branch_count);
        status = fit_branch(made, &fit,
                            made->branch_count > 1 ? fm_progress_run(part, "branch %zu", b) : part);
        fm_arena_free(&fit.data_arena);
        fm_arena_free(&fit.blend_arena);
    }
    if (status == FM_OK)
        status = add_baselines(made, plan, train);
    if (status == FM_OK)
        *pipeline = made;
    else
        fm_pipeline_release(made);
    return status;
}
