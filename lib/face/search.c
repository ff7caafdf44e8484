/*
 * Sizes. A large photo is searched for faces from a part of its side, which bounds the time. Only
 * where that finds none, or all are wanted, does a second search go down to USUAL_SMALLEST. A
 * finder that goes from coarse to fine needs only the second.
 *
 * Angles. A finder sees faces that are roughly upright, and may take another for a doubtful upright
 * one. So where no face is sure, a grey copy of the picture is turned step by step. Each of those
 * searches is a new chance of a false face, so they ask for a higher score. A face that they find
 * again at the same angle keeps its first points. Where all faces are wanted, a sure one does not
 * rule out a leaning one beside it. The picture is then turned too, but only for its larger faces.
 */
#include "face/search.h"

#include <math.h>
#include <stdlib.h>

/* In a tiny picture the face may fill it. */
#define USUAL_SMALLEST 40.0F
#define SMALLEST_PART_OF_PICTURE (1 / 40.0F)
#define LARGER_PART_OF_PICTURE (1 / 20.0F)
#define FILLING_PART_OF_PICTURE 0.7F

#define TURNED_SHARE 0.4F    /* of the finder's clear score, for a turned face to count */
#define SAME_ANGLE 0.4F      /* in radians */
#define LARGEST_COPY 2048.0F /* the side of a turned copy */
#define LEAST_SURENESS 0.25F

typedef struct {
    fm_finder finder;
    const fm_image_t *image;
    fm_detect_settings settings;
    fm_detections *found;
    size_t upright_count;
    bool keeps_sure; /* A turned copy is not asked about a face that is sure already. */
} photo_search;

float fm_prominence(fm_finder finder, fm_plane picture, const fm_detection *face)
{
    const fm_box box = face->box;
    if (box.x >= 0 && box.y >= 0 && box.x + box.width <= (float)picture.width &&
        box.y + box.height <= (float)picture.height)
        return box.width;
    const float visible =
        fm_box_overlap(box, (fm_box){0, 0, (float)picture.width, (float)picture.height}) /
        fm_box_area(box);
    const float sureness = face->score / finder.type->sure_score;
    return box.width * visible * sqrtf(FM_CLAMP(sureness, LEAST_SURENESS, 1));
}

/* By insertion, since the list is nearly in order. */
static void sort_by_prominence(const photo_search *job)
{
    fm_detection *faces = job->found->items;
    for (size_t i = 1; i < job->found->count; i++) {
        const fm_detection next = faces[i];
        const float own = fm_prominence(job->finder, job->image->plane, &next);
        size_t place = i;
        for (; place > 0 && fm_prominence(job->finder, job->image->plane, &faces[place - 1]) < own;
             place--)
            faces[place] = faces[place - 1];
        faces[place] = next;
    }
}

static fm_status_t run_finder(const photo_search *job, const fm_image_t *image,
                              fm_face_search search, fm_detections *found)
{
    return job->finder.type->search(job->finder.state, image, search, found);
}

static fm_status_t add_small_faces(const photo_search *job, float beyond)
{
    fm_detections small = {0};
    const size_t settled = job->found->count;
    fm_status_t status = run_finder(
        job, job->image, (fm_face_search){USUAL_SMALLEST, job->settings.threshold, false, beyond},
        &small);
    for (size_t i = 0; status == FM_OK && i < small.count; i++)
        status = fm_detections_add(job->found, small.items[i]);
    free(small.items);
    fm_drop_duplicates(job->found, settled);
    return status;
}

static float mean_side(fm_plane picture)
{
    return sqrtf((float)picture.width * (float)picture.height);
}

static float first_smallest(const photo_search *job)
{
    const float side = mean_side(job->image->plane);
    if (job->settings.min_size > 0)
        return job->settings.min_size;
    return fminf(fmaxf(USUAL_SMALLEST, SMALLEST_PART_OF_PICTURE * side),
                 FILLING_PART_OF_PICTURE * side);
}

static fm_status_t search_upright(const photo_search *job, bool largest_only)
{
    fm_detections *found = job->found;
    fm_face_search search = {first_smallest(job), job->settings.threshold, largest_only,
                             .tries_harder = job->settings.angles != FM_ANGLES_UPRIGHT};
    if (job->finder.type->is_coarse_first && job->settings.min_size == 0)
        search.smallest = fminf(search.smallest, USUAL_SMALLEST);
    FM_TRY(run_finder(job, job->image, search, found));
    const fm_detection *first = found->items;
    if (largest_only && found->count > 0 &&
        fm_prominence(job->finder, job->image->plane, first) < first->box.width) {
        search.largest_only = false;
        found->count = 0;
        FM_TRY(run_finder(job, job->image, search, found));
    }
    if (job->settings.min_size == 0 && search.smallest > USUAL_SMALLEST &&
        (!search.largest_only || found->count == 0))
        return add_small_faces(job, search.smallest);
    return FM_OK;
}

static bool is_known_upright(const photo_search *job, const fm_detection *face)
{
    const fm_detection *known = job->found->items;
    for (size_t i = 0; i < job->upright_count; i++)
        if (fm_is_duplicate(&known[i], 1, face->box) &&
            fm_shape_turn(&known[i].shape, &face->shape) < SAME_ANGLE)
            return true;
    return false;
}

static bool is_sure_already(const photo_search *job, fm_box box)
{
    const fm_detection *known = job->found->items;
    for (size_t i = 0; i < job->upright_count; i++)
        if (known[i].score >= job->finder.type->sure_score && fm_is_duplicate(&known[i], 1, box))
            return true;
    return false;
}

