/* Do two photos show one person?   verify FIRST SECOND [MODEL]
 *
 * Exits with 0 for the same person, 1 if that is not shown, and 2 for an error.
 */
#include <facemetric/facemetric.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        fputs("usage: verify FIRST SECOND [MODEL]\n", stderr);
        return 2;
    }
    fm_model_t *model = NULL;
    fm_image_t *first = NULL;
    fm_image_t *second = NULL;
    int same = 0;
    double distance = 0;

    fm_status_t status =
        argc == 4 ? fm_model_load(argv[3], NULL, &model) : fm_model_load_builtin(&model);
    if (status == FM_OK)
        status = fm_image_load(argv[1], NULL, &first);
    if (status == FM_OK)
        status = fm_image_load(argv[2], NULL, &second);
    if (status == FM_OK)
        status = fm_model_verify(model, first, second, FM_DEFAULT_RATE, &same, &distance, NULL);

    if (status == FM_OK)
        printf("%s (distance %.3f)\n", same ? "same" : "no match", distance);
    else
        fprintf(stderr, "%s\n", fm_last_error());

    fm_image_destroy(second);
    fm_image_destroy(first);
    fm_model_destroy(model);
    return status == FM_OK ? !same : 2;
}
