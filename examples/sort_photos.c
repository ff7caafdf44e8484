/* Sorts unlabelled photos by the person in front.   sort_photos [-m MODEL] PHOTO...
 *
 * Prints each photo after its group, which is 0 where it has none. Memory holds one picture, and a
 * template for each photo.
 */
#include <facemetric/facemetric.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool embed(const fm_model_t *model, const char *path, float *face_template)
{
    fm_image_t *image = NULL;
    const bool embedded =
        fm_image_load(path, NULL, &image) == FM_OK &&
        fm_model_embed(model, image, face_template, fm_model_template_length(model)) == FM_OK;
    if (!embedded)
        fprintf(stderr, "%s stays alone: %s\n", path, fm_last_error());
    fm_image_destroy(image);
    return embedded;
}

static bool sort(const fm_model_t *model, char **paths, size_t count)
{
    const size_t length = fm_model_template_length(model);
    float *templates = calloc(count, length * sizeof *templates);
    bool *has_face = calloc(count, sizeof *has_face);
    bool sorted = templates && has_face;
    size_t faces = 0;
    for (size_t i = 0; sorted && i < count; i++) {
        has_face[i] = embed(model, paths[i], templates + faces * length);
        faces += has_face[i];
    }
    fm_groups_t *groups = NULL;
    sorted = sorted && fm_model_cluster(model, templates, faces, length, NULL, NULL, NULL, NULL,
                                        &groups) == FM_OK;
    for (size_t i = 0, face = 0; sorted && i < count; i++)
        printf("%zu\t%s\n", has_face[i] ? fm_groups_of(groups, face++) : 0, paths[i]);
    fm_groups_destroy(groups);
    free(has_face);
    free(templates);
    return sorted;
}

int main(int argc, char **argv)
{
    const bool own_model = argc > 1 && strcmp(argv[1], "-m") == 0;
    const int first = own_model ? 3 : 1;
    if (argc <= first) {
        fputs("usage: sort_photos [-m MODEL] PHOTO...\n", stderr);
        return EXIT_FAILURE;
    }
    fm_model_t *model = NULL;
    const fm_status_t status =
        own_model ? fm_model_load(argv[2], NULL, &model) : fm_model_load_builtin(&model);
    const bool sorted = status == FM_OK && sort(model, argv + first, (size_t)(argc - first));
    if (!sorted)
        fprintf(stderr, "%s\n", *fm_last_error() ? fm_last_error() : "out of memory");
    fm_model_destroy(model);
    return sorted ? EXIT_SUCCESS : EXIT_FAILURE;
}
