/*
 * A photo that was edited, turned or cropped mostly still shows its faces, and they must keep their
 * ids and corrections. Each earlier face is taken over by the nearest new one that verifies as the
 * same person, or that is in its place and is not shown to be somebody else.
 */
#include "album/store.h"

#include <math.h>

static const double SAME_FACE_RATE = 0.001;

typedef struct {
    fm_album_t *album;
    const fm_result *result;
    size_t count;      /* of the new faces */
    int64_t *heirs;    /* for each new face: the id that it takes over, or 0 */
    double *distances; /* to that face */
    float *earlier;    /* room for a template */
} succession;

enum { ID, X, Y, SIDE, WIDTH, TEMPLATE };

static bool is_in_place(const fm_faces_t *faces, size_t face, const fm_sql_value *columns)
{
    const float scale = (float)faces->frame.width / (float)FM_MAX(columns[WIDTH].number, 1);
    const float side = scale * (float)columns[SIDE].number;
    const fm_box box = {scale * (float)columns[X].number, scale * (float)columns[Y].number, side,
                        side};
    return fm_is_duplicate(&faces->faces[face], 1, box);
}

/* Infinite for another face. */
static double distance_to(const succession *job, const fm_sql_value *columns, size_t face)
{
    const fm_model_t *model = job->album->model;
    const size_t length = model->pipeline->template_length;
    const bool stays = is_in_place(job->result->faces, face, columns);
    if (columns[TEMPLATE].size != length * sizeof(float))
        return stays ? 0 : INFINITY;
    memcpy(job->earlier, columns[TEMPLATE].bytes, columns[TEMPLATE].size);
    const float *now = job->result->templates + face * length;
    const fm_verdict_t verdict = fm_decide_pair(
        &model->decider,
        (fm_trial){now, job->earlier, fm_pipeline_distance(model->pipeline, now, job->earlier),
                   fm_thresholds_at(&model->decider, SAME_FACE_RATE)});
    return fm_verdict_same(&verdict) || (stays && !fm_verdict_different(&verdict))
               ? verdict.distance
               : INFINITY;
}

static fm_status_t find_heir(void *context, const fm_sql_value *columns)
{
    const succession *job = context;
    size_t best = 0;
    double least = INFINITY;
    for (size_t face = 0; face < job->count; face++) {
        const double distance = distance_to(job, columns, face);
        if (distance < least && (!job->heirs[face] || distance < job->distances[face])) {
            best = face;
            least = distance;
        }
    }
    if (isfinite(least)) {
        job->heirs[best] = columns[ID].number;
        job->distances[best] = least;
    }
    return FM_OK;
}

static fm_status_t store_face(const succession *job, int64_t photo, size_t index)
{
    const fm_detection *face = &job->result->faces->faces[index];
    const fm_stored_points points = {face->box, face->score, face->shape};
    const size_t length = job->album->model->pipeline->template_length;
    return FM_ALBUM_RUN(
        job->album,
        "INSERT INTO faces (id, photo, x, y, side, points, template) VALUES (?1, ?2, ?3, ?4, ?5, "
        "?6, ?7) "
        "ON CONFLICT (id) DO UPDATE SET x = ?3, y = ?4, side = ?5, is_new = state = 'found', "
        "points = CASE WHEN state != 'forgotten' THEN ?6 END, "
        "template = CASE WHEN state != 'forgotten' THEN ?7 END",
        {fm_sql_id((uint64_t)job->heirs[index]), fm_sql_number(photo),
         fm_sql_number(lroundf(face->box.x)), fm_sql_number(lroundf(face->box.y)),
         fm_sql_number(lroundf(face->box.width)), fm_sql_blob(&points, sizeof points),
         fm_sql_blob(job->result->templates + index * length, length * sizeof(float))});
}

static fm_status_t store_photo(const succession *job, const fm_photo_file *file, int64_t *photo)
{
    const fm_faces_t *faces = job->result->faces;
    const fm_size size = faces ? faces->full_size : (fm_size){0};
    FM_TRY(FM_ALBUM_RUN(
        job->album,
        "INSERT INTO photos VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, 0) ON CONFLICT (path) "
        "DO UPDATE SET size = ?2, modified = ?3, crc = ?4, width = ?5, height = ?6, orientation = "
        "?7",
        {fm_sql_text(file->path), fm_sql_number(file->size), fm_sql_number(file->modified),
         fm_sql_number(file->crc), fm_sql_id((uint64_t)size.width),
         fm_sql_id((uint64_t)size.height),
         fm_sql_id(faces ? fm_tag_of_orientation(faces->orientation) : 0)}));
    return fm_sql_ask(
        job->album->sql,
        &(fm_query){"SELECT id FROM photos WHERE path = ?", {fm_sql_text(file->path)}}, photo);
}

