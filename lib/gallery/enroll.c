/* Enrolment, and its checks of a photo. */
#include "batch/results.h"
#include "core/text.h"
#include "gallery/probe.h"
#include "gallery/search/search.h"
#include "gallery/transaction.h"

#include <stdlib.h>

/* The share of new people whom the check for duplicates takes for somebody who is enrolled. */
static const double DUPLICATE_RATE = 0.001;

/* The share of strangers whom `enroll.checks=refuse` lets in under somebody else's name. */
static const double INTRUDER_RATE = 0.01;

/* Two faces count as unlike if they are judged different, and any probability is below this. */
static const double UNLIKE = 0.02;

enum { MESSAGE_SIZE = 1024 };

/* A warning or a failure, as `checks` says. */
static fm_status_t doubt(fm_checks_choice checks, fm_status_t failure, fm_record record,
                         const char *message)
{
    const char *colon = record.source[0] ? ": " : "";
    if (checks == FM_CHECKS_REFUSE)
        return FM_FAIL(failure, "%.300s%s%s", record.source, colon, message);
    fm_warn("%.300s%s%s", record.source, colon, message);
    return FM_OK;
}

static fm_status_t check_quality(const fm_faces_t *faces, size_t face, fm_record record,
                                 fm_checks_choice checks)
{
    if (!fm_faces_flaw(faces, face, 0))
        return FM_OK;
    char message[MESSAGE_SIZE];
    size_t length = fm_format(message, sizeof message, "a poor photo of '%.200s' (", record.label);
    for (size_t i = 0; fm_faces_flaw(faces, face, i); i++)
        length += fm_format(message + length, sizeof message - length, "%s, ",
                            fm_faces_flaw(faces, face, i));
    fm_format(message + length, sizeof message - length,
              "quality %.2f), from which they may not be recognised; take a better one",
              fm_faces_quality(faces, face));
    return doubt(checks, FM_ERROR_QUALITY, record, message);
}

static fm_status_t check_duplicate(fm_gallery_t *gallery, const fm_person *own, fm_record record,
                                   fm_checks_choice checks, fm_arena *scratch)
{
    const fm_contents *contents = &gallery->contents;
    const fm_census census = fm_contents_census(contents);
    fm_ranking ranking;
    const fm_matrix probe = fm_matrix_view((float *)record.values, 1, record.length);
    FM_TRY(fm_search(contents, probe, 1, NULL, scratch, &ranking));
    const fm_entry *nearest = ranking.count > 0 ? ranking.hits->entry : NULL;
    if (!nearest || (own && nearest->person->link.hash == own->link.hash))
        return FM_OK;
    fm_trial trial = {record.values, .thresholds = fm_search_thresholds_at(
                                         &contents->model->decider, DUPLICATE_RATE, 1,
                                         (fm_search_size){&census, gallery->memos})};
    FM_TRY(fm_trial_at(contents, &ranking, 0, &trial));
    const fm_verdict_t verdict = fm_judge_nearest(contents, trial, nearest->person);
    if (!fm_verdict_same(&verdict))
        return FM_OK;
    char message[MESSAGE_SIZE];
    fm_format(message, sizeof message,
              "the face given as '%.200s' looks like '%.200s', who is already enrolled; if they "
              "are one person, merge the two",
              record.label, nearest->person->label);
    return doubt(checks, FM_ERROR_DUPLICATE, record, message);
}

static fm_verdict_t compare(const fm_contents *contents, const fm_entry *entry, fm_record record,
                            fm_thresholds thresholds)
{
    const float *own = fm_contents_row(contents, FM_FORM_FLOATS, entry->row);
    const double distance = fm_pipeline_distance(contents->model->pipeline, record.values, own);
    return fm_decide_pair(&contents->model->decider,
                          (fm_trial){record.values, own, distance, thresholds});
}

/* A majority decides, because once a name holds several people, some will resemble any newcomer. */
static bool is_unlike(const fm_contents *contents, const fm_person *person, fm_record record)
{
    ptrdiff_t majority = 0;
    for (const fm_entry *entry = person->entries; entry; entry = entry->next) {
        const fm_verdict_t verdict = compare(contents, entry, record, (fm_thresholds){0});
        majority += fm_verdict_different(&verdict) && !(verdict.probability >= UNLIKE) ? 1 : -1;
    }
    return majority > 0;
}

/* Each of the person's templates gives a stranger a chance, so they share the rate. */
static bool is_verified(const fm_contents *contents, const fm_person *person, fm_record record)
{
    size_t count = 0;
    for (const fm_entry *entry = person->entries; entry; entry = entry->next)
        count++;
    const fm_thresholds thresholds =
        fm_thresholds_at(&contents->model->decider, INTRUDER_RATE / (double)count);
    for (const fm_entry *entry = person->entries; entry; entry = entry->next) {
        const fm_verdict_t verdict = compare(contents, entry, record, thresholds);
        if (fm_verdict_same(&verdict))
            return true;
    }
    return false;
}

