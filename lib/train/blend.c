/*
 * A student is limited by the number of people that it sees, and its teacher can label any face.
 * Both faces of a blend are warped to the blend's landmarks q: the pixel x is taken from
 *
 *     x + sum w_i (p_i - q_i) / sum w_i,      w_i = 1 / (|x - q_i|^2 + r^2)^2
 *
 * of a face with the landmarks p. The second face is then given the first one's brightness.
 */
#include "train/blend.h"

#include "core/parallel.h"
#include "train/feature_cache.h"

#include <math.h>
#include <string.h>

enum { CANDIDATES = 6 }; /* for the second face, of which the nearest in pose is taken */

/* In face widths: r above, and how gradually a splice changes its texture and its shape. */
static const float REACH = 0.055F, TEXTURE_SEAM = 0.05F, SHAPE_SEAM = 0.12F;

static float grey_at(fm_plane plane, fm_point at)
{
    const float x = FM_CLAMP(at.x - 0.5F, 0, (float)plane.width - 1);
    const float y = FM_CLAMP(at.y - 0.5F, 0, (float)plane.height - 1);
    const int column = (int)x, row = (int)y, right = column + 1 < plane.width;
    const uint8_t *upper = plane.pixels + row * plane.stride + column;
    const uint8_t *lower = upper + (row + 1 < plane.height ? plane.stride : 0);
    const float across = x - (float)column, down = y - (float)row;
    return (1 - down) * ((1 - across) * (float)*upper + across * (float)upper[right]) +
           down * ((1 - across) * (float)*lower + across * (float)lower[right]);
}

static float brightness(const fm_face *face)
{
    float sum = 1;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        for (size_t j = 0; j < i; j++)
            sum += grey_at(face->plane, (fm_point){(face->points[i].x + face->points[j].x) / 2,
                                                   (face->points[i].y + face->points[j].y) / 2});
    return sum;
}

static float width_of(const fm_face *face)
{
    fm_shape shape;
    memcpy(shape.points, face->points, sizeof shape.points);
    return fm_pose_box(fm_pose_of_shape(&shape)).width;
}

static float first_share(fm_blend_kind kind, float below_seam, float softness)
{
    return kind == FM_BLEND_MORPH ? 0.5F : 1 / (1 + expf(below_seam / softness));
}

static void find_sources(const fm_face *const faces[2], const fm_face *blend, float reach,
                         fm_point at, fm_point sources[2])
{
    fm_point shifts[2] = {{0}};
    float total = 0;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        const fm_point q = blend->points[i];
        const float spread =
            (at.x - q.x) * (at.x - q.x) + (at.y - q.y) * (at.y - q.y) + reach * reach;
        const float weight = 1 / (spread * spread);
        total += weight;
        for (size_t f = 0; f < 2; f++) {
            shifts[f].x += weight * (faces[f]->points[i].x - q.x);
            shifts[f].y += weight * (faces[f]->points[i].y - q.y);
        }
    }
    for (size_t f = 0; f < 2; f++)
        sources[f] = (fm_point){at.x + shifts[f].x / total, at.y + shifts[f].y / total};
}

void fm_face_blend(const fm_face *first, const fm_face *second, fm_blend_kind kind,
                   fm_random *random, fm_face *blend)
{
    const float width = width_of(first), gain = brightness(first) / brightness(second);
    const float eyes = first->points[FM_NOSE_ROOT].y, mouth = first->points[FM_LIP_BOTTOM].y;
    const float seam = eyes + fm_random_uniform(random) * (mouth - eyes);
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        const fm_point own = first->points[i], other = second->points[i];
        const float share = first_share(kind, own.y - seam, SHAPE_SEAM * width);
        blend->points[i] =
            (fm_point){other.x + share * (own.x - other.x), other.y + share * (own.y - other.y)};
    }
    const fm_plane plane = blend->plane;
    for (int y = 0; y < plane.height; y++) {
        const float share = first_share(kind, (float)y + 0.5F - seam, TEXTURE_SEAM * width);
        for (int x = 0; x < plane.width; x++) {
            fm_point sources[2];
            find_sources((const fm_face *[]){first, second}, blend, REACH * width,
                         (fm_point){(float)x + 0.5F, (float)y + 0.5F}, sources);
            const float grey = share * grey_at(first->plane, sources[0]) +
                               (1 - share) * gain * grey_at(second->plane, sources[1]);
            plane.pixels[y * plane.stride + x] = (uint8_t)fminf(grey + 0.5F, UINT8_MAX);
        }
    }
}

