#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/data.h"
#include "work/embedding.h"
#include "work/evidence.h"

#include <math.h>
#include <string.h>

typedef struct {
    size_t length, count;
    float *templates;
    float boxes[2][BOX_VALUES];
    bool detected[2];
    double qualities[2];

    bool checks_second, is_live;
    double liveness;
} two_faces;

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
    pair->qualities[pair->count] = fm_faces_quality(faces->faces, 0);
    pair->liveness = fm_faces_liveness_score(faces->faces, 0);
    pair->is_live = fm_faces_live(faces->faces, 0);
    pair->detected[pair->count++] = faces->boxes != NULL;
    return true;
}

/* The first picture is the ID photo, which is not live. */
static bool embed_pair(session *run, const sample_list *samples, two_faces *pair)
{
    for (size_t i = 0; i < 2; i++) {
        const sample_list one = {samples->items + i, 1};
        TRY(check(fm_options_set(run->options, "live", i && pair->checks_second ? "true" : "")));
        TRY(embed_each(run, &one, FM_FACE_LARGEST, keep_face, pair));
    }
    return pair->count == 2 && check(fm_options_set(run->options, "live", ""));
}

static const char *result_of(const two_faces *pair, const fm_verdict_t *answer)
{
    if (pair->checks_second && !pair->is_live)
        return "not live";
    if (fm_verdict_same(answer))
        return "same";
    return fm_verdict_different(answer) ? "different" : "inconclusive";
}

static bool is_accepted(const two_faces *pair, const fm_verdict_t *answer)
{
    return strcmp(result_of(pair, answer), "same") == 0;
}

static void print_json(const session *run, const sample_list *samples, const two_faces *pair,
                       const fm_verdict_t *answer)
{
    json_open(NULL, '{');
    json_text("result", result_of(pair, answer));
    json_flag("same", is_accepted(pair, answer));
    json_number("probability", fm_verdict_probability(answer));
    json_number("distance", fm_verdict_distance(answer));
    json_number("threshold", fm_verdict_threshold(answer));
    json_basis(answer);
    if (pair->checks_second)
        json_liveness(pair->liveness, pair->is_live);
    json_model_used(run);
    json_open("files", '[');
    for (size_t i = 0; i < 2; i++)
        json_text(NULL, samples->items[i].file);
    json_close(']');
    json_open("boxes", '[');
    for (size_t i = 0; i < 2; i++)
        json_pixels(NULL, pair->detected[i] ? pair->boxes[i] : NULL, BOX_VALUES);
    json_close(']');
    json_open("qualities", '[');
    for (size_t i = 0; i < 2; i++)
        json_number(NULL, pair->qualities[i]);
    json_close(']');
    json_close('}');
}

static void print_table(const session *run, const sample_list *samples, const two_faces *pair,
                        const fm_verdict_t *answer)
{
    printf("result       %s\n", result_of(pair, answer));
    if (!isnan(fm_verdict_probability(answer)))
        printf("probability  %.4f\n", fm_verdict_probability(answer));
    printf("distance     %.4f\nthreshold    %.4f\n", fm_verdict_distance(answer),
           fm_verdict_threshold(answer));
    if (!isnan(pair->liveness))
        printf("liveness     %.4f\n", pair->liveness);
    printf("basis        ");
    print_basis(answer, 0);
    printf("\nmodel        ");
    put_plain(stdout, run->model_name, 0);
    putchar('\n');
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
    TRY(flag_rate(&run->given, &rate));
    if (run->given.operand_count != 2 && !given(run, FLAG_FILES_FROM))
        return FAIL("verify compares two files, A and B, not %zu", run->given.operand_count);
    sample_list samples = {0};
    TRY(load_files(run, &samples));
    if (samples.count != 2)
        return FAIL("verify compares two pictures or vectors, but these files hold %zu",
                    samples.count);
    TRY(load_model(run));

    two_faces pair = {.length = fm_model_template_length(run->model),
                      .checks_second = wants_live(run)};
    pair.templates = arena_array(run->memory, 2 * pair.length, sizeof(float));
    TRY(embed_pair(run, &samples, &pair));
    fm_verdict_t *answer = NULL;
    TRY(check(fm_model_verify_templates(run->model, pair.templates, pair.templates + pair.length,
                                        pair.length, rate, run->options, &answer)));
    (run->json ? print_json : print_table)(run, &samples, &pair, answer);
    run->exit_status = is_accepted(&pair, answer) ? 0 : EXIT_NOT_ACCEPTED;
    fm_verdict_destroy(answer);
    return true;
}
