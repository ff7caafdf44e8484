/*
 * Labels the photos on the lines of standard input, for train-finder. It aligns each one into the
 * folder, and prints its row of landmarks. YuNet places five
 * points, and the built-in finder's regressor places all 28 from those. A photo is left out unless
 * it shows one face, on whose five points the two agree.
 *
 *     label-faces YUNET.onnx FOLDER < LIST
 */
#include "image/resample.h"
#include "tool.h"

#include <math.h>

enum { SIDE = 250 }; /* of the reference frame */

static const float MOST_DISAGREEMENT = 0.12F; /* on average, in eye distances */

static float distance(fm_point first, fm_point second)
{
    return hypotf(first.x - second.x, first.y - second.y);
}

static bool label(const fm_locator *yunet, const fm_model_t *builtin, fm_image_t *image,
                  fm_shape *shape)
{
    fm_faces_t *faces = NULL;
    check(fm_locator_detect(yunet, image, yunet->detect, &faces));
    const bool is_alone = faces->count == 1;
    image->marks.point_count = FM_KEY_POINT_COUNT;
    if (is_alone)
        fm_shape_key_points(&faces->faces->shape, image->marks.points);
    free(faces);
    if (!is_alone ||
        fm_pipeline_find(builtin->pipeline, image, FM_FACE_LARGEST, NULL, &faces) != FM_OK)
        return false;
    *shape = faces->faces->shape;
    free(faces);

    const fm_point *given = image->marks.points;
    fm_point placed[FM_KEY_POINT_COUNT];
    fm_shape_key_points(shape, placed);
    float gap = 0;
    for (size_t i = 0; i < FM_KEY_POINT_COUNT; i++)
        gap += distance(given[i], placed[i]) / FM_KEY_POINT_COUNT;
    return gap < MOST_DISAGREEMENT * distance(given[0], given[1]);
}

static void write_aligned(const fm_image_t *image, const fm_shape *shape, const char *path)
{
    static uint8_t file[32 + SIDE * SIDE];
    const int header = snprintf((char *)file, 32, "P5 %d %d 255\n", SIDE, SIDE);
    const fm_similarity pose = fm_pose_of_shape(shape);
    check(fm_warp(image->plane, fm_similarity_as_affine(pose),
                  (fm_plane){file + header, SIDE, SIDE, SIDE}));
    check(
        fm_file_write(path, (fm_blob){file, (size_t)(header + SIDE * SIDE)}, FM_FILE_PUBLIC, NULL));
    const fm_shape aligned = fm_shape_transform(shape, fm_similarity_invert(pose));
    fputs(path, stdout);
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        printf(",%.1f,%.1f", aligned.points[i].x, aligned.points[i].y);
    putchar('\n');
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fputs("usage: label-faces YUNET.onnx FOLDER < LIST\n", stderr);
        return EXIT_FAILURE;
    }
    fm_options_t *options = NULL;
    fm_extractor_t *finding = NULL;
    fm_model_t *builtin = NULL;
    check(fm_options_create(NULL, &options));
    check(fm_options_set(options, "finder", arguments[1]));
    check(fm_extractor_create(options, &finding));
    check(fm_model_load_builtin(&builtin));
    size_t written = 0;
    for (char path[PATH_MAX]; read_path(path);) {
        fm_image_t *image = NULL;
        fm_shape shape;
        check(fm_image_load(path, NULL, &image));
        snprintf(path, sizeof path, "%s/%zu.pgm", arguments[2], written++);
        if (label(&finding->locator, builtin, image, &shape))
            write_aligned(image, &shape, path);
        fm_image_destroy(image);
    }
    fm_extractor_destroy(finding);
    fm_options_destroy(options);
    fm_model_destroy(builtin);
    return EXIT_SUCCESS;
}
