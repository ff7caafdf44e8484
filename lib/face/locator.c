/*
 * A face's landmarks, in the picture's coordinates:
 *
 *     marked with all 28           those
 *     marked with a box or fewer   the mean face, posed to fit; refined if the model has a finder
 *     a photo                      those of the faces that the finder sees
 *     a crop                       the mean face, as if the picture showed `face.window`; with
 *                                  `face.landmarks=locate`, the face found there, or else refined
 *
 * With `face.landmarks=relocate`, a crop's marks give way to the face that the finder sees there.
 * A face is aligned by its landmarks in a photo, under a box, and with `face.align=similarity`.
 */
#include "face/locator.h"

#include "face/crop.h"
#include "face/handedness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_PHOTO = 200, /* A picture whose side is shorter than this is never suspected of being a
                             whole photo. */
    LARGE_PHOTO =
        480 /* A picture this large is suspected of it, unless a face is seen to fill it. */
};

/* The least pose: a face's box of one pixel. */
#define SMALLEST_SCALE (1 / FM_REFERENCE_BOX_SIDE)

/* In a crop, faces are sought from this part of the picture, and expected at this part of the size
 * that `face.window` implies. */
#define SOUGHT_PART_OF_CROP 0.2F
#define EXPECTED_PART_OF_FACE 0.5F

/* A picture without such a face is searched for a smaller one, which shows it to be a photo. */
#define SOUGHT_PART_OF_PHOTO 0.04F
#define SMALLEST_SOUGHT 40.0F

/* A crop is known to show a face, so a doubtful one is a better start than the mean positions. */
#define CROP_THRESHOLD (-4.0F)

/* Two boxes are of one face if they share this part of their union. */
#define LEAST_SHARED_PART 0.3F

/* A second face of at least this share of the first one's width makes the choice a close call. */
#define CLOSE_CALL 0.8F

#define NO_FACE_ON_FIRST_PAGE                                                                      \
    "no face was found on the file's first page or frame, and only that is read; save the right "  \
    "one as a file of its own"

/* The build's own finder is no part of a model, so nothing of it is recorded. */
static fm_status_t borrow_finder(fm_blob builtin, fm_arena *arena, fm_finder *finder)
{
    if (builtin.size == 0)
        return FM_OK;
    finder->type = &fm_cascade_finder_type;
    return finder->type->configure(NULL, builtin, arena, &finder->state);
}

static fm_status_t configure_finder(fm_parameters *source, fm_finder_weights fresh, fm_arena *arena,
                                    fm_locator *locator)
{
    fm_finder *finder = &locator->finder;
    const fm_blob weights = fm_parameter_bytes(source, "finder.weights", fresh.weights);
    locator->weights = (fm_record_part){source->record.size - weights.size, source->record.size};
    if (weights.size == 0)
        return FM_OK;
    const fm_blob name =
        fm_parameter_bytes(source, "finder", (fm_blob){fresh.kind, strlen(fresh.kind)});
    const fm_kind *kind = NULL;
    FM_TRY(fm_parameter_kind(source, fm_finder_kinds, "face finder", name.bytes, name.size, &kind));
    finder->type = (const fm_finder_type *)kind;
    return finder->type->configure(source, weights, arena, &finder->state);
}

fm_status_t fm_locator_configure(fm_parameters *source, fm_finder_weights fresh, fm_blob builtin,
                                 fm_arena *arena, fm_locator *locator)
{
    *locator = (fm_locator){fm_parameter_choice(source, FM_KEY_INPUT), .owns_finder = true,
                            .aligns = true};
    if (locator->input == FM_INPUT_VECTOR)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "input=vector takes no pictures; set input=crop or photo");
    if (locator->input == FM_INPUT_CROP) {
        FM_TRY(fm_window_read(source, &locator->window));
        locator->aligns = fm_parameter_choice(source, FM_KEY_FACE_ALIGN) == FM_ALIGN_SIMILARITY;
        const fm_landmarks_choice landmarks = fm_parameter_choice(source, FM_KEY_FACE_LANDMARKS);
        locator->owns_finder = landmarks != FM_LANDMARKS_MEAN;
        locator->relocates = landmarks == FM_LANDMARKS_RELOCATE;
    }
    if (locator->owns_finder)
        return configure_finder(source, fresh, arena, locator);
    return borrow_finder(builtin, arena, &locator->finder);
}

