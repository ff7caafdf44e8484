/* Sorts unlabelled photos by person.   sort_photos [-m MODEL] PHOTO...
 *
 * Two photos are linked where each is among the other's nearest neighbours, and they are nearer
 * than a stranger is likely to come. A group is whatever such links connect. Asking for both
 * directions keeps a bland face, which is near to many, from joining their groups.
 *
 * Memory holds one picture, and a template and a few numbers for each photo: never a table of all
 * pairs. Prints each photo after its group, which is the number of the group's first photo.
 */
#include <facemetric/facemetric.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURS = 8 };

typedef struct photo {
    size_t parent; /* An earlier photo of its group; itself if it is the first. */
    size_t neighbour_count;
    size_t neighbours[NEIGHBOURS + 1]; /* The photo itself is one of them. */
} photo;

/* Enrols a photo as a person of its own, whose name is its number. */
static void enroll(fm_gallery_t *gallery, const fm_model_t *model, const char *path, size_t number,
                   float *face_template)
{
    const size_t length = fm_model_template_length(model);
    char label[sizeof "18446744073709551615"];
    snprintf(label, sizeof label, "%zu", number);
    fm_image_t *image = NULL;
    if (fm_image_load(path, NULL, &image) != FM_OK ||
        fm_model_embed(model, image, face_template, length) != FM_OK ||
        fm_gallery_enroll_template(gallery, face_template, length, label, NULL) != FM_OK)
        fprintf(stderr, "%s stays alone: %s\n", path, fm_last_error());
    fm_image_destroy(image);
}

static fm_status_t find_neighbours(const fm_gallery_t *gallery, float *face_template, size_t length,
                                   photo *photos)
{
    /* The gallery's other photos may show the same person, so they cannot stand for strangers. */
    fm_options_t *options = NULL;
    fm_roster_t *roster = NULL;
    fm_status_t status = fm_options_create(NULL, &options);
    if (status == FM_OK)
        status = fm_options_set(options, "threshold.rule", "fixed");
    if (status == FM_OK)
        status = fm_gallery_list(gallery, NULL, &roster);
    for (size_t i = 0; status == FM_OK && i < fm_roster_count(roster); i++) {
        photo *probe = &photos[strtoul(fm_roster_label(roster, i), NULL, 10)];
        fm_matches_t *matches = NULL;
        status = fm_roster_template(roster, i, face_template, length);
        if (status == FM_OK)
            status = fm_gallery_match_template(gallery, face_template, length, NEIGHBOURS + 1,
                                               FM_DEFAULT_RATE, options, &matches);
        for (size_t rank = 0; rank < fm_matches_count(matches); rank++) {
            if (fm_matches_distance(matches, rank) <= fm_matches_threshold(matches))
                probe->neighbours[probe->neighbour_count++] =
                    strtoul(fm_matches_label(matches, rank), NULL, 10);
        }
        fm_matches_destroy(matches);
    }
    fm_roster_destroy(roster);
    fm_options_destroy(options);
    return status;
}

static bool has_neighbour(const photo *probe, size_t other)
{
    for (size_t i = 0; i < probe->neighbour_count; i++) {
        if (probe->neighbours[i] == other)
            return true;
    }
    return false;
}

/* Union-find, which halves each path that it walks. */
static size_t group_of(photo *photos, size_t number)
{
    while (photos[number].parent != number) {
        photos[number].parent = photos[photos[number].parent].parent;
        number = photos[number].parent;
    }
    return number;
}

static void link_mutual_neighbours(photo *photos, size_t count)
{
    for (size_t number = 0; number < count; number++) {
        for (size_t i = 0; i < photos[number].neighbour_count; i++) {
            const size_t other = photos[number].neighbours[i];
            if (!has_neighbour(&photos[other], number))
                continue;
            const size_t first = group_of(photos, number);
            const size_t second = group_of(photos, other);
            photos[first < second ? second : first].parent = first < second ? first : second;
        }
    }
}

static bool sort(const fm_model_t *model, fm_gallery_t *gallery, char **paths, size_t count)
{
    const size_t length = fm_model_template_length(model);
    float *face_template = calloc(length, sizeof *face_template);
    photo *photos = calloc(count, sizeof *photos);
    bool sorted = face_template && photos;
    for (size_t i = 0; sorted && i < count; i++) {
        photos[i].parent = i;
        enroll(gallery, model, paths[i], i, face_template);
    }
    sorted = sorted && find_neighbours(gallery, face_template, length, photos) == FM_OK;
    if (sorted) {
        link_mutual_neighbours(photos, count);
        for (size_t i = 0; i < count; i++)
            printf("%zu\t%s\n", group_of(photos, i), paths[i]);
    }
    free(photos);
    free(face_template);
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
    fm_gallery_t *gallery = NULL;
    const fm_status_t status =
        own_model ? fm_model_load(argv[2], NULL, &model) : fm_model_load_builtin(&model);
    const bool sorted = status == FM_OK && fm_gallery_create(model, NULL, &gallery) == FM_OK &&
                        sort(model, gallery, argv + first, (size_t)(argc - first));
    if (!sorted)
        fprintf(stderr, "%s\n", *fm_last_error() ? fm_last_error() : "out of memory");

    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
    return sorted ? EXIT_SUCCESS : EXIT_FAILURE;
}
