/*
 * First the landmarks are settled, in the picture's coordinates:
 *
 *     marked with all 28           those
 *     marked with a box or fewer   the mean face, posed to fit; refined if the model has a finder
 *     a photo                      those of the largest face that the detector finds
 *     a crop                       the mean face, as if the picture showed `face.window`; with
 *                                  `face.landmarks=locate`, the face found there, or else refined
 *
 * Then the working picture is drawn: through the pose of the landmarks for a photo, a box or
 * `face.align=similarity`, and otherwise from the whole picture.
 */
#include "face/prepare.h"

#include "image/resample.h"

#include <math.h>
#include <stdlib.h>

/* In the order of the keys' choices. */
enum { INPUT_CROP, INPUT_PHOTO };
enum { ALIGN_NONE, ALIGN_SIMILARITY };
enum { LANDMARKS_MEAN, LANDMARKS_LOCATE };
enum { CHOOSE_LARGEST, CHOOSE_CENTRAL };

enum {
    WINDOW_NUMBERS = 4,
    SMALLEST_WINDOW = 8,
    BLANK_RANGE = 2, /* Of grey levels: what rounding and compression leave of a flat field. */
    NOISE_GRID = 8,
    SMALLEST_NOISE_CELL = 64, /* In pixels. Fewer average too little. */
    SMALLEST_PHOTO = 200,     /* A picture with a shorter side is not suspected of being a photo. */
    LARGE_PHOTO = 480         /* One this large is, unless a face is seen to fill it. */
};

#define LEAST_EXPLAINED_SHARE 0.06

/* The least pose: a face's box of one pixel. */
#define SMALLEST_SCALE (1 / FM_REFERENCE_BOX_SIDE)

/* In a crop, faces are sought from this part of the picture, and expected at this part of the size
 * that `face.window` implies. */
#define SOUGHT_PART_OF_CROP 0.2F
#define EXPECTED_PART_OF_FACE 0.5F

/* A crop is known to show a face, so a doubtful one is a better start than the mean positions. */
#define CROP_THRESHOLD (-4.0F)

static int choice(const fm_options_t *options, fm_key key)
{
    return fm_option_choice(options, key, FM_WHOLE_MODEL);
}

/* An empty box if the option does not hold four numbers. */
static fm_box window_of(const fm_options_t *options)
{
    double numbers[WINDOW_NUMBERS];
    if (fm_option_numbers(options, FM_KEY_FACE_WINDOW, FM_WHOLE_MODEL, numbers, WINDOW_NUMBERS) !=
        WINDOW_NUMBERS)
        return (fm_box){0};
    return (fm_box){(float)numbers[0], (float)numbers[1], (float)numbers[2], (float)numbers[3]};
}

fm_status_t fm_prepare_check(const fm_options_t *options)
{
    const fm_box window = window_of(options);
    if (window.width < SMALLEST_WINDOW || window.height < SMALLEST_WINDOW)
        return FM_FAIL(
            FM_ERROR_ARGUMENT, "face.window=%s: give x,y,width,height, with sides of at least %d",
            fm_option_text(options, FM_KEY_FACE_WINDOW, FM_WHOLE_MODEL), SMALLEST_WINDOW);
    return FM_OK;
}

bool fm_prepare_uses_finder(const fm_options_t *options)
{
    const int input = choice(options, FM_KEY_INPUT);
    return input == INPUT_PHOTO ||
           (input == INPUT_CROP && choice(options, FM_KEY_FACE_LANDMARKS) == LANDMARKS_LOCATE);
}

/* `finder` may be NULL. */
static fm_status_t fill_in_marks(const fm_finder *finder, const fm_image_t *image, fm_shape *shape)
{
    const bool complete = image->point_count == FM_LANDMARK_COUNT;
    if (complete) {
        for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
            shape->points[i] = image->points[i];
    } else {
        *shape = fm_shape_in_pose(image->has_box
                                      ? fm_pose_of_box(image->box)
                                      : fm_pose_of_key_points(image->points, image->point_count));
    }
    const fm_similarity pose = fm_pose_of_shape(shape);
    const fm_box picture = {0, 0, (float)image->plane.width, (float)image->plane.height};
    if (!(fm_similarity_scale(pose) >= SMALLEST_SCALE &&
          fm_box_overlap(fm_pose_box(pose), picture) > 0))
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "the face's box or points coincide or lie outside the picture of %d x %d; "
                       "give them in pixels",
                       image->plane.width, image->plane.height);
    return finder && !complete ? fm_finder_refine(finder, image->plane, shape) : FM_OK;
}

