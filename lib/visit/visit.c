/*
 * A face belongs to the visitor whose box it overlaps, as long as its templates agree. Each
 * visitor is searched for again with each new template, which is more than one chance for a
 * stranger; so a visitor has a quarter of the rate. One who takes an unnamed visitor's place may be
 * the same stranger in another light: they have half of what that one had, and are not named on
 * fewer than three templates.
 */
#include "gallery/gallery.h"
#include "model/liveness.h"
#include "model/quality.h"
#include "visit/visitor.h"

#include <facemetric/visit.h>
#include <math.h>
#include <stdlib.h>

/*
 * Each of a visitor's first frames is embedded, as is each that may complete a name. Other frames
 * add less, so they are embedded only at intervals.
 */
enum { EAGER_TEMPLATES = 5, EMBED_EVERY = 5, MOST_MISFITS = 1, SUCCESSOR_TEMPLATES = 3 };

static const double FIRST_SHARE = 0.25, LEAST_SHARE = 1 / 128.0;
static const double MISFIT_RATE = 0.02; /* A face is taken for another person's if it is farther
                                           from the visitor than this share of strangers. */
static const float KEPT_SCORE = 0.5F;   /* of the detection's, for a face to count as followed */

struct fm_visit {
    fm_gallery_t *gallery;
    fm_options_t *options;
    double rate;
    size_t detect_every, most_missed_frames, least_frames, deadline;

    fm_visitor *visitors;
    size_t count, capacity;
    size_t listed; /* They come first. */
    size_t followed_frames;
    uint64_t latest_id;
};

typedef struct {
    fm_visit_t *visit;
    const fm_image_t *image;
    fm_model_t *model;
    const fm_liveness_check *check; /* or NULL */
    fm_faces_t *faces;
    bool detected;
    float *face_template;
} frame_job;

/* The gallery's model may change from frame to frame. */
static fm_status_t take_model(frame_job *job)
{
    FM_TRY(fm_gallery_retain_model(job->visit->gallery, &job->model));
    return fm_model_check_under(job->model, job->visit->options, FM_LIVE_IF_ABLE, &job->check);
}

static fm_status_t check_deadline(fm_visit_t *visit)
{
    frame_job job = {visit};
    const fm_status_t status = take_model(&job);
    fm_model_destroy(job.model);
    const size_t needed = FM_MAX(visit->least_frames, job.check ? FM_LIVE_FRAMES : 1U);
    if (status == FM_OK && visit->deadline > 0 && visit->deadline < needed)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "visit.deadline is %zu, and would refuse everybody: a name takes %zu frames",
                       visit->deadline, needed);
    return status;
}

static fm_status_t configure(fm_visit_t *visit, const fm_options_t *options)
{
    FM_TRY(fm_pipeline_check_pictures(visit->gallery->pipeline));
    if (visit->rate == FM_CLOSED_SET)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a visit at a rate of 1 would name everybody at once");
    FM_TRY(fm_gallery_ask(visit->gallery, (fm_question){.rate = visit->rate, .options = options},
                          NULL));
    FM_TRY(fm_options_select(options, "visit", &visit->options));
    visit->detect_every =
        fm_option_count(visit->options, FM_KEY_VISIT_DETECT_EVERY, FM_WHOLE_MODEL);
    visit->most_missed_frames =
        fm_option_count(visit->options, FM_KEY_VISIT_PATIENCE, FM_WHOLE_MODEL);
    visit->least_frames = fm_option_count(visit->options, FM_KEY_VISIT_MIN_FRAMES, FM_WHOLE_MODEL);
    visit->deadline = fm_option_count(visit->options, FM_KEY_VISIT_DEADLINE, FM_WHOLE_MODEL);
    FM_TRY(check_deadline(visit));
    return !fm_option_is_empty(visit->options, FM_KEY_DETECT_ANGLES)
               ? FM_OK
               : fm_options_assign(visit->options, "detect.angles", "upright");
}