/*
 * Two people under one name would each open the other's door. A warning needs evidence of two
 * people, while a gallery that refuses needs evidence of one.
 */
static fm_status_t check_namesake(const fm_contents *contents, const fm_person *own,
                                  fm_record record, fm_checks_choice checks)
{
    const bool needs_proof = checks == FM_CHECKS_REFUSE && contents->model->decider.calibration;
    if (!own ||
        (!is_unlike(contents, own, record) && (!needs_proof || is_verified(contents, own, record))))
        return FM_OK;
    char message[MESSAGE_SIZE];
    fm_format(message, sizeof message,
              "this face is unlike those that are enrolled as '%.200s'; if it is another "
              "person's, give them a name of their own",
              record.label);
    return doubt(checks, FM_ERROR_DUPLICATE, record, message);
}

static fm_status_t check_face(fm_gallery_t *gallery, fm_record record, const fm_faces_t *faces,
                              size_t face, fm_checks_choice checks)
{
    FM_TRY(check_quality(faces, face, record, checks));
    FM_TRY(fm_gallery_fetch(gallery, (fm_request){FM_NEED_NEIGHBOURS, .probe = record.values}));
    FM_TRY(fm_gallery_fetch(gallery, (fm_request){FM_NEED_PERSON, record.label}));
    const fm_person *own = fm_contents_lookup(&gallery->contents, record.label);
    fm_arena scratch = {0};
    const fm_status_t status = check_duplicate(gallery, own, record, checks, &scratch);
    fm_arena_free(&scratch);
    if (status != FM_OK || fm_faces_flaw(faces, face, 0))
        return status;
    return check_namesake(&gallery->contents, own, record, checks);
}

/* The checks are under the same lock, so two threads cannot enrol one face under two names. */
static fm_status_t enroll(fm_gallery_t *gallery, fm_record record, const fm_faces_t *faces,
                          size_t face, fm_checks_choice checks)
{
    record.source = record.source ? record.source : "";
    FM_TRY(fm_check_record(gallery->pipeline, record, gallery->label_limit));
    FM_TRY(fm_gallery_start_change(gallery));
    fm_status_t status =
        checks == FM_CHECKS_OFF ? FM_OK : check_face(gallery, record, faces, face, checks);
    if (status == FM_OK)
        status = fm_gallery_apply(
            gallery, &(fm_change){FM_CHANGE_ENROLL, record.label, record.source, record.values});
    return fm_gallery_finish_change(gallery, status);
}

fm_status_t fm_gallery_enroll(fm_gallery_t *gallery, const fm_image_t *image, const char *label,
                              const char *source)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(image);
    FM_REQUIRE(label);
    fm_probe probe = {0};
    fm_status_t status = fm_gallery_embed(gallery, image, FM_FACE_UNAMBIGUOUS, NULL, &probe);
    const fm_record record = {label, source, probe.face_template,
                              gallery->pipeline->template_length};
    if (status == FM_OK)
        status = enroll(gallery, record, probe.faces, 0, gallery->checks);
    free(probe.face_template);
    free(probe.faces);
    return status;
}

fm_status_t fm_gallery_enroll_result(fm_gallery_t *gallery, const fm_results_t *results,
                                     size_t index, size_t face, const char *label,
                                     const char *source, const fm_options_t *options)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(results);
    FM_REQUIRE(label);
    const fm_checks_choice checks =
        !fm_option_is_empty(options, FM_KEY_ENROLL_CHECKS)
            ? (fm_checks_choice)fm_option_choice(options, FM_KEY_ENROLL_CHECKS, FM_WHOLE_MODEL)
            : gallery->checks;
    fm_record record = {label, source, NULL, results->template_length};
    FM_TRY(fm_results_lend(results, index, face, &record.values));
    FM_TRY(fm_gallery_check_origin(gallery->pipeline, results->fingerprint, record.length));
    return enroll(gallery, record, results->items[index].faces, face, checks);
}

fm_status_t fm_gallery_enroll_template(fm_gallery_t *gallery, const float *face_template,
                                       size_t length, const char *label, const char *source)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(face_template);
    FM_REQUIRE(label);
    FM_TRY(fm_pipeline_check_own(gallery->pipeline, face_template, length));
    return enroll(gallery, (fm_record){label, source, face_template, length}, NULL, 0,
                  FM_CHECKS_OFF);
}