fm_detect_settings fm_detect_settings_under(const fm_options_t *options,
                                            fm_detect_settings settings)
{
    if (!fm_option_is_empty(options, FM_KEY_DETECT_MIN_SIZE))
        settings.min_size =
            (float)fm_option_number(options, FM_KEY_DETECT_MIN_SIZE, FM_WHOLE_MODEL);
    if (!fm_option_is_empty(options, FM_KEY_DETECT_THRESHOLD))
        settings.threshold =
            (float)fm_option_number(options, FM_KEY_DETECT_THRESHOLD, FM_WHOLE_MODEL);
    if (!fm_option_is_empty(options, FM_KEY_DETECT_ANGLES))
        settings.angles = fm_option_choice(options, FM_KEY_DETECT_ANGLES, FM_WHOLE_MODEL);
    return settings;
}

/* Frees what a search has collected. */
static fm_status_t list_faces(fm_status_t status, const fm_image_t *image, fm_detections *found,
                              fm_faces_t **faces)
{
    if (status == FM_OK)
        status = fm_faces_new(image, found->items, found->count, faces);
    free(found->items);
    return status;
}

static fm_status_t search_photo(fm_finder finder, const fm_image_t *image,
                                fm_detect_settings settings, fm_wanted_faces wanted,
                                fm_faces_t **faces)
{
    fm_detections found = {0};
    FM_TRY(
        list_faces(fm_search_photo(finder, image, settings, wanted, &found), image, &found, faces));
    if (found.count == 0 && image->has_more_pages && wanted != FM_WANT_LARGEST)
        fm_warn("%s: " NO_FACE_ON_FIRST_PAGE, image->path ? image->path : "a picture");
    return FM_OK;
}

fm_status_t fm_locator_detect(const fm_locator *locator, const fm_image_t *image,
                              fm_detect_settings settings, fm_faces_t **faces)
{
    if (!locator->finder.type)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "neither the model nor this build has a face finder; "
                                             "build with -Dbuiltin_model=true");
    return search_photo(locator->finder, image, settings, FM_WANT_ALL, faces);
}

fm_status_t fm_locator_refine(const fm_locator *locator, const fm_image_t *image, fm_shape *shape)
{
    const fm_finder finder = locator->finder;
    fm_detection face = {fm_pose_box(fm_pose_of_shape(shape)), 0, *shape};
    if (locator->owns_finder && finder.type)
        FM_TRY(finder.type->refine(finder.state, image, &face));
    *shape = face.shape;
    return FM_OK;
}

static fm_status_t fill_in_marks(const fm_locator *locator, const fm_image_t *image,
                                 fm_shape *shape)
{
    fm_marks settled = image->marks;
    const fm_marks *marks = &settled;
    FM_TRY(fm_settle_handedness(locator->finder, image, locator->aligns, &settled));
    const bool complete = marks->point_count >=
                          (locator->key_points_suffice ? FM_KEY_POINT_COUNT : FM_LANDMARK_COUNT);
    if (marks->point_count == FM_LANDMARK_COUNT)
        memcpy(shape->points, marks->points, sizeof shape->points);
    else if (complete)
        *shape = fm_shape_through(marks->points);
    else
        *shape = fm_shape_in_pose(marks->has_box
                                      ? fm_pose_of_box(marks->box)
                                      : fm_pose_of_key_points(marks->points, marks->point_count));
    const fm_similarity pose = fm_pose_of_shape(shape);
    const fm_box picture = {0, 0, (float)image->plane.width, (float)image->plane.height};
    if (!(fm_similarity_scale(pose) >= SMALLEST_SCALE &&
          fm_box_overlap(fm_pose_box(pose), picture) > 0))
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "the face's box or points coincide or lie outside the picture of %d x %d; "
                       "give them in pixels",
                       image->plane.width, image->plane.height);
    return complete ? FM_OK : fm_locator_refine(locator, image, shape);
}

