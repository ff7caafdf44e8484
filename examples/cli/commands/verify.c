#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/data.h"
#include "work/embedding.h"

#include <math.h>
#include <string.h>

typedef struct {
    size_t length, count;
    float *templates;
    float boxes[2][BOX_VALUES];
    bool detected[2];
} two_faces;

typedef struct {
    bool same;
    double distance, probability, threshold;
} verdict;

static bool keep_face(void *context, const sample *item, const embedded *faces)
{
    (void)item;
    two_faces *pair = context;
    if (faces->count == 0)
        return true;
    memcpy(pair->templates + pair->count * pair->length, faces->templates,
           pair->length * sizeof(float));
    if (faces->boxes)
        memcpy(pair->boxes[pair->count], faces->boxes, sizeof *pair->boxes);
    pair->detected[pair->count++] = faces->boxes != NULL;
    return true;
}

static void print_json(const sample_list *samples, const two_faces *pair, verdict answer)
{
    json_open(NULL, '{');
    json_flag("same", answer.same);
    json_number("probability", answer.probability);
    json_number("distance", answer.distance);
    json_number("threshold", answer.threshold);
    json_open("files", '[');
    for (size_t i = 0; i < 2; i++)
        json_text(NULL, samples->items[i].file);
    json_close(']');
    json_open("boxes", '[');
    for (size_t i = 0; i < 2; i++)
        json_pixels(NULL, pair->detected[i] ? pair->boxes[i] : NULL, BOX_VALUES);
    json_close(']');
    json_close('}');
}

static void print_table(const sample_list *samples, const two_faces *pair, verdict answer)
{
    printf("result       %s\n", answer.same ? "same" : "different");
    if (!isnan(answer.probability))
        printf("probability  %.4f\n", answer.probability);
    printf("distance     %.4f\nthreshold    %.4f\n", answer.distance, answer.threshold);
    for (size_t i = 0; i < 2; i++) {
        if (!pair->detected[i])
            continue;
        printf("box          ");
        print_box(pair->boxes[i]);
        printf(" in ");
        put_plain(stdout, samples->items[i].name, 0);
        putchar('\n');
    }
}

bool command_verify(session *run)
{
    double rate = FM_DEFAULT_RATE;
    TRY(flag_share(&run->given, FLAG_FAR, &rate));
    if (run->given.operand_count != 2 && !given(run, FLAG_FILES_FROM))
        return FAIL("verify compares two files, A and B, not %zu", run->given.operand_count);
    sample_list samples = {0};
    TRY(load_files(run, &samples));
    if (samples.count != 2)
        return FAIL("verify compares two pictures or vectors, but these files hold %zu",
                    samples.count);
    TRY(load_model(run));

    verdict answer = {0};
    TRY(check(fm_model_threshold(run->model, rate, &answer.threshold)));
    two_faces pair = {.length = fm_model_template_length(run->model)};
    pair.templates = arena_array(run->memory, 2 * pair.length, sizeof(float));
    TRY(embed_each(run, &samples, FM_FACE_LARGEST, keep_face, &pair) && pair.count == 2);
    TRY(check(fm_model_compare(run->model, pair.templates, pair.templates + pair.length,
                               pair.length, &answer.distance)));
    answer.same = answer.distance <= answer.threshold;
    answer.probability = fm_model_probability(run->model, answer.distance);
    (run->json ? print_json : print_table)(&samples, &pair, answer);
    run->exit_status = answer.same ? 0 : EXIT_DIFFERENT;
    return true;
}
