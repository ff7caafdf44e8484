/*
 * Starts the supplement of a pretrained network: its plain calibration, and its degradation.
 * The pictures are named on the lines of standard input, each in a folder of its person.
 *
 *     fit-network NETWORK.onnx YUNET.onnx OUTPUT < LIST
 */
#include "tool.h"

#include <facemetric/network.h>

static const char COPIES[] = "10000";

int main(int count, char **arguments)
{
    if (count != 4) {
        fputs("usage: fit-network NETWORK.onnx YUNET.onnx OUTPUT < LIST\n", stderr);
        return EXIT_FAILURE;
    }
    fm_model_t *model = NULL, *measured = NULL;
    check(fm_model_import_network(arguments[1], arguments[2], NULL, &model));
    /* The present supplement has no part in the new one. */
    model->decider = (fm_decider){.measure = model->decider.measure};
    fm_options_t *options = NULL;
    check(fm_options_create(NULL, &options));
    check(fm_options_set(options, "degraded.copies", COPIES));
    fm_pictures_t *pictures = read_pictures();
    fm_results_t *results = NULL;
    check(fm_model_calibrate_pictures(model, pictures, options, NULL, NULL, &results, &measured));
    write_supplement(measured, arguments[3]);
    fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    fm_options_destroy(options);
    fm_model_destroy(measured);
    fm_model_destroy(model);
    return EXIT_SUCCESS;
}
