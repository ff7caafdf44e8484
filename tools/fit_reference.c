/*
 * Adds the reference set to a model's supplement. The model is the built-in one or dlib's network,
 * and the pictures are named on the lines of standard input. The two numbers are a margin
 * (decide/margin.h) in place of the default one.
 *
 *     fit-reference MODEL OUTPUT [STRETCH SHARE] < LIST
 */
#include "train/fit_reference.h"
#include "tool.h"

int main(int count, char **arguments)
{
    if (count != 3 && count != 5) {
        fputs("usage: fit-reference MODEL OUTPUT [STRETCH SHARE] < LIST\n", stderr);
        return EXIT_FAILURE;
    }
    fm_model_t *model = NULL, *calibrated = NULL;
    check(fm_model_load(arguments[1], NULL, &model));
    fm_pictures_t *pictures = read_pictures();
    fm_reference_request request = {pictures, NULL, fm_default_margin(model->pipeline), true};
    if (count == 5)
        request.margin = (fm_margin){strtof(arguments[3], NULL), strtof(arguments[4], NULL)};
    fm_results_t *results = NULL;
    check(fm_fit_reference(model, request, FM_NO_PROGRESS, &results, &calibrated));
    write_supplement(calibrated, arguments[2]);
    fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    fm_model_destroy(calibrated);
    fm_model_destroy(model);
    return EXIT_SUCCESS;
}