/*
 * A metric wants landmarks that fall alike on every picture, whoever marked it. So the marks only
 * say which face is meant; where the finder sees none, they stay.
 */
static fm_status_t relocate(fm_finder finder, const fm_image_t *image, fm_shape *shape)
{
    const fm_box marked = fm_pose_box(fm_pose_of_shape(shape));
    fm_detections found = {0};
    const fm_status_t status = finder.type->search(
        finder.state, image, (fm_face_search){EXPECTED_PART_OF_FACE * marked.width}, &found);
    float greatest = LEAST_SHARED_PART;
    for (size_t i = 0; status == FM_OK && i < found.count; i++) {
        const fm_box box = found.items[i].box;
        const float shared = fm_box_overlap(box, marked);
        const float part = shared / (fm_box_area(box) + fm_box_area(marked) - shared);
        if (part > greatest) {
            greatest = part;
            *shape = found.items[i].shape;
        }
    }
    free(found.items);
    return status;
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

fm_status_t fm_require_face(const fm_faces_t *faces)
{
    if (faces->count == 0 && faces->has_more_pages)
        return FM_FAIL(FM_ERROR_NO_FACE, NO_FACE_ON_FIRST_PAGE);
    if (faces->count == 0)
        return FM_FAIL(
            FM_ERROR_NO_FACE,
            "no face was found; it must be roughly frontal, and no smaller than detect.min_size");
    return FM_OK;
}

static bool is_close_call(fm_finder finder, fm_plane picture, const fm_faces_t *faces)
{
    return faces->count > 1 && fm_prominence(finder, picture, &faces->faces[1]) >=
                                   CLOSE_CALL * fm_prominence(finder, picture, faces->faces);
}

void fm_warn_of_close_call(const fm_locator *locator, const fm_image_t *image,
                           const fm_faces_t *faces)
{
    if (is_close_call(locator->finder, image->plane, faces))
        fm_warn("%s shows several faces of about one size, and the largest was taken; crop it to "
                "the one that is meant",
                image->path ? image->path : "a picture");
}

static fm_status_t find_in_photo(const fm_locator *locator, const fm_image_t *image,
                                 fm_face_query query, fm_faces_t **faces)
{
    if (!locator->finder.type)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "this build has no face finder; mark the face with a "
                                             "box or landmarks, or use input=crop");
    if (query.choice == FM_FACE_ALL)
        return search_photo(locator->finder, image, query.detect, FM_WANT_ALL, faces);
    const bool chooses = query.choice == FM_FACE_UNAMBIGUOUS || query.central;
    FM_TRY(search_photo(locator->finder, image, query.detect,
                        chooses ? FM_WANT_TO_CHOOSE : FM_WANT_LARGEST, faces));
    fm_faces_t *found = *faces;
    FM_TRY(fm_require_face(found));
    if (query.choice == FM_FACE_UNAMBIGUOUS && is_close_call(locator->finder, image->plane, found))
        return FM_FAIL(FM_ERROR_AMBIGUOUS,
                       "the picture shows several faces of about one size (%.0f and %.0f pixels "
                       "wide); crop it to the one to enrol",
                       found->faces[0].box.width, found->faces[1].box.width);
    if (query.central)
        found->faces[0] = *central_face(found, image->plane);
    else
        fm_warn_of_close_call(locator, image, found);
    found->count = 1;
    return FM_OK;
}

bool fm_is_whole_photo(const fm_locator *crops, fm_plane picture, float face_width)
{
    fm_shape expected;
    fm_mean_landmarks(crops->window, picture.width, picture.height, expected.points);
    return face_width < EXPECTED_PART_OF_FACE * fm_pose_box(fm_pose_of_shape(&expected)).width;
}

