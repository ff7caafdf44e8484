#include "train/feature_cache.h"

#include "core/parallel.h"
#include "train/variation.h"

#include <string.h>

/*
 * A face's pixels are cached in place of its features if the features are at least this many times
 * as large.
 */
enum { LEAST_SAVING = 4 };

/* A row of a deferred table has its values, or else what they come from. */
typedef struct {
    const void *values;
    const fm_face *face;
    bool mirrored;
    uint64_t variation; /* the seed of a varied copy; 0 for the face itself */
} deferred_row;

typedef struct {
    deferred_row rows[2];
    fm_face face;
    _Alignas(float) uint8_t bytes[]; /* each view's values, or the face's pixels */
} deferred_sample;

static void pack(const fm_feature_cache *cache, const float *values, void *row)
{
    fm_table_pack(values, cache->extractor->length, cache->extractor->embedding, row);
}

static fm_status_t describe_within(const fm_feature_cache *cache, deferred_row row,
                                   fm_arena *scratch, void *packed)
{
    const fm_plane plane = row.face->plane;
    fm_face unmirrored = *row.face;
    if (row.variation)
        FM_TRY(fm_face_vary(row.face, row.variation, scratch, &unmirrored));
    fm_face face = unmirrored;
    float *values = FM_NEW(scratch, float, cache->extractor->length);
    if (row.mirrored)
        face = fm_face_on(fm_rgb_new(scratch, plane.width, plane.height, 1));
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    if (row.mirrored)
        fm_face_mirror(&unmirrored, &face);
    FM_TRY(fm_extractor_describe_drawn(cache->extractor, &face, values));
    pack(cache, values, packed);
    return FM_OK;
}

static fm_status_t describe(const fm_feature_cache *cache, deferred_row row, void *packed)
{
    fm_arena scratch = {0};
    const fm_status_t status = describe_within(cache, row, &scratch, packed);
    fm_arena_free(&scratch);
    return status;
}

typedef struct {
    const fm_feature_cache *cache;
    const void **rows;
    void **buffers; /* for each row without values */
} making;

static fm_status_t make_row(void *context, size_t index, size_t worker)
{
    (void)worker;
    const making *job = context;
    const deferred_row *row = job->rows[index];
    job->rows[index] = row->values ? row->values : job->buffers[index];
    return row->values ? FM_OK : describe(job->cache, *row, job->buffers[index]);
}

static fm_status_t make_rows(const fm_row_source *source, const void **rows, size_t count,
                             fm_progress progress, fm_arena *arena)
{
    making job = {(const fm_feature_cache *)source, rows, FM_NEW(arena, void *, count)};
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += !((const deferred_row *)rows[i])->values;
    char *buffer = FM_NEW_MATRIX(arena, char, missing, job.cache->row_size);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        job.buffers[i] = buffer;
        buffer += ((const deferred_row *)rows[i])->values ? 0 : job.cache->row_size;
    }
    return fm_parallel_for(count, missing ? job.cache->threads : 1, make_row, &job, progress);
}

fm_feature_cache fm_feature_cache_new(const fm_extractor_t *extractor, const fm_options_t *options)
{
    fm_feature_cache cache = {{make_rows},
                              extractor,
                              fm_option_flag(options, FM_KEY_MIRROR, FM_WHOLE_MODEL) ? 2 : 1,
                              fm_table_packed_size(extractor->length, extractor->embedding),
                              fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL)};
    const fm_crop *crop = fm_extractor_only_crop(extractor);
    const size_t size = cache.views * cache.row_size;
    const bool keeps_faces = fm_option_flag(options, FM_KEY_DISTILL, FM_WHOLE_MODEL);
    cache.defers = crop && (keeps_faces || size >= LEAST_SAVING * fm_size_area(crop->size));
    if (!keeps_faces)
        cache.ready_samples =
            fm_option_count(options, FM_KEY_TRAINER_FEATURE_BYTES, FM_WHOLE_MODEL) / size;
    return cache;
}