/* The face whose centre is nearest to the picture's. There is at least one. */
static const fm_detection *central_face(const fm_faces_t *faces, fm_plane picture)
{
    const fm_detection *central = faces->faces;
    float least = INFINITY;
    for (const fm_detection *face = faces->faces; face < faces->faces + faces->count; face++) {
        const float distance = hypotf(2 * face->box.x + face->box.width - (float)picture.width,
                                      2 * face->box.y + face->box.height - (float)picture.height);
        if (distance < least) {
            least = distance;
            central = face;
        }
    }
    return central;
}

/* `faces` receives all of them if `list_all` is set, and else at least the one that is taken. */
static fm_status_t find_in_photo(const fm_options_t *options, const fm_finder *finder,
                                 fm_plane picture, bool list_all, fm_shape *shape,
                                 fm_faces_t **faces)
{
    if (!finder)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "this build has no face finder; mark the face with a "
                                             "box or landmarks, or use input=crop");
    const bool central = choice(options, FM_KEY_DETECT_CHOOSE) == CHOOSE_CENTRAL;
    fm_face_search search = fm_face_search_of(options, picture);
    search.largest_only = !list_all && !central;
    FM_TRY(fm_finder_search(finder, picture, search, faces));
    if (!*faces || (*faces)->count == 0)
        return FM_FAIL(FM_ERROR_NO_FACE, "no face was found; it must be upright, roughly frontal, "
                                         "and no smaller than detect.min_size");
    *shape = (central ? central_face(*faces, picture) : (*faces)->faces)->shape;
    return FM_OK;
}

/* `face` is NULL if none was found, or none was sought. */
static void warn_of_whole_photo(fm_plane picture, const fm_shape *expected,
                                const fm_detection *face)
{
    const float expected_side = fm_pose_box(fm_pose_of_shape(expected)).width;
    if (face ? face->box.width < EXPECTED_PART_OF_FACE * expected_side
             : FM_MIN(picture.width, picture.height) >= LARGE_PHOTO)
        fm_warn("a picture looks like a whole photo, but the model expects a cropped face; crop "
                "it, or train with input=photo");
}

static fm_status_t find_in_crop(const fm_options_t *options, const fm_finder *finder,
                                fm_plane picture, fm_shape *shape)
{
    fm_mean_landmarks(window_of(options), picture.width, picture.height, shape->points);
    const bool locate = finder && fm_prepare_uses_finder(options);
    const int side = FM_MIN(picture.width, picture.height);
    const bool suspect = side >= SMALLEST_PHOTO;
    const fm_face_search search = {SOUGHT_PART_OF_CROP * (float)side, CROP_THRESHOLD, true};
    fm_faces_t *faces = NULL;
    if (finder && (locate || suspect))
        FM_TRY(fm_finder_search(finder, picture, search, &faces));

    const fm_detection *face = faces && faces->count > 0 ? central_face(faces, picture) : NULL;
    if (suspect)
        warn_of_whole_photo(picture, shape, face);
    fm_status_t status = FM_OK;
    if (locate && face)
        *shape = face->shape;
    else if (locate)
        status = fm_finder_refine(finder, picture, shape);
    free(faces);
    return status;
}

static fm_status_t draw_whole(fm_plane picture, const fm_shape *shape, fm_face *face)
{
    const fm_box whole = {0, 0, (float)picture.width, (float)picture.height};
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        face->points[i] = (fm_point){shape->points[i].x * (float)face->plane.width / whole.width,
                                     shape->points[i].y * (float)face->plane.height / whole.height};
    return fm_resize(picture, whole, face->plane);
}

