#include "train/kept.h"

#include "core/parallel.h"

#include <string.h>

/* Describing a face again is worth its time where the features take this many times its bytes. */
enum { LEAST_SAVING = 4 };

/* A row of a deferred table has its values, or else what they come from. */
typedef struct {
    const void *values;
    const fm_face *face;
    bool mirrored;
} deferred_row;

typedef struct {
    deferred_row rows[2];
    fm_face face;
    _Alignas(float) uint8_t bytes[]; /* each view's values, or the face's pixels */
} deferred_sample;

static void pack(const fm_keeper *keeper, const float *values, void *row)
{
    fm_table_pack(values, keeper->extractor->length, keeper->extractor->embedding, row);
}

static fm_status_t describe_within(const fm_keeper *keeper, deferred_row row, fm_arena *scratch,
                                   void *packed)
{
    const fm_plane plane = row.face->plane;
    fm_face face = *row.face;
    float *values = FM_NEW(scratch, float, keeper->extractor->length);
    if (row.mirrored)
        face = fm_face_on(fm_rgb_new(scratch, plane.width, plane.height, 1));
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    if (row.mirrored)
        fm_face_mirror(row.face, &face);
    FM_TRY(fm_extractor_describe_drawn(keeper->extractor, &face, values));
    pack(keeper, values, packed);
    return FM_OK;
}

static fm_status_t describe(const fm_keeper *keeper, deferred_row row, void *packed)
{
    fm_arena scratch = {0};
    const fm_status_t status = describe_within(keeper, row, &scratch, packed);
    fm_arena_free(&scratch);
    return status;
}

typedef struct {
    const fm_keeper *keeper;
    const void **rows;
    void **rooms; /* for each row without values */
} making;

static fm_status_t make_row(void *context, size_t index, size_t worker)
{
    (void)worker;
    const making *job = context;
    const deferred_row *row = job->rows[index];
    job->rows[index] = row->values ? row->values : job->rooms[index];
    return row->values ? FM_OK : describe(job->keeper, *row, job->rooms[index]);
}

static fm_status_t make_rows(const fm_row_source *source, const void **rows, size_t count,
                             fm_progress progress, fm_arena *arena)
{
    making job = {(const fm_keeper *)source, rows, FM_NEW(arena, void *, count)};
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += !((const deferred_row *)rows[i])->values;
    char *room = FM_NEW_MATRIX(arena, char, missing, job.keeper->row_size);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        job.rooms[i] = room;
        room += ((const deferred_row *)rows[i])->values ? 0 : job.keeper->row_size;
    }
    return fm_parallel_for(count, missing ? job.keeper->threads : 1, make_row, &job, progress);
}

fm_keeper fm_keeper_new(const fm_extractor_t *extractor, const fm_options_t *options)
{
    fm_keeper keeper = {{make_rows},
                        extractor,
                        fm_option_flag(options, FM_KEY_MIRROR, FM_WHOLE_MODEL) ? 2 : 1,
                        fm_table_packed_size(extractor->length, extractor->embedding),
                        fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL)};
    const fm_crop *crop = fm_extractor_only_crop(extractor);
    const size_t size = keeper.views * keeper.row_size;
    keeper.defers = crop && size >= LEAST_SAVING * fm_size_area(crop->size);
    keeper.ready_samples =
        fm_option_count(options, FM_KEY_TRAINER_FEATURE_BYTES, FM_WHOLE_MODEL) / size;
    return keeper;
}

static fm_status_t keep_features(const fm_keeper *keeper, const fm_image_t *image,
                                 const fm_faces_t *faces, fm_arena *scratch, fm_kept *kept)
{
    const fm_matrix values = fm_matrix_new(scratch, keeper->views, keeper->extractor->length);
    char *rows = kept->block = fm_alloc(keeper->views, keeper->row_size);
    if (!values.values || !rows)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_extractor_describe(keeper->extractor, image, faces, 0,
                                 (fm_feature_request){keeper->views}, values.values));
    for (size_t view = 0; view < keeper->views; view++) {
        pack(keeper, fm_row(values, view), rows + view * keeper->row_size);
        kept->rows[view] = rows + view * keeper->row_size;
    }
    kept->hash = fm_crc32(rows, keeper->row_size);
    return FM_OK;
}

static fm_status_t defer(const fm_keeper *keeper, const fm_face *face, bool ready, fm_kept *kept)
{
    fm_plane plane = face->plane;
    const size_t area = fm_size_area(fm_plane_size(plane));
    deferred_sample *sample = kept->block =
        fm_alloc(1, sizeof *sample + (ready ? keeper->views * keeper->row_size : area));
    if (!sample)
        return FM_ERROR_MEMORY;
    kept->hash = fm_crc32(plane.pixels, area);
    if (!ready) {
        plane.pixels = memcpy(sample->bytes, plane.pixels, area);
        sample->face = fm_face_on(fm_rgb_of_grey(plane));
        memcpy(sample->face.points, face->points, sizeof face->points);
    }
    for (size_t view = 0; view < keeper->views; view++) {
        uint8_t *values = ready ? sample->bytes + view * keeper->row_size : NULL;
        sample->rows[view] = (deferred_row){values, &sample->face, view == 1};
        kept->rows[view] = &sample->rows[view];
        if (ready)
            FM_TRY(describe(keeper, (deferred_row){NULL, face, view == 1}, values));
    }
    return FM_OK;
}

fm_status_t fm_keep(const fm_keeper *keeper, const fm_image_t *image, const fm_faces_t *faces,
                    size_t sample, fm_kept *kept)
{
    fm_arena scratch = {0};
    fm_face face;
    fm_status_t status =
        keeper->defers ? fm_extractor_draw(keeper->extractor, image, faces, 0, &scratch, &face)
                       : keep_features(keeper, image, faces, &scratch, kept);
    if (status == FM_OK && keeper->defers)
        status = defer(keeper, &face, sample < keeper->ready_samples, kept);
    fm_arena_free(&scratch);
    return status;
}

fm_table fm_kept_table(const fm_keeper *keeper, const void *const *rows, size_t row_count)
{
    return (fm_table){rows,
                      row_count,
                      keeper->extractor->length,
                      true,
                      .exact = keeper->extractor->embedding,
                      .source = keeper->defers ? &keeper->source : NULL};
}