fm_status_t fm_visit_create(const fm_gallery_t *gallery, double rate, const fm_options_t *options,
                            fm_visit_t **visit)
{
    FM_ENTER_MAKING(visit);
    FM_REQUIRE(gallery);
    fm_visit_t *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    *made = (fm_visit_t){fm_gallery_retain(gallery), .rate = rate};
    const fm_status_t status = configure(made, options);
    if (status == FM_OK)
        *visit = made;
    else
        fm_visit_destroy(made);
    return status;
}

void fm_visit_destroy(fm_visit_t *visit)
{
    if (!visit)
        return;
    for (size_t i = 0; i < visit->count; i++)
        fm_visitor_free(&visit->visitors[i]);
    free(visit->visitors);
    fm_options_destroy(visit->options);
    fm_gallery_destroy(visit->gallery);
    free(visit);
}

/* If a failure keeps a decision from being listed, the next call lists it. */
static void start_call(fm_visit_t *visit)
{
    size_t kept = 0;
    for (size_t i = 0; i < visit->count; i++) {
        fm_visitor *next = &visit->visitors[i];
        next->decided &= i >= visit->listed;
        next->seen = false;
        if ((next->gone && !next->decided) || !next->matches)
            fm_visitor_free(next);
        else
            visit->visitors[kept++] = *next;
    }
    visit->count = kept;
    visit->listed = 0;
}

/* For a visitor who has no name at the end of a call. */
static fm_visit_outcome_t outcome_of(const fm_visit_t *visit, const fm_visitor *visitor)
{
    const bool is_late = visit->deadline > 0 && visitor->age >= visit->deadline;
    if (!visitor->gone && !is_late && !fm_vitals_are_hopeless(&visitor->vitals))
        return FM_VISIT_PENDING;
    if (fm_vitals_are_doubtful(&visitor->vitals))
        return FM_VISIT_NOT_LIVE;
    return visitor->gone ? FM_VISIT_UNKNOWN : FM_VISIT_TIMED_OUT;
}

static fm_status_t finish_call(fm_visit_t *visit, size_t most_missed_frames)
{
    for (size_t i = 0; i < visit->count; i++)
        FM_TRY(fm_visitor_recheck(&visit->visitors[i], visit->gallery));
    for (size_t i = 0; i < visit->count; i++) {
        fm_visitor next = visit->visitors[i];
        next.missed = next.seen ? 0 : next.missed + 1;
        next.gone |= next.missed >= most_missed_frames;
        next.age++;
        if (!fm_visitor_is_settled(&next)) {
            next.outcome = outcome_of(visit, &next);
            next.decided = fm_visitor_is_settled(&next);
            if (next.decided && next.vitals.judged == 0)
                fm_liveness_warn(next.vitals.latest);
        }
        const size_t place = next.seen || next.decided ? visit->listed++ : i;
        visit->visitors[i] = visit->visitors[place];
        visit->visitors[place] = next;
    }
    return FM_OK;
}

/* Leaves `faces` NULL unless every visitor is found again. */
static fm_status_t follow_faces(frame_job *job)
{
    const fm_visit_t *visit = job->visit;
    const fm_finder finder = job->model->pipeline->extractor->locator.finder;
    fm_detections found = {0};
    fm_status_t status = FM_OK;
    for (size_t i = 0; status == FM_OK && i == found.count && i < visit->count; i++) {
        const fm_visitor *visitor = &visit->visitors[i];
        if (visitor->missed > 0 || isnan(visitor->face.score))
            break;
        fm_detection face = {visitor->face.box, visitor->face.score, visitor->face.shape};
        status = finder.type->refine(finder.state, job->image, &face);
        if (status == FM_OK && face.score >= KEPT_SCORE * fmaxf(visitor->clear_score, 0) &&
            !fm_is_duplicate(found.items, found.count, face.box))
            status = fm_detections_add(&found, face);
    }
    if (status == FM_OK && found.count == visit->count)
        status = fm_faces_new(job->image, found.items, found.count, &job->faces);
    free(found.items);
    return status;
}

