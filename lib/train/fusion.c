#include "train/fusion.h"

#include "learn/linear/svm.h"
#include "learn/pairs.h"

#include <math.h>

enum { FUSION_PAIRS = 8000 };

bool fm_fusion_has_baseline(const fm_recipe *recipe)
{
    const fm_options_t *options = recipe->options;
    const fm_baseline_choice choice = fm_option_choice(options, FM_KEY_BASELINE, FM_WHOLE_MODEL);
    if (choice == FM_BASELINE_OFF ||
        fm_option_number(options, FM_KEY_VALIDATION, FM_WHOLE_MODEL) == 0)
        return false;
    if (recipe->extractor)
        return recipe->extractor->embedder != NULL;
    return choice == FM_BASELINE_KEEP_BETTER ||
           fm_option_choice(options, FM_KEY_METRIC, fm_in_branch(0)) != FM_METRIC_NONE;
}

const fm_model_t *fm_fusion_base(const fm_recipe *recipe)
{
    return recipe->extractor && fm_fusion_has_baseline(recipe) ? recipe->extractor->base : NULL;
}

fm_fusion fm_fusion_start(const fm_recipe *recipe, size_t feature_length, size_t fold_count)
{
    const fm_options_t *options = recipe->options;
    fm_fusion fusion = {{true}, fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL)};
    for (size_t b = 0; b < fusion.learned_count; b++)
        fusion.weights[b] = 1 / (float)fusion.learned_count;
    const size_t length = recipe->extractor ? recipe->extractor->embedding.length : feature_length;
    if (!fm_fusion_has_baseline(recipe))
        return fusion;
    if (fold_count > 0) {
        fusion.plan.end = length <= FM_LONGEST_WHITENED ? FM_BASELINE_COUNT : FM_WHITENED;
    } else if (recipe->extractor) {
        fm_warn("with nobody held back there is no telling whether training helps, so the model "
                "keeps the network's templates as they are");
        fusion = (fm_fusion){{false, FM_AS_GIVEN, FM_AS_GIVEN + 1}, .baseline_weight = 1};
    }
    return fusion;
}

/* Weighs the learned branches by an SVM on held-back pairs. */
static fm_status_t weigh_learned(const fm_selection *selection, fm_random *random,
                                 fm_arena *scratch, float *weights)
{
    const size_t count = selection->learned_count;
    fm_matrix distances = fm_matrix_new(scratch, 2 * FUSION_PAIRS, count);
    bool *same = FM_NEW(scratch, bool, distances.rows);
    distances.rows = 0;
    for (size_t fold = 0; fold < selection->fold_count; fold++) {
        const fm_dataset *unseen = &selection->folds[fold].unseen;
        const fm_pair_list list =
            fm_pairs_draw(unseen, FUSION_PAIRS / selection->fold_count, random, scratch);
        if (scratch->failed)
            return FM_ERROR_MEMORY;
        for (const fm_pair *pair = list.pairs; pair < list.pairs + list.count; pair++) {
            for (size_t b = 0; b < count; b++)
                fm_row(distances, distances.rows)[b] = fm_branch_distance(
                    &selection->pipelines[fold]->branches[b], unseen->table.rows[pair->first],
                    unseen->table.rows[pair->second]);
            same[distances.rows++] = pair->same;
        }
    }
    FM_TRY(fm_svm_fit(distances, same, weights));
    float total = 0;
    for (size_t b = 0; b < count; b++)
        total += weights[b];
    for (size_t b = 0; b < count; b++)
        weights[b] /= total;
    return FM_OK;
}

static bool is_mirrored(const fm_recipe *recipe)
{
    return recipe->extractor && fm_option_flag(recipe->options, FM_KEY_MIRROR, FM_WHOLE_MODEL);
}

static void warn_unless_learned(fm_winner winner, const fm_recipe *recipe)
{
    const char *input = recipe->extractor ? "the network's templates" : "the vectors";
    if (winner.learned_weight == 0 && winner.baseline == FM_WHITENED) {
        fm_warn("the learner gained nothing over whitening %s, so the model does only that. Of "
                "held-back people's pairs it accepts %.1f%%, up from %.1f%%",
                input, 100 * winner.accepts, 100 * winner.input_accepts);
    } else if (winner.learned_weight == 0) {
        fm_warn("training gained nothing that held-back people could confirm, so the model keeps "
                "%s%s%s, which accept %.1f%% of their pairs; the learner accepts %.1f%%. With "
                "baseline=off it is kept all the same",
                input, winner.baseline == FM_UNIT_LENGTH ? " at unit length" : " as they are",
                is_mirrored(recipe) ? ", averaged with the mirror image's" : "",
                100 * winner.input_accepts, 100 * winner.learned_accepts);
    }
}