static fm_status_t keep_features(const fm_feature_cache *cache, const fm_image_t *image,
                                 const fm_faces_t *faces, fm_arena *scratch,
                                 fm_cached_sample *cached)
{
    const fm_matrix values = fm_matrix_new(scratch, cache->views, cache->extractor->length);
    char *rows = cached->block = fm_alloc(cache->views, cache->row_size);
    if (!values.values || !rows)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_extractor_describe(cache->extractor, image, faces, 0,
                                 (fm_feature_request){cache->views}, values.values));
    for (size_t view = 0; view < cache->views; view++) {
        pack(cache, fm_row(values, view), rows + view * cache->row_size);
        cached->rows[view] = rows + view * cache->row_size;
    }
    cached->hash = fm_crc32(rows, cache->row_size);
    return FM_OK;
}

static fm_status_t defer(const fm_feature_cache *cache, const fm_face *face, bool ready,
                         fm_cached_sample *cached)
{
    fm_plane plane = face->plane;
    const size_t area = fm_size_area(fm_plane_size(plane));
    deferred_sample *sample = cached->block =
        fm_alloc(1, sizeof *sample + (ready ? cache->views * cache->row_size : area));
    if (!sample)
        return FM_ERROR_MEMORY;
    cached->hash = fm_crc32(plane.pixels, area);
    if (!ready) {
        plane.pixels = memcpy(sample->bytes, plane.pixels, area);
        sample->face = fm_face_on(fm_rgb_of_grey(plane));
        memcpy(sample->face.points, face->points, sizeof face->points);
    }
    for (size_t view = 0; view < cache->views; view++) {
        uint8_t *values = ready ? sample->bytes + view * cache->row_size : NULL;
        sample->rows[view] = (deferred_row){values, &sample->face, view == 1};
        cached->rows[view] = &sample->rows[view];
        if (ready)
            FM_TRY(describe(cache, (deferred_row){NULL, face, view == 1}, values));
    }
    return FM_OK;
}

fm_status_t fm_feature_cache_add(const fm_feature_cache *cache, const fm_image_t *image,
                                 const fm_faces_t *faces, size_t sample, fm_cached_sample *cached)
{
    fm_arena scratch = {0};
    fm_face face;
    fm_status_t status = cache->defers
                             ? fm_extractor_draw(cache->extractor, image, faces, 0, &scratch, &face)
                             : keep_features(cache, image, faces, &scratch, cached);
    if (status == FM_OK && cache->defers)
        status = defer(cache, &face, sample < cache->ready_samples, cached);
    fm_arena_free(&scratch);
    return status;
}

fm_table fm_feature_cache_table(const fm_feature_cache *cache, const void *const *rows,
                                size_t row_count)
{
    return (fm_table){rows,
                      row_count,
                      cache->extractor->length,
                      true,
                      .exact = cache->extractor->embedding,
                      .source = cache->defers ? &cache->source : NULL};
}

const fm_face *fm_feature_cache_face(const fm_dataset *data, size_t sample)
{
    return ((const deferred_row *)data->table.rows[sample * data->views])->face;
}

fm_status_t fm_feature_cache_add_faces(const fm_face *faces, size_t count, fm_arena *arena,
                                       fm_dataset *data)
{
    const size_t own = data->table.row_count, views = data->views;
    const void **rows = FM_NEW_MATRIX(arena, const void *, data->samples + count, views);
    deferred_row *made = FM_NEW_MATRIX(arena, deferred_row, count, views);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    memcpy(rows, data->table.rows, own * sizeof *rows);
    for (size_t row = 0; row < count * views; row++) {
        made[row] = (deferred_row){NULL, &faces[row / views], row % views == 1};
        rows[own + row] = &made[row];
    }
    data->samples += count;
    data->table.rows = rows;
    data->table.row_count = data->samples * views;
    return FM_OK;
}

fm_status_t fm_feature_cache_add_copies(size_t copies, fm_random *random, fm_arena *arena,
                                        fm_dataset *data)
{
    const size_t own = data->views, views = own + copies;
    const void **rows = FM_NEW_MATRIX(arena, const void *, data->samples, views);
    deferred_row *made = FM_NEW_MATRIX(arena, deferred_row, data->samples, copies);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < data->samples * views; row++) {
        const size_t view = row % views;
        rows[row] = data->table.rows[row / views * own + view % own];
        if (view >= own) {
            *made = *(const deferred_row *)rows[row];
            made->variation = fm_random_bits(random) | 1;
            rows[row] = made++;
        }
    }
    data->table.rows = rows;
    data->table.row_count = data->samples * views;
    data->views = views;
    return FM_OK;
}
