/*
 * Measures a pretrained network, for the figures that `facemetric import` gives that very file.
 * The pictures are named on the lines of standard input, each in a folder of its person.
 *
 *     fit-figures NETWORK.onnx YUNET.onnx OUTPUT < LIST
 */
#include "core/file.h"
#include "model/figures.h"
#include "tool.h"

#include <facemetric/network.h>

#include <libgen.h>

static const char COPIES[] = "10000";

static fm_pictures_t *read_list(void)
{
    fm_pictures_t *pictures = NULL;
    check(fm_pictures_create(&pictures));
    for (char path[PATH_MAX], folder[PATH_MAX]; read_path(path);)
        check(fm_pictures_add_file(pictures, path, dirname(memcpy(folder, path, sizeof path))));
    return pictures;
}

int main(int count, char **arguments)
{
    if (count != 4) {
        fputs("usage: fit-figures NETWORK.onnx YUNET.onnx OUTPUT < LIST\n", stderr);
        return EXIT_FAILURE;
    }
    fm_model_t *model = NULL, *measured = NULL;
    check(fm_model_import_network(arguments[1], arguments[2], NULL, &model));
    model->calibration = NULL; /* The present figures have no part in the new ones. */
    model->degradation = NULL;
    fm_options_t *options = NULL;
    check(fm_options_create(NULL, &options));
    check(fm_options_set(options, "degraded.copies", COPIES));
    fm_pictures_t *pictures = read_list();
    fm_results_t *results = NULL;
    check(fm_model_calibrate_pictures(model, pictures, options, NULL, NULL, &results, &measured));

    void *bytes = NULL;
    size_t size = 0;
    check(fm_figures_encode(measured, &bytes, &size));
    check(fm_file_write(arguments[3], bytes, size, FM_FILE_PUBLIC));
    free(bytes);
    fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    fm_options_destroy(options);
    fm_model_destroy(measured);
    fm_model_destroy(model);
    return EXIT_SUCCESS;
}
