/*
 * The references are known only by the base's templates. So they pass through the branch that keeps
 * or whitens those, and normalise that part of the distance alone.
 *
 * A few dozen people cannot measure a rate of one in a million, but they can show where the bulk of
 * their strangers lies under each model. So each of the base's thresholds is carried over by the
 * map that takes two quantiles of those strangers' base scores to the same quantiles of their new
 * scores. A straight line and a power law both do that, and the stricter of the two counts.
 *
 * A learner also draws strangers towards the people that it was trained on. The plain calibration
 * measures that, and stays as a limit on distances.
 */
#include "train/inherit.h"

#include "core/sort.h"
#include "learn/pairs.h"

#include <float.h>
#include <math.h>

enum { PAIRS_PER_FOLD = 40000 };

static const double NEAR_SHARE = 0.05, BROKEN_RATE = 10 * FM_DEFAULT_PAIR_RATE;

static fm_status_t carry_references(const fm_model_t *base, const fm_pipeline *pipeline,
                                    fm_arena *scratch, fm_arena *arena,
                                    const fm_reference **reference)
{
    const fm_branch *branch = &pipeline->branches[pipeline->branch_count - 1];
    const fm_table rows = fm_table_of(fm_reference_rows(base->decider.reference, scratch), scratch);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_matrix carried;
    FM_TRY(fm_stage_transform(branch->stages, &rows, FM_NO_PROGRESS, scratch, &carried));
    for (size_t row = 0; row < carried.rows; row++)
        fm_branch_merge(branch, fm_matrix_rows(carried, row, 1), fm_row(carried, row));
    return fm_reference_remake(base->decider.reference, carried, branch->output.offset, arena,
                               reference);
}

static double carry_threshold(const fm_inheritance *measured, double threshold)
{
    const fm_score_spread from = measured->base, to = measured->own;
    const double line =
        to.median + (threshold - from.median) * (to.median - to.near) / (from.median - from.near);
    const double power = log(to.median / to.near) / log(from.median / from.near);
    return fmax(fmin(line, to.median * pow(threshold / from.median, power)), FLT_MIN);
}

static double cautious_threshold(const fm_model_t *base)
{
    return fm_thresholds_at(&base->decider, FM_DEFAULT_PAIR_RATE).cautious;
}

/* Each array has a value for each pair of one kind. */
typedef struct {
    float *base_distances, *base_scores, *distances, *scores;
    size_t count;
} scored_pairs;

static void score_pairs(const fm_decider *decider, const fm_table *templates, fm_pair pair,
                        float *distance, float *score)
{
    const float *first = templates->rows[pair.first], *second = templates->rows[pair.second];
    *distance = decider->measure.between(decider->measure.context, first, second);
    *score = (float)fm_score(fm_normalizer_of(decider->reference, first),
                             fm_normalizer_of(decider->reference, second), *distance);
}

static fm_status_t score_fold(const fm_model_t *base, fm_inheritance_fold fold, fm_arena *scratch,
                              scored_pairs kinds[2])
{
    fm_decider own = {.measure = fm_pipeline_measure(fold.pipeline)};
    FM_TRY(carry_references(base, fold.pipeline, scratch, scratch, &own.reference));
    const fm_dataset *features = fold.features;
    const fm_span span = fm_pipeline_embedding(fold.pipeline);
    const fm_matrix values = fm_matrix_new(scratch, features->samples, span.length);
    const fm_table given = fm_table_of(values, scratch);
    const fm_pair_list list = fm_pairs_draw(features, PAIRS_PER_FOLD / 2, &(fm_random){0}, scratch);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    for (size_t sample = 0; sample < features->samples; sample++)
        fm_table_read(&features->table, sample * features->views, span, fm_row(values, sample));
    for (const fm_pair *pair = list.pairs; pair < list.pairs + list.count; pair++) {
        scored_pairs *kind = &kinds[pair->same];
        const size_t next = kind->count++;
        score_pairs(&base->decider, &given, *pair, &kind->base_distances[next],
                    &kind->base_scores[next]);
        score_pairs(&own, &fold.templates->table, *pair, &kind->distances[next],
                    &kind->scores[next]);
    }
    return FM_OK;
}

/* It sorts the scores. */
static fm_score_spread spread_of(float *scores, size_t count)
{
    return (fm_score_spread){fm_quantile(scores, count, NEAR_SHARE),
                             fm_quantile(scores, count, 0.5)};
}