static fm_status_t draw_aligned(fm_plane picture, const fm_shape *shape, fm_box window,
                                fm_face *face)
{
    const fm_similarity pose = fm_pose_of_shape(shape);
    const fm_point step = {window.width / (float)face->plane.width,
                           window.height / (float)face->plane.height};
    const fm_shape aligned = fm_shape_transform(shape, fm_similarity_invert(pose));
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        face->points[i] = (fm_point){(aligned.points[i].x - window.x) / step.x,
                                     (aligned.points[i].y - window.y) / step.y};
    const fm_point corner = fm_similarity_apply(pose, (fm_point){window.x, window.y});
    const fm_affine to_picture = {pose.a * step.x, -pose.b * step.y, corner.x,
                                  pose.b * step.x, pose.a * step.y,  corner.y};
    return fm_warp(picture, to_picture, face->plane);
}

static bool is_flat(fm_plane plane)
{
    uint8_t darkest = UINT8_MAX;
    uint8_t brightest = 0;
    for (int y = 0; y < plane.height && brightest <= darkest + BLANK_RANGE; y++) {
        const uint8_t *row = fm_plane_row(plane, y);
        for (int x = 0; x < plane.width; x++) {
            darkest = FM_MIN(darkest, row[x]);
            brightest = FM_MAX(brightest, row[x]);
        }
    }
    return brightest <= darkest + BLANK_RANGE;
}

/*
 * A covered lens gives noise. That averages out over the cells of a coarse grid, whose means then
 * explain next to none of the variance. In a face they explain a fifth or more, however dark it is.
 */
static bool is_noise(fm_plane plane)
{
    const int width = plane.width / NOISE_GRID, height = plane.height / NOISE_GRID;
    const double cell = width * height, count = NOISE_GRID * NOISE_GRID * cell;
    if (cell < SMALLEST_NOISE_CELL)
        return false;
    double total = 0, squares = 0, squared_means = 0;
    for (int index = 0; index < NOISE_GRID * NOISE_GRID; index++) {
        uint32_t sum = 0, sum_of_squares = 0;
        for (int y = 0; y < height; y++) {
            const uint8_t *row =
                fm_plane_row(plane, index / NOISE_GRID * height + y) + index % NOISE_GRID * width;
            for (int x = 0; x < width; x++) {
                sum += row[x];
                sum_of_squares += (uint32_t)(row[x] * row[x]);
            }
        }
        total += sum;
        squares += sum_of_squares;
        squared_means += (double)sum * sum / cell;
    }
    const double offset = total * total / count;
    return squared_means - offset < LEAST_EXPLAINED_SHARE * (squares - offset);
}

static fm_status_t prepare(const fm_options_t *options, const fm_finder *finder,
                           const fm_image_t *image, bool list_all, fm_face *face,
                           fm_faces_t **faces)
{
    const bool photo = choice(options, FM_KEY_INPUT) == INPUT_PHOTO;
    fm_shape shape;
    if (image->has_box || image->point_count > 0)
        FM_TRY(fill_in_marks(fm_prepare_uses_finder(options) ? finder : NULL, image, &shape));
    else if (photo)
        FM_TRY(find_in_photo(options, finder, image->plane, list_all, &shape, faces));
    else
        FM_TRY(find_in_crop(options, finder, image->plane, &shape));

    if (photo || image->has_box || choice(options, FM_KEY_FACE_ALIGN) == ALIGN_SIMILARITY)
        FM_TRY(draw_aligned(image->plane, &shape, window_of(options), face));
    else
        FM_TRY(draw_whole(image->plane, &shape, face));
    if (is_flat(face->plane) || is_noise(face->plane))
        return FM_FAIL(FM_ERROR_NO_FACE, "no face: the picture is blank");
    return FM_OK;
}

fm_status_t fm_prepare(const fm_options_t *options, const fm_finder *finder,
                       const fm_image_t *image, fm_face *face, fm_faces_t **found)
{
    fm_faces_t *faces = NULL;
    const fm_status_t status = prepare(options, finder, image, found != NULL, face, &faces);
    if (status != FM_OK || !found) {
        free(faces);
        faces = NULL;
    }
    if (found)
        *found = faces;
    return status;
}