/*
 * The features of a whole photo describe the room, and match whoever stands in it. A large picture
 * in which no face is seen at all may still be a crop in harsh light.
 */
static fm_status_t check_not_whole(const fm_locator *locator, const fm_image_t *image,
                                   const fm_detection *face)
{
    const fm_plane picture = image->plane;
    if (face && face->score >= 0 && locator->owns_finder && locator->aligns)
        return FM_OK;
    fm_detections seen = {0};
    fm_status_t status = FM_OK;
    const fm_finder finder = locator->finder;
    if (finder.type && (!face || face->score < 0)) {
        const float side = (float)FM_MIN(picture.width, picture.height);
        const fm_face_search search = {fmaxf(SOUGHT_PART_OF_PHOTO * side, SMALLEST_SOUGHT), 0,
                                       true};
        status = finder.type->search(finder.state, image, search, &seen);
        face = seen.count > 0 ? seen.items : NULL;
    }
    if (face && fm_is_whole_photo(locator, picture, face->box.width))
        status = FM_FAIL(FM_ERROR_ARGUMENT,
                         "the picture is a whole photo, but the model takes cropped faces; crop "
                         "it, mark its face, or train a model on whole photos");
    else if (!face && FM_MIN(picture.width, picture.height) >= LARGE_PHOTO)
        fm_warn("a picture looks like a whole photo, but the model expects a cropped face; crop "
                "it, or train with input=photo");
    free(seen.items);
    return status;
}

static fm_status_t find_in_crop(const fm_locator *locator, const fm_image_t *image, fm_shape *shape)
{
    const fm_plane picture = image->plane;
    fm_mean_landmarks(locator->window, picture.width, picture.height, shape->points);
    const int side = FM_MIN(picture.width, picture.height);
    const bool suspect = side >= SMALLEST_PHOTO && !locator->takes_whole_photos;
    const fm_face_search search = {SOUGHT_PART_OF_CROP * (float)side, CROP_THRESHOLD, true};
    fm_faces_t *faces = NULL;
    const fm_finder finder = locator->finder;
    fm_detections found = {0};
    if (finder.type && (locator->owns_finder || suspect))
        FM_TRY(list_faces(finder.type->search(finder.state, image, search, &found), image, &found,
                          &faces));

    const fm_detection *face = faces && faces->count > 0 ? central_face(faces, picture) : NULL;
    fm_status_t status = suspect ? check_not_whole(locator, image, face) : FM_OK;
    if (locator->owns_finder && face)
        *shape = face->shape;
    else if (status == FM_OK)
        status = fm_locator_refine(locator, image, shape);
    free(faces);
    return status;
}

fm_status_t fm_locator_find(const fm_locator *locator, const fm_image_t *image, fm_face_query query,
                            fm_faces_t **faces)
{
    *faces = NULL;
    const bool marked = image->marks.has_box || image->marks.point_count > 0;
    if (!marked && locator->input == FM_INPUT_PHOTO)
        return find_in_photo(locator, image, query, faces);
    fm_detection face = {.score = NAN};
    FM_TRY(marked ? fill_in_marks(locator, image, &face.shape)
                  : find_in_crop(locator, image, &face.shape));
    if (marked && locator->relocates && locator->finder.type)
        FM_TRY(relocate(locator->finder, image, &face.shape));
    face.box = fm_pose_box(fm_pose_of_shape(&face.shape));
    const bool fills_frame = !locator->aligns && !image->marks.has_box;
    const float side =
        fills_frame ? (float)FM_MIN(image->plane.width, image->plane.height) : face.box.width;
    if (side < FM_SMALLEST_FACE)
        return FM_FAIL(FM_ERROR_NO_FACE, "no face: at %.1f pixels across it is too small", side);
    FM_TRY(fm_faces_new(image, &face, 1, faces));
    (*faces)->fills_frame = fills_frame;
    return FM_OK;
}