static bool can_be_mapped(fm_score_spread spread)
{
    return spread.near > 0 && spread.median > spread.near;
}

static double share_within(const float *scores, const float *distances, size_t count,
                           fm_thresholds thresholds)
{
    double accepted = 0;
    for (size_t i = 0; i < count; i++)
        accepted += scores[i] <= thresholds.cautious && distances[i] <= thresholds.distance;
    return accepted / (double)FM_MAX(count, 1);
}

static fm_inheritance summarize(const fm_model_t *base, const fm_calibration *plain,
                                scored_pairs strangers, scored_pairs same)
{
    fm_inheritance made = {0};
    const fm_thresholds given = fm_thresholds_at(&base->decider, FM_DEFAULT_PAIR_RATE);
    for (size_t i = 0; i < strangers.count; i++)
        made.shift += (strangers.scores[i] - strangers.distances[i]) / (double)strangers.count;
    made.base_false_accepts =
        share_within(strangers.base_scores, strangers.base_distances, strangers.count, given);
    made.base = spread_of(strangers.base_scores, strangers.count);
    made.own = spread_of(strangers.scores, strangers.count);
    made.base_accepts = share_within(same.base_scores, same.base_distances, same.count, given);
    if (can_be_mapped(made.base) && can_be_mapped(made.own)) {
        const fm_thresholds carried = {.cautious = carry_threshold(&made, given.cautious),
                                       .distance =
                                           fm_calibration_quantile(plain, FM_DEFAULT_PAIR_RATE)};
        made.accepts = share_within(same.scores, same.distances, same.count, carried);
    }
    return made;
}

bool fm_inheritance_pays(const fm_inheritance *measured)
{
    return measured->accepts > 0 && (measured->accepts >= measured->base_accepts ||
                                     measured->base_false_accepts > BROKEN_RATE);
}

fm_status_t fm_inheritance_measure(const fm_model_t *base, const fm_inheritance_fold *folds,
                                   size_t fold_count, const fm_calibration *plain,
                                   fm_inheritance *measured)
{
    fm_arena scratch = {0};
    scored_pairs kinds[2];
    for (size_t same = 0; same < 2; same++) {
        const fm_matrix space = fm_matrix_new(&scratch, 4, fold_count * PAIRS_PER_FOLD);
        if (space.values)
            kinds[same] = (scored_pairs){fm_row(space, 0), fm_row(space, 1), fm_row(space, 2),
                                         fm_row(space, 3)};
    }
    fm_status_t status = scratch.failed ? FM_ERROR_MEMORY : FM_OK;
    for (size_t f = 0; status == FM_OK && f < fold_count; f++)
        status = score_fold(base, folds[f], &scratch, kinds);
    if (status == FM_OK)
        *measured = summarize(base, plain, kinds[false], kinds[true]);
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_inherit(const fm_model_t *base, const fm_inheritance *measured, fm_model_t *model)
{
    fm_decider *decider = &model->decider;
    fm_arena scratch = {0};
    const fm_status_t status =
        carry_references(base, model->pipeline, &scratch, &model->arena, &decider->reference);
    fm_arena_free(&scratch);
    FM_TRY(status);

    const fm_calibration *given = base->decider.calibration;
    fm_calibration *made = fm_arena_copy(&model->arena, decider->plain, 1, sizeof *made);
    float *thresholds = FM_NEW(&model->arena, float, given->knot_count);
    const float *rates =
        fm_arena_copy(&model->arena, given->rates, given->knot_count, sizeof *rates);
    if (model->arena.failed)
        return FM_ERROR_MEMORY;
    for (size_t knot = 0; knot < given->knot_count; knot++) {
        thresholds[knot] = (float)carry_threshold(measured, given->thresholds[knot]);
        if (knot > 0)
            thresholds[knot] = fmaxf(thresholds[knot], nextafterf(thresholds[knot - 1], INFINITY));
    }
    made->midpoint += (float)measured->shift;
    made->copula = given->copula;
    made->knot_count = given->knot_count;
    made->thresholds = thresholds;
    made->rates = rates;
    decider->calibration = made;
    const double cautious = carry_threshold(measured, cautious_threshold(base));
    decider->margin = (float)FM_CLAMP(
        1 - cautious / fm_calibration_quantile(made, FM_DEFAULT_PAIR_RATE), 0, 0.99);
    return FM_OK;
}
