/* Trains on a folder of PERSON/PHOTO, saves the model, and names the people in new photos.
 *
 *     cc train.c $(pkg-config --cflags --libs facemetric) -o train
 *     ./train FOLDER MODEL PHOTO...
 */
#include <dirent.h>
#include <facemetric/facemetric.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct recogniser {
    fm_trainer_t *trainer;
    fm_gallery_t *gallery; /* Once there is one, photos go to it instead of the trainer. */
    const char *person;    /* Whose folder is being read. */
} recogniser;

typedef void visitor(recogniser *target, const char *path, const char *name);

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

/* The order is sorted, because the same photos in the same order give the same model. */
static void visit_folder(recogniser *target, const char *folder, visitor *visit)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        perror(folder);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char path[PATH_MAX];
        if (name[0] != '.' && snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX)
            visit(target, path, name);
        free(entries[i]);
    }
    free((void *)entries);
}

static void add_photo(recogniser *target, const char *path, const char *name)
{
    fm_image_t *image = NULL;
    fm_status_t status = fm_image_load(path, NULL, &image);
    if (status == FM_OK && target->gallery)
        status = fm_gallery_enroll(target->gallery, image, target->person, name);
    else if (status == FM_OK)
        status = fm_trainer_add_image(target->trainer, image, target->person, NULL);
    if (status != FM_OK)
        fprintf(stderr, "passing over %s: %s\n", path, fm_last_error());
    fm_image_destroy(image);
}

static void add_person(recogniser *target, const char *path, const char *name)
{
    target->person = name;
    visit_folder(target, path, add_photo);
}

static void print_name(const fm_gallery_t *gallery, const char *path)
{
    fm_image_t *photo = NULL;
    fm_matches_t *matches = NULL;
    check(fm_image_load(path, NULL, &photo));
    check(fm_gallery_match(gallery, photo, 1, FM_DEFAULT_RATE, NULL, &matches));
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
    recogniser target = {NULL, NULL, NULL};
    fm_model_t *model = NULL;
    check(fm_trainer_create(NULL, &target.trainer));
    visit_folder(&target, argv[1], add_person);
    check(fm_trainer_train(target.trainer, NULL, NULL, &model));
    check(fm_model_save(model, argv[2]));

    check(fm_gallery_create(model, NULL, &target.gallery));
    visit_folder(&target, argv[1], add_person);
    for (int i = 3; i < argc; i++)
        print_name(target.gallery, argv[i]);

    fm_gallery_destroy(target.gallery);
    fm_model_destroy(model);
    fm_trainer_destroy(target.trainer);
    return EXIT_SUCCESS;
}