static void follow(fm_winner winner, fm_fusion *fusion)
{
    fusion->winner = winner;
    fusion->plan = (fm_branch_plan){winner.learned_weight > 0, winner.baseline,
                                    winner.baseline + (winner.baseline_weight > 0)};
    fusion->baseline_weight = winner.baseline_weight;
    for (size_t b = 0; b < fusion->learned_count; b++)
        fusion->weights[b] *= winner.learned_weight;
}

void fm_fusion_weigh(const fm_fusion *fusion, fm_pipeline *pipeline)
{
    for (size_t b = 0; b < pipeline->branch_count; b++) {
        fm_branch *branch = &pipeline->branches[b];
        const bool learned = fusion->plan.learned && b < fusion->learned_count;
        const float weight = learned ? fusion->weights[b] : fusion->baseline_weight;
        branch->scale = branch->distance == FM_DISTANCE_EUCLIDEAN ? sqrtf(weight) : weight;
    }
}

/* Branch b's values lie at `sources[b]`, which is not before their place, and have a scale of 1. */
static void rewrite(const fm_pipeline *pipeline, const size_t *sources, fm_dataset *embedded)
{
    for (size_t sample = 0; sample < embedded->samples; sample++) {
        float *values = (float *)embedded->table.rows[sample];
        for (size_t b = 0; b < pipeline->branch_count; b++) {
            const fm_branch *branch = &pipeline->branches[b];
            for (size_t i = 0; i < branch->output.length; i++)
                values[branch->output.offset + i] = branch->scale * values[sources[b] + i];
        }
    }
    embedded->table.columns = pipeline->template_length;
}

static void bring_in_line(const fm_fusion *fusion, fm_pipeline *pipeline, fm_calibration_fold *fold)
{
    const size_t learned = fusion->learned_count, tried = pipeline->branch_count;
    size_t sources[FM_MOST_LEARNED_BRANCHES + FM_BASELINE_COUNT] = {0};
    pipeline->branch_count = pipeline->template_length = 0;
    for (size_t b = 0; b < tried; b++) {
        if (b < learned ? !fusion->plan.learned
                        : b - learned < fusion->plan.first || b - learned >= fusion->plan.end)
            continue;
        sources[pipeline->branch_count] = pipeline->branches[b].output.offset;
        pipeline->branches[pipeline->branch_count] = pipeline->branches[b];
        fm_pipeline_place_branch(pipeline, pipeline->branch_count++);
    }
    fm_fusion_weigh(fusion, pipeline);
    rewrite(pipeline, sources, &fold->unseen);
    rewrite(pipeline, sources, &fold->seen);
}

fm_status_t fm_fusion_settle(fm_fusion *fusion, const fm_recipe *recipe, fm_pipeline **pipelines,
                             fm_calibration_fold *folds, size_t fold_count, fm_random *random)
{
    const fm_selection selection = {(const fm_pipeline *const *)pipelines,
                                    folds,
                                    fold_count,
                                    fusion->learned_count,
                                    fusion->weights,
                                    fm_fusion_base(recipe) != NULL};
    if (fusion->learned_count > 1) {
        fm_arena scratch = {0};
        const fm_status_t status = weigh_learned(&selection, random, &scratch, fusion->weights);
        fm_arena_free(&scratch);
        FM_TRY(status);
    }
    if (fusion->plan.end > 0) {
        /*
         * Model selection has its own random generator, so it does not change the learner's result.
         */
        fm_winner winner;
        FM_TRY(fm_selection_decide(&selection, &(fm_random){random->state}, &winner));
        if (!selection.keeps_input)
            warn_unless_learned(winner, recipe);
        follow(winner, fusion);
    }
    for (size_t fold = 0; fold < fold_count; fold++)
        bring_in_line(fusion, pipelines[fold], &folds[fold]);
    return FM_OK;
}
