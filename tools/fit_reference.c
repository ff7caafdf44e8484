/*
 * Gives a model a public reference set, of the pictures on the lines of standard input. It writes
 * the supplement if the output ends in .fms, and otherwise the model. The two numbers are the
 * margin (decide/margin.h).
 *
 *     fit-reference MODEL OUTPUT STRETCH SHARE < LIST
 */
#include "train/fit_reference.h"
#include "tool.h"

int main(int count, char **arguments)
{
    if (count != 5) {
        fputs("usage: fit-reference MODEL OUTPUT STRETCH SHARE < LIST\n", stderr);
        return EXIT_FAILURE;
    }
    fm_model_t *model = NULL, *calibrated = NULL;
    check(fm_model_load(arguments[1], NULL, &model));
    fm_pictures_t *pictures = read_pictures();
    const fm_margin margin = {strtof(arguments[3], NULL), strtof(arguments[4], NULL)};
    const fm_reference_request request = {pictures, NULL, margin, true};
    fm_results_t *results = NULL;
    check(fm_fit_reference(model, request, FM_NO_PROGRESS, &results, &calibrated));
    if (strstr(arguments[2], ".fms"))
        write_supplement(calibrated, arguments[2]);
    else
        check(fm_model_save(calibrated, arguments[2]));
    fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    fm_model_destroy(calibrated);
    fm_model_destroy(model);
    return EXIT_SUCCESS;
}
