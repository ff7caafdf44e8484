#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/data.h"
#include "work/training.h"
#include "work/training_report.h"

#include <string.h>

static void json_epochs(const session *run)
{
    size_t count = 0;
    const epoch *epochs = read_epochs(run, &count);
    json_open("epochs", '[');
    for (const epoch *next = epochs; next < epochs + count; next++) {
        json_open(NULL, '{');
        json_text("run", next->run);
        json_count("epoch", next->number);
        json_number("loss", next->loss);
        json_number("score", next->score);
        json_close('}');
    }
    json_close(']');
}

static void print_result(const session *run, const char *path)
{
    const fm_model_t *model = run->model;
    if (run->json) {
        json_open(NULL, '{');
        json_text("model", path);
        json_model(model);
        json_flag("kept_base", fm_trainer_kept_base(run->trainer, model));
        json_epochs(run);
        json_close('}');
        return;
    }
    const char *named = fm_model_info(model, "people");
    put_plain(stdout, path, 0);
    if (fm_trainer_kept_base(run->trainer, model))
        printf(": kept the base model");
    else
        printf(": trained on %s samples%s", fm_model_info(model, "samples"),
               named[0] == '0' ? "" : arena_format(run->memory, " of %s people", named));
    printf("; it takes %ss, and a template has %zu values\n%s", fm_model_info(model, "input"),
           fm_model_template_length(model), fm_model_info(model, "training"));
}

static bool are_nameless_pictures(const sample_list *samples)
{
    for (size_t i = 0; i < samples->count; i++)
        if (samples->items[i].label || samples->items[i].vector)
            return false;
    return true;
}

bool command_train(session *run)
{
    const char *path = given(run, FLAG_OUTPUT);
    TRY(require_flag(&run->given, FLAG_OUTPUT) && check_writable(run->memory, path) &&
        check_writable(run->memory, given(run, FLAG_REPORT)));
    sample_list samples = {0};
    sample_pair *pairs = NULL;
    size_t pair_count = 0;
    if (run->given.operand_count > 0 || !given(run, FLAG_PAIRS))
        TRY(load_data(run, &samples));
    if (given(run, FLAG_PAIRS))
        TRY(load_pairs(run, &samples, &pairs, &pair_count));
    for (size_t i = 0; given(run, FLAG_NO_LABELS) && i < samples.count; i++)
        samples.items[i].label = NULL;

    intake taken;
    TRY(fill_trainer(run, &samples, FACELESS_FAILS, &taken));
    TRY(add_pairs(run, &taken, pairs, pair_count));
    if (!train_model(run)) {
        if (pair_count == 0 && !given(run, FLAG_NO_LABELS) && !given(run, FLAG_TEACHER) &&
            are_nameless_pictures(&samples))
            show_error("no picture has a person's name; lay the folder out as PERSON/PHOTO, with "
                       "a subfolder for each person, or give a --teacher");
        return false;
    }
    TRY(check(fm_model_save(run->model, path)));
    print_result(run, path);
    return !given(run, FLAG_REPORT) || write_training_report(run, &samples);
}