/* Brings a face of a turned copy back into the picture, where its points are placed again. */
static fm_status_t bring_back(const photo_search *job, fm_detection face, fm_similarity to_picture)
{
    const fm_point centre = fm_similarity_apply(
        to_picture, (fm_point){face.box.x + face.box.width / 2, face.box.y + face.box.height / 2});
    const float side = face.box.width * fm_similarity_scale(to_picture);
    face.box = (fm_box){centre.x - side / 2, centre.y - side / 2, side, side};
    face.shape = fm_shape_transform(&face.shape, to_picture);
    const fm_plane picture = job->image->plane;
    if (centre.x < 0 || centre.y < 0 || centre.x > (float)picture.width ||
        centre.y > (float)picture.height || (job->keeps_sure && is_sure_already(job, face.box)))
        return FM_OK;
    FM_TRY(job->finder.type->refine(job->finder.state, job->image, &face));
    const float least = job->settings.threshold + TURNED_SHARE * job->finder.type->clear_score;
    return face.score >= least && !is_known_upright(job, &face)
               ? fm_detections_add(job->found, face)
               : FM_OK;
}

/* A picture to turn. */
typedef struct {
    fm_plane plane;
    float zoom;     /* the photo's pixels for one of its own */
    float smallest; /* in its own pixels */
} original;

/* Adds the faces that lie at about this angle. */
static fm_status_t search_turned(const photo_search *job, original picture, float angle)
{
    const float smallest = picture.smallest;
    const fm_point half = {(float)picture.plane.width / 2, (float)picture.plane.height / 2};
    const float along = fabsf(cosf(angle)), across = fabsf(sinf(angle));
    const float width = 2 * (along * half.x + across * half.y),
                height = 2 * (across * half.x + along * half.y);
    const float scale =
        fminf(fminf(USUAL_SMALLEST / smallest, LARGEST_COPY / fmaxf(width, height)), 1);
    fm_arena scratch = {0};
    const fm_image_t copy = {
        .plane = fm_plane_new(&scratch, (int)ceilf(scale * width), (int)ceilf(scale * height))};
    const fm_point middle = {scale * width / 2, scale * height / 2};
    const fm_similarity to_picture = fm_similarity_between(middle, half, 1 / scale, angle);
    const fm_similarity to_photo =
        fm_similarity_between(middle, (fm_point){picture.zoom * half.x, picture.zoom * half.y},
                              picture.zoom / scale, angle);
    fm_detections seen = {0};
    fm_status_t status =
        scratch.failed ? FM_ERROR_MEMORY
                       : fm_warp(picture.plane, fm_similarity_as_affine(to_picture), copy.plane);
    if (status == FM_OK)
        status = run_finder(
            job, &copy, (fm_face_search){fminf(smallest, USUAL_SMALLEST), job->settings.threshold},
            &seen);
    for (size_t i = 0; status == FM_OK && i < seen.count; i++)
        status = bring_back(job, seen.items[i], to_photo);
    free(seen.items);
    fm_arena_free(&scratch);
    return status;
}

static bool has_sure_face(const photo_search *job)
{
    for (size_t i = 0; i < job->found->count; i++)
        if (job->found->items[i].score >= job->finder.type->sure_score)
            return true;
    return false;
}

static fm_status_t search_all_turns(photo_search *job, original picture)
{
    const int turns = job->finder.type->turns;
    job->upright_count = job->found->count;
    for (int turn = 1; turn < turns; turn++)
        FM_TRY(search_turned(job, picture, 2 * (float)M_PI * (float)turn / (float)turns));
    fm_drop_duplicates(job->found, 0);
    return FM_OK;
}

/* The photo is shrunk once, and not for each turn. */
static fm_status_t search_larger_turned(photo_search *job)
{
    const fm_plane photo = job->image->plane;
    const float smallest = fmaxf(first_smallest(job), LARGER_PART_OF_PICTURE * mean_side(photo));
    const float zoom = smallest / USUAL_SMALLEST;
    job->keeps_sure = true;
    if (zoom <= 1)
        return search_all_turns(job, (original){photo, 1, smallest});
    fm_arena scratch = {0};
    const fm_plane small = fm_plane_new(&scratch, (int)ceilf((float)photo.width / zoom),
                                        (int)ceilf((float)photo.height / zoom));
    fm_status_t status = scratch.failed
                             ? FM_ERROR_MEMORY
                             : fm_warp(photo, (fm_affine){.xx = zoom, .yy = zoom}, small);
    if (status == FM_OK)
        status = search_all_turns(job, (original){small, zoom, USUAL_SMALLEST});
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_search_photo(fm_finder finder, const fm_image_t *image, fm_detect_settings settings,
                            fm_wanted_faces wanted, fm_detections *found)
{
    photo_search job = {finder, image, settings, found};
    FM_TRY(search_upright(&job, wanted == FM_WANT_LARGEST && settings.angles != FM_ANGLES_ALL));
    if (settings.angles == FM_ANGLES_ALL ||
        (settings.angles == FM_ANGLES_AUTO && !has_sure_face(&job)))
        FM_TRY(search_all_turns(&job, (original){image->plane, 1, first_smallest(&job)}));
    else if (settings.angles == FM_ANGLES_AUTO && wanted == FM_WANT_ALL)
        FM_TRY(search_larger_turned(&job));
    sort_by_prominence(&job);
    return FM_OK;
}
