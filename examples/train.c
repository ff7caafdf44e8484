/* Trains on a folder of PERSON/PHOTO, saves the model, and names the people in new photos.
 *
 *     cc train.c $(pkg-config --cflags --libs facemetric) -o train
 *     ./train FOLDER MODEL PHOTO...
 */
#include <facemetric/facemetric.h>
#include <stdio.h>
#include <stdlib.h>

/* The default of 1% takes a hundred people or more to train on. */
static const double RATE = 0.1;

/* Prints what the latest call had to say, and ends the program if it failed. */
static void check(fm_status_t status)
{
    for (size_t i = 0; fm_last_warning(i); i++)
        fprintf(stderr, "warning: %s\n", fm_last_warning(i));
    if (status != FM_OK) {
        fprintf(stderr, "%s\n", fm_last_error());
        exit(EXIT_FAILURE);
    }
}

static fm_model_t *train(const fm_pictures_t *photos)
{
    fm_trainer_t *trainer = NULL;
    fm_results_t *results = NULL;
    fm_model_t *model = NULL;
    check(fm_trainer_create(NULL, &trainer));
    check(fm_trainer_add_pictures(trainer, photos, NULL, NULL, &results));
    for (size_t i = 0; i < fm_results_count(results); i++)
        if (fm_results_status(results, i) != FM_OK)
            fprintf(stderr, "passing over a photo: %s\n", fm_last_error());
    check(fm_trainer_train(trainer, NULL, NULL, &model));
    fm_results_destroy(results);
    fm_trainer_destroy(trainer);
    return model;
}

static fm_gallery_t *enroll(const fm_model_t *model, const fm_pictures_t *photos)
{
    const size_t length = fm_model_template_length(model);
    float *face_template = calloc(length, sizeof *face_template);
    fm_gallery_t *gallery = NULL;
    fm_results_t *results = NULL;
    check(fm_gallery_create(model, NULL, &gallery));
    check(fm_model_embed_pictures(model, photos, FM_FACE_UNAMBIGUOUS, NULL, NULL, NULL, &results));
    for (size_t i = 0; i < fm_results_count(results); i++) {
        const char *person = fm_pictures_label(photos, i);
        if (person && fm_results_status(results, i) == FM_OK) {
            check(fm_results_template(results, i, 0, face_template, length));
            check(fm_gallery_enroll_template(gallery, face_template, length, person,
                                             fm_pictures_path(photos, i)));
        }
    }
    fm_results_destroy(results);
    free(face_template);
    return gallery;
}

static void print_name(const fm_gallery_t *gallery, const char *path)
{
    fm_image_t *photo = NULL;
    fm_matches_t *matches = NULL;
    check(fm_image_load(path, NULL, &photo));
    check(fm_gallery_match(gallery, photo, 1, RATE, NULL, &matches));
    const char *identity = fm_matches_identity(matches);
    puts(identity ? identity : "unknown");
    fm_matches_destroy(matches);
    fm_image_destroy(photo);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: train FOLDER MODEL PHOTO...\n", stderr);
        return EXIT_FAILURE;
    }
    fm_pictures_t *photos = NULL;
    check(fm_pictures_create(&photos));
    check(fm_pictures_add_folder(photos, argv[1], FM_FOLDER_BY_PERSON, NULL, NULL));
    fm_model_t *model = train(photos);
    check(fm_model_save(model, argv[2]));

    fm_gallery_t *gallery = enroll(model, photos);
    for (int i = 3; i < argc; i++)
        print_name(gallery, argv[i]);

    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
    fm_pictures_destroy(photos);
    return EXIT_SUCCESS;
}