static fm_status_t find_faces(frame_job *job)
{
    fm_visit_t *visit = job->visit;
    const fm_extractor_t *extractor = job->model->pipeline->extractor;
    const bool is_photo = extractor->locator.input == FM_INPUT_PHOTO;
    const bool is_marked = job->image->marks.has_box || job->image->marks.point_count > 0;
    if (is_photo && !is_marked && visit->count > 0 &&
        ++visit->followed_frames < visit->detect_every)
        FM_TRY(follow_faces(job));
    if (job->faces)
        return FM_OK;
    visit->followed_frames = 0;
    job->detected = true;
    return fm_locator_find(
        &extractor->locator, job->image,
        fm_extractor_query(extractor, is_photo ? FM_FACE_ALL : FM_FACE_LARGEST, visit->options),
        &job->faces);
}

static bool is_free(const fm_visitor *visitor)
{
    return !visitor->seen && !visitor->gone;
}

/* Of several, the one that was there last. */
static fm_visitor *visitor_at(const fm_visit_t *visit, fm_box box)
{
    fm_visitor *best = NULL;
    for (fm_visitor *next = visit->visitors; next < visit->visitors + visit->count; next++)
        if (is_free(next) && fm_is_duplicate(&next->face, 1, box) &&
            (!best || next->missed < best->missed))
            best = next;
    return best;
}

/*
 * By how much the face's distance from a visitor exceeds what one person's may have. Strangers
 * before one camera are alike, and the visitor's latest search has measured by how much.
 */
static double misfit(const frame_job *job, const fm_visitor *visitor)
{
    const fm_decider *decider = &job->model->decider;
    const fm_verdict_t *latest = fm_matches_verdict(visitor->matches, 0);
    fm_trial trial = {visitor->mean, job->face_template,
                      fm_visitor_distance(visitor, job->model->pipeline, job->face_template),
                      fm_thresholds_at(decider, MISFIT_RATE), visitor->scatter};
    if (latest)
        trial.thresholds.cautious *= latest->likeness;
    return trial.distance - fm_decide_pair(decider, trial).threshold;
}

static fm_visitor *visitor_like(const frame_job *job)
{
    const fm_visit_t *visit = job->visit;
    fm_visitor *best = NULL;
    double least = 0;
    for (fm_visitor *next = visit->visitors; next < visit->visitors + visit->count; next++) {
        /*
         * A face in another place never inherits a visitor's name just because it looks like that
         * visitor.
         */
        if (is_free(next) && !fm_visitor_is_settled(next) && next->missed > 0 &&
            misfit(job, next) <= least) {
            best = next;
            least = misfit(job, next);
        }
    }
    return best;
}

/* `earlier` is the visitor whose place they take, or NULL. */
static fm_status_t add_visitor(frame_job *job, const fm_visitor *earlier, fm_visitor **added)
{
    const bool may_be_same = earlier && earlier->outcome != FM_VISIT_NAMED;
    const double share = may_be_same ? fmax(earlier->share / 2, LEAST_SHARE) : FIRST_SHARE;
    const size_t age = earlier && !fm_visitor_is_settled(earlier) ? earlier->age : 0;
    fm_visit_t *visit = job->visit;
    fm_visitor *grown = fm_grow(visit->visitors, &visit->capacity, visit->count + 1, sizeof *grown);
    if (!grown)
        return FM_ERROR_MEMORY;
    visit->visitors = grown;
    float *mean = fm_alloc(job->model->pipeline->template_length, sizeof *mean);
    if (!mean)
        return FM_ERROR_MEMORY;
    *added = &grown[visit->count++];
    **added = (fm_visitor){++visit->latest_id, .age = age, .mean = mean, .share = share};
    return FM_OK;
}

/*
 * Handles a name that another visitor already has. If that visitor is out of sight, they have
 * returned. Otherwise two faces are competing for the name.
 */
