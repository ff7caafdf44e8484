#include "train/outcome.h"

#include "core/text.h"

enum { LONGEST_NOTE = 4096, LONGEST_WORD = 64 };

typedef struct {
    char text[LONGEST_NOTE];
    size_t length;
} note;

FM_PRINTF(2) static void say(note *said, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    said->length +=
        fm_format_list(said->text + said->length, LONGEST_NOTE - said->length, format, arguments);
    va_end(arguments);
    said->length = FM_MIN(said->length, LONGEST_NOTE - 1);
}

static void start_sentence(note *said, const fm_fusion *fusion, size_t branch)
{
    if (fusion->learned_count > 1)
        say(said, "Branch %zu: ", branch);
}

/* Held-back people choose among several betas and epochs, so the options tell only the winners. */
static fm_status_t settle_rbm(const fm_fusion *fusion, size_t branch, const fm_tuning *tuning,
                              fm_options_t *options)
{
    char prefix[LONGEST_WORD] = "", key[2 * LONGEST_WORD], values[3][LONGEST_WORD] = {""};
    static const char *const KEYS[] = {"rbm.strength", "rbm.beta", "rbm.epochs"};
    if (fusion->learned_count > 1)
        fm_format(prefix, sizeof prefix, "branch.%zu.", branch);
    fm_format(values[1], LONGEST_WORD, "%.7g", tuning->beta);
    fm_format(values[2], LONGEST_WORD, "%zu", tuning->steps[0]);
    for (size_t i = 0; i < FM_COUNT_OF(KEYS); i++) {
        fm_format(key, sizeof key, "%s%s", prefix, KEYS[i]);
        FM_TRY(fm_options_assign(options, key, values[i]));
    }
    return FM_OK;
}

static void tell_of_isa(const fm_recipe *recipe, size_t branch, size_t stop, note *said)
{
    const fm_options_t *options = recipe->options;
    const bool starts_linear =
        recipe->teacher ||
        fm_option_choice(options, FM_KEY_ISA_START, fm_in_branch(branch)) == FM_START_LINEAR;
    if (stop == 0)
        say(said, "ISA kept its %s start, without fine-tuning.\n",
            starts_linear ? "linear" : "random");
    else
        say(said, "ISA was fine-tuned up to %s %zu.\n", recipe->teacher ? "checkpoint" : "step",
            stop);
}

static fm_status_t tell_of_learners(fm_outcome outcome, fm_options_t *options, note *said)
{
    const fm_fusion *fusion = outcome.fusion;
    for (size_t b = 0; fusion->plan.learned && b < fusion->learned_count; b++) {
        const fm_tuning *tuning = &outcome.tunings[b];
        const fm_metric_choice metric = fm_option_choice(options, FM_KEY_METRIC, fm_in_branch(b));
        if (metric == FM_METRIC_RBM) {
            start_sentence(said, fusion, b);
            say(said, "The RBM was trained with beta %.3g for %zu epochs.\n", tuning->beta,
                tuning->steps[0]);
            FM_TRY(settle_rbm(fusion, b, tuning, options));
        } else if (metric == FM_METRIC_ISA &&
                   fm_option_flag(options, FM_KEY_ISA_SUPERVISED, fm_in_branch(b))) {
            start_sentence(said, fusion, b);
            tell_of_isa(outcome.recipe, b, tuning->steps[0], said);
        }
    }
    return FM_OK;
}

static void tell_of_gain(fm_outcome outcome, note *said)
{
    const fm_winner winner = outcome.fusion->winner;
    const fm_inheritance *inherited = outcome.inheritance;
    if (winner.learned_weight + winner.baseline_weight == 0)
        return;
    if (inherited)
        say(said,
            "At the default rate it accepts %.1f%% of held-back people's own pairs, and the base "
            "model %.1f%%, with %.2f%% of their strangers.\n",
            100 * inherited->accepts, 100 * inherited->base_accepts,
            100 * inherited->base_false_accepts);
    else
        say(said,
            "At low rates it accepts %.1f%% of held-back people's own pairs, and its untrained "
            "input %.1f%%.\n",
            100 * winner.accepts, 100 * winner.input_accepts);
    if (winner.baseline_weight > 0)
        say(said, "The %s%s has the weight %.2f in its distance, and the learner %.2f.\n",
            winner.baseline == FM_WHITENED ? "whitened " : "",
            inherited ? "base template" : "input", winner.baseline_weight, winner.learned_weight);
}

static fm_status_t leave_note(const note *said, fm_model_t *model)
{
    model->training = fm_arena_string(&model->arena, said->text);
    return model->training ? fm_model_describe(model) : FM_ERROR_MEMORY;
}

fm_status_t fm_outcome_record(fm_outcome outcome, fm_model_t *model)
{
    fm_pipeline *pipeline = model->pipeline;
    note said = {""};
    fm_options_t *options = NULL;
    FM_TRY(fm_options_parse(pipeline->provenance.options, &options));
    tell_of_gain(outcome, &said);
    const fm_status_t status = tell_of_learners(outcome, options, &said);
    if (status == FM_OK)
        pipeline->provenance.options = fm_options_record(options, &pipeline->arena);
    fm_options_destroy(options);
    FM_TRY(status);
    return pipeline->provenance.options ? leave_note(&said, model) : FM_ERROR_MEMORY;
}

fm_status_t fm_outcome_keep_base(const fm_winner *winner, const fm_inheritance *measured,
                                 fm_model_t *copy)
{
    note said = {""};
    if (measured->base_accepts > 0)
        say(&said,
            "This is the base model: at the default rate it accepts %.1f%% of held-back people's "
            "own pairs, and the trained one only %.1f%%.\n",
            100 * measured->base_accepts, 100 * measured->accepts);
    else if (winner)
        say(&said,
            "This is the base model: held-back people confirmed no gain over it. At low rates it "
            "accepts %.1f%% of their own pairs, and the learner %.1f%%.\n",
            100 * winner->input_accepts, 100 * winner->learned_accepts);
    else
        say(&said,
            "This is the base model: it takes %d people with several photos each to confirm a "
            "gain over it.\n",
            FM_FEWEST_PEOPLE_ON_A_BASE);
    fm_warn("training kept the base model, as it could confirm no gain; base=none trains without "
            "one");
    return leave_note(&said, copy);
}