/* Gives the path to a dropped photo with these contents, unless another photo has that path. */
static fm_status_t recall(fm_album_t *album, const fm_photo_file *file)
{
    return FM_ALBUM_RUN(
        album,
        "UPDATE OR IGNORE photos SET path = ? WHERE id = (SELECT min(id) FROM photos "
        "INDEXED BY photos_by_crc WHERE crc = ? AND size = ? AND path IS NULL)",
        {fm_sql_text(file->path), fm_sql_number(file->crc), fm_sql_number(file->size)});
}

/* A face that was ignored or forgotten in one file is so in each later copy of that file. */
static fm_status_t follow_copies(fm_album_t *album, int64_t photo, const char *state)
{
    return FM_ALBUM_RUN(album,
                        "UPDATE faces SET state = ?2, is_new = 0, "
                        "points = CASE WHEN ?2 != 'forgotten' THEN points END, "
                        "template = CASE WHEN ?2 != 'forgotten' THEN template END "
                        "WHERE photo = ?1 AND state = 'found' AND person IS NULL AND (x, y) IN ("
                        "SELECT x, y FROM photos AS own JOIN photos AS other USING (crc, size) "
                        "JOIN faces ON photo = other.id WHERE own.id = ?1 AND state = ?2)",
                        {fm_sql_number(photo), fm_sql_text(state)});
}

/* An earlier face's side is set to 0 first, which marks it until an heir takes it over. */
static fm_status_t store(succession *job, const fm_photo_file *file)
{
    int64_t photo = 0;
    FM_TRY(recall(job->album, file));
    FM_TRY(fm_sql_run(
        job->album->sql,
        &(fm_query){"SELECT faces.id, x, y, side, width, template FROM faces JOIN photos "
                    "ON photos.id = photo WHERE path = ?",
                    {fm_sql_text(file->path)}},
        find_heir, job));
    FM_TRY(store_photo(job, file, &photo));
    FM_TRY(FM_ALBUM_RUN(job->album, "UPDATE faces SET side = 0 WHERE photo = ?",
                        {fm_sql_number(photo)}));
    for (size_t face = 0; face < job->count; face++)
        FM_TRY(store_face(job, photo, face));
    FM_TRY(follow_copies(job->album, photo, "forgotten"));
    FM_TRY(follow_copies(job->album, photo, "ignored"));
    return FM_ALBUM_RUN(job->album, "DELETE FROM faces WHERE photo = ? AND side = 0",
                        {fm_sql_number(photo)});
}

/* A photo that could be read before may be half copied, so its faces stay. */
static fm_status_t is_lasting_failure(fm_album_t *album, const fm_photo_file *file,
                                      fm_status_t failure, bool *lasts)
{
    int64_t was_read = 0;
    FM_TRY(fm_sql_ask(
        album->sql,
        &(fm_query){"SELECT width NOT NULL FROM photos WHERE path = ?", {fm_sql_text(file->path)}},
        &was_read));
    *lasts = failure == FM_ERROR_FORMAT && !was_read;
    return FM_OK;
}

fm_status_t fm_album_store(fm_album_t *album, const fm_photo_file *file, const fm_result *result)
{
    bool is_final = result->status == FM_OK || result->status == FM_ERROR_NO_FACE;
    if (!is_final)
        FM_TRY(is_lasting_failure(album, file, result->status, &is_final));
    if (!is_final || !file->has_crc)
        return FM_OK;
    fm_arena scratch = {0};
    succession job = {album, result, result->status == FM_OK ? result->faces->count : 0};
    job.heirs = FM_NEW(&scratch, int64_t, job.count);
    job.distances = FM_NEW(&scratch, double, job.count);
    job.earlier = FM_NEW(&scratch, float, album->model->pipeline->template_length);
    const fm_status_t status = scratch.failed ? FM_ERROR_MEMORY : store(&job, file);
    fm_arena_free(&scratch);
    return status;
}