static void award_name(const fm_visit_t *visit, fm_visitor *visitor)
{
    const char *name = fm_matches_identity(visitor->matches);
    bool has_returned = false;
    for (fm_visitor *other = visit->visitors; other < visit->visitors + visit->count; other++) {
        const char *taken = fm_matches_identity(other->matches);
        if (other == visitor || other->gone || !taken || strcmp(taken, name) != 0)
            continue;
        if (other->seen ||
            (other->missed == 0 && !fm_is_duplicate(&other->face, 1, visitor->face.box))) {
            fm_matches_deny(visitor->matches, FM_BASIS_RIVAL);
            return;
        }
        visitor->id = other->id;
        has_returned = other->gone = true;
    }
    visitor->decided = !has_returned;
    visitor->outcome = FM_VISIT_NAMED;
}

static size_t least_templates(const fm_visit_t *visit, const fm_visitor *visitor)
{
    return FM_MAX(visit->least_frames, visitor->share < FIRST_SHARE ? SUCCESSOR_TEMPLATES : 1U);
}

/*
 * Whether the visitor's name only waits for more live frames. Those must fit the visitor, but stay
 * out of the mean, so that the check does not make recognition any stricter.
 */
static bool awaits_check(const fm_visit_t *visit, const fm_visitor *visitor)
{
    return !fm_visitor_is_settled(visitor) && fm_vitals_are_promising(&visitor->vitals) &&
           visitor->templates >= least_templates(visit, visitor);
}

static fm_status_t try_to_name(const frame_job *job, fm_visitor *visitor)
{
    const fm_visit_t *visit = job->visit;
    FM_TRY(fm_visitor_search(visitor, visit->gallery, visit->rate, visit->options));
    const bool names = fm_matches_identity(visitor->matches) != NULL;
    const fm_status_t status =
        job->check ? fm_vitals_take(&visitor->vitals, job->check, job->image, &visitor->face, names)
                   : FM_OK;
    if (!names)
        return status;
    if (status != FM_OK || (job->check && !fm_vitals_prove_life(&visitor->vitals)))
        fm_matches_deny(visitor->matches, FM_BASIS_LIVENESS);
    else if (visitor->templates < least_templates(visit, visitor))
        fm_matches_deny(visitor->matches, 0);
    else
        award_name(visit, visitor);
    return status;
}

static void place(const frame_job *job, fm_visitor *visitor, const fm_detection *face)
{
    visitor->face = *face;
    visitor->seen = true;
    if (job->detected || visitor->templates == 0)
        visitor->clear_score = face->score;
}

static fm_status_t show(const frame_job *job, const fm_visitor *visitor)
{
    fm_faces_t *faces = NULL;
    FM_TRY(fm_faces_new(job->image, &visitor->face, 1, &faces));
    fm_matches_set_faces(visitor->matches, faces);
    return FM_OK;
}

/*
 * A visitor who has been named is still checked on later frames. So is one who was not live, since
 * a person may step before their own portrait.
 */
static fm_status_t check_fit(const frame_job *job, const fm_visitor *visitor,
                             const fm_detection *face, bool *fits)
{
    const fm_visit_t *visit = job->visit;
    if (visitor->outcome == FM_VISIT_NAMED)
        return fm_visitor_confirm(visitor, visit->gallery, visit->rate, visit->options,
                                  job->face_template, fits);
    fm_liveness found = {0};
    if (visitor->outcome == FM_VISIT_NOT_LIVE && job->check)
        FM_TRY(fm_liveness_judge(job->check, job->image, face, &found));
    *fits = !found.live && misfit(job, visitor) <= 0;
    return FM_OK;
}

/*
 * `near` is the visitor in the face's place, or NULL. A single frame that does not fit the visitor
 * is ignored, since it may show a blink.
 */