typedef struct {
    const fm_pipeline *teacher;
    const fm_dataset *data;
    uint64_t seed;
    fm_face *blends;
    fm_matrix taught;
} blending;

static const fm_face *draw_partner(const fm_dataset *data, const fm_face *face, fm_random *random)
{
    const fm_face *nearest = face;
    float least = INFINITY;
    for (size_t draw = 0; draw < CANDIDATES; draw++) {
        const fm_face *other = fm_feature_cache_face(data, fm_random_below(random, data->samples));
        float squares = 0;
        for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
            const float x = other->points[i].x - face->points[i].x;
            const float y = other->points[i].y - face->points[i].y;
            squares += x * x + y * y;
        }
        if (other != face && squares < least) {
            least = squares;
            nearest = other;
        }
    }
    return nearest;
}

static fm_status_t make_blend(void *context, size_t index, size_t worker)
{
    (void)worker;
    const blending *job = context;
    fm_random random = {fm_random_bits(&(fm_random){job->seed + index})};
    const size_t sample = index % job->data->samples;
    const fm_face *first = fm_feature_cache_face(job->data, sample);
    fm_face *blend = &job->blends[index];
    const fm_blend_kind kind = fm_random_below(&random, 2) ? FM_BLEND_MORPH : FM_BLEND_SPLICE;
    fm_face_blend(first, draw_partner(job->data, first, &random), kind, &random, blend);

    fm_image_t image = {.plane = blend->plane,
                        .full_size = fm_plane_size(blend->plane),
                        .marks.point_count = FM_LANDMARK_COUNT};
    memcpy(image.marks.points, blend->points, sizeof blend->points);
    const fm_status_t status = fm_pipeline_embed(job->teacher, &image, fm_row(job->taught, index));
    if (status != FM_ERROR_NO_FACE && status != FM_ERROR_ARGUMENT)
        return status;

    /* The teacher refuses a blend that shows it no face. The first face then stands in. */
    *blend = *first;
    memcpy(fm_row(job->taught, index), job->data->taught.rows[sample],
           job->taught.columns * sizeof(float));
    return FM_OK;
}

fm_status_t fm_add_blends(const fm_pipeline *teacher, size_t count, size_t threads,
                          fm_random *random, fm_progress progress, fm_arena *arena,
                          fm_dataset *data)
{
    const size_t own = data->samples;
    const fm_plane size = fm_feature_cache_face(data, 0)->plane;
    blending job = {teacher, data, fm_random_bits(random), FM_NEW(arena, fm_face, count),
                    fm_matrix_new(arena, count, data->taught.columns)};
    const void **taught = FM_NEW(arena, const void *, own + count);
    int32_t *people = FM_NEW(arena, int32_t, own + count);
    for (size_t i = 0; i < count && !arena->failed; i++)
        job.blends[i] = fm_face_on(fm_rgb_new(arena, size.width, size.height, 1));
    if (arena->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_parallel_for(count, threads, make_blend, &job, progress));
    for (size_t i = 0; i < own + count; i++) {
        taught[i] = i < own ? data->taught.rows[i] : fm_row(job.taught, i - own);
        people[i] = i < own ? data->people[i] : FM_NOBODY;
    }
    data->taught = (fm_table){taught, own + count, data->taught.columns};
    data->people = people;
    return fm_feature_cache_add_faces(job.blends, count, arena, data);
}