static fm_status_t take_template(frame_job *job, const fm_detection *face, fm_visitor *near)
{
    const fm_pipeline *pipeline = job->model->pipeline;
    bool fits = false;
    if (near)
        FM_TRY(check_fit(job, near, face, &fits));
    if (near && !fits && near->missed == 0 && near->misfits++ < MOST_MISFITS) {
        place(job, near, face);
        return show(job, near);
    }
    fm_visitor *visitor = fits ? near : visitor_like(job);
    if (!visitor)
        FM_TRY(add_visitor(job, near, &visitor));
    place(job, visitor, face);
    visitor->skipped = visitor->misfits = 0;
    if (!awaits_check(job->visit, visitor))
        fm_visitor_add(visitor, pipeline, job->face_template, face->quality);
    if (!fm_visitor_is_settled(visitor))
        FM_TRY(try_to_name(job, visitor));
    return show(job, visitor);
}

/* Whether the visitor's very next frame is worth a template. */
static bool is_eager(const fm_visit_t *visit, const fm_visitor *visitor)
{
    const fm_vitals *vitals = &visitor->vitals;
    if (fm_visitor_is_settled(visitor) || (vitals->checked > 0 && !vitals->latest.live))
        return false;
    return visitor->templates < FM_MAX(visit->least_frames, EAGER_TEMPLATES) ||
           awaits_check(visit, visitor);
}

static fm_status_t take_face(frame_job *job, size_t index)
{
    const fm_detection *face = &job->faces->faces[index];
    fm_visitor *near = visitor_at(job->visit, face->box);
    if (near && near->missed == 0 && near->misfits == 0 && !is_eager(job->visit, near) &&
        ++near->skipped < EMBED_EVERY) {
        place(job, near, face);
        return show(job, near);
    }
    const fm_status_t status =
        fm_embed_and_assess(job->model, job->image, job->faces, index, job->face_template);
    return status == FM_OK ? take_template(job, face, near) : status;
}

/* A blank face is none. */
static fm_status_t unless_blank(fm_status_t status)
{
    if (status == FM_ERROR_NO_FACE)
        fm_error_set("%s", "");
    return status == FM_ERROR_NO_FACE ? FM_OK : status;
}

static fm_status_t take_frame(frame_job *job)
{
    FM_TRY(take_model(job));
    job->face_template = fm_alloc(job->model->pipeline->template_length, sizeof(float));
    if (!job->face_template)
        return FM_ERROR_MEMORY;
    FM_TRY(unless_blank(find_faces(job)));
    for (size_t i = 0; i < fm_faces_count(job->faces); i++)
        FM_TRY(unless_blank(take_face(job, i)));
    return finish_call(job->visit, job->visit->most_missed_frames);
}

fm_status_t fm_visit_add_frame(fm_visit_t *visit, const fm_image_t *frame)
{
    fm_enter();
    FM_REQUIRE(visit);
    FM_REQUIRE(frame);
    start_call(visit);
    frame_job job = {visit, frame};
    const fm_status_t status = take_frame(&job);
    free(job.face_template);
    free(job.faces);
    fm_model_destroy(job.model);
    return status;
}

fm_status_t fm_visit_end(fm_visit_t *visit)
{
    fm_enter();
    FM_REQUIRE(visit);
    start_call(visit);
    return finish_call(visit, 0);
}

size_t fm_visit_count(const fm_visit_t *visit)
{
    return visit ? visit->listed : 0;
}

uint64_t fm_visit_id(const fm_visit_t *visit, size_t index)
{
    return index < fm_visit_count(visit) ? visit->visitors[index].id : 0;
}

int fm_visit_in_view(const fm_visit_t *visit, size_t index)
{
    return index < fm_visit_count(visit) && visit->visitors[index].seen;
}

int fm_visit_just_decided(const fm_visit_t *visit, size_t index)
{
    return index < fm_visit_count(visit) && visit->visitors[index].decided;
}

fm_visit_outcome_t fm_visit_outcome(const fm_visit_t *visit, size_t index)
{
    return index < fm_visit_count(visit) ? visit->visitors[index].outcome : FM_VISIT_PENDING;
}

const fm_matches_t *fm_visit_matches(const fm_visit_t *visit, size_t index)
{
    return index < fm_visit_count(visit) ? visit->visitors[index].matches : NULL;
}
