/**
 * @file
 * Deciding who stands before a camera, from all the frames that show them.
 *
 * To search each frame gives a stranger a new chance with each. A visit follows each face from
 * frame to frame, weighs the frames by their quality, and decides once for each **visitor**: it
 * names them as soon as it can, or calls them unknown when they leave. The false-accept rate holds
 * for a visitor's whole stay. One handle serves one camera for as long as that runs.
 *
 * A stay ends after `visit.patience` frames without the face, or when the face in that place stops
 * looking like the earlier ones or like the person named. That takes up to six frames to notice, so
 * act on the decision, and not on a name that a visitor still bears. Time is counted in frames, so
 * call fm_visit_end() when the camera has paused. Two visitors in one frame never have one name.
 *
 * If the gallery's model has a liveness check (liveness.h), a visitor is named only once at least
 * three of the frames that would name them have been live in a row, and their frames are live on
 * average. One who keeps failing the check is refused, with or without a deadline. Without the
 * check, a photo that is held up to the camera is named like its person. So a door sets
 * `live=true`, which makes a model without the check FM_ERROR_UNSUPPORTED, in any frame.
 *
 * For a login, `visit.min_frames` sets how many frames a name must rest on, and `visit.deadline`
 * after how many a visitor who has none is refused. A refusal stands for the rest of the stay,
 * except that a live face in the place of one that was not live is a new visitor. Whoever steps
 * away and returns has a new stay, so a login must limit the attempts itself.
 *
 * Threads: one at a time.
 */
#ifndef FACEMETRIC_VISIT_H
#define FACEMETRIC_VISIT_H

#include <facemetric/gallery.h>

FM_BEGIN_DECLS

/** The visitors before one camera. */
typedef struct fm_visit fm_visit_t;

/** What has been decided on a visitor. Later releases may add kinds of refusal. */
typedef enum fm_visit_outcome {
    FM_VISIT_PENDING = 0,  /**< Nothing yet. */
    FM_VISIT_NAMED = 1,    /**< They were recognised, though their label may be gone by now. */
    FM_VISIT_UNKNOWN = 2,  /**< They left without a name. */
    FM_VISIT_NOT_LIVE = 3, /**< Refused: their frames were not live, or none could be judged. This
                              takes the place of unknown and timed out. */
    FM_VISIT_TIMED_OUT = 4 /**< Refused: they had no name at `visit.deadline`. */
} fm_visit_outcome_t;

/**
 * Starts to watch.
 *
 * @param gallery Who may be named. The visit keeps it alive, and sees its changes.
 * @param rate    The share of strangers' stays that end with a name, below 1; or FM_DEFAULT_RATE.
 * @param options Optional: `visit.*`, `search.*`, `threshold.rule`, `live` and `detect.*`. Unless
 *                `detect.angles` is set, frames are not tried turned.
 * @param visit   Receives the handle.
 */
FM_API fm_status_t fm_visit_create(const fm_gallery_t *gallery, double rate,
                                   const fm_options_t *options, fm_visit_t **visit);

/** Frees the visit. */
FM_API void fm_visit_destroy(fm_visit_t *visit);

/**
 * Takes the camera's next frame. One without a face is a success. A face that is marked on it is
 * the only one. After a failure no visitor is listed, and the next call lists any decision.
 */
FM_API fm_status_t fm_visit_add_frame(fm_visit_t *visit, const fm_image_t *frame);

/** Has everybody leave now, and lists those who thereby stay unnamed. Frames may follow. */
FM_API fm_status_t fm_visit_end(fm_visit_t *visit);

/** The number of visitors listed: those in the latest frame, and those just decided on. */
FM_API size_t fm_visit_count(const fm_visit_t *visit);

/** A visitor's number, from 1, which stays with them while their `index` changes. */
FM_API uint64_t fm_visit_id(const fm_visit_t *visit, size_t index);

/** 1 if the latest frame shows this visitor; 0 for one who is listed because they have left. */
FM_API int fm_visit_in_view(const fm_visit_t *visit, size_t index);

/**
 * 1 if the latest call decided on this visitor, and otherwise 0. That happens once for each, **for
 * strangers too**: open a door only if fm_visit_matches() then has an identity.
 */
FM_API int fm_visit_just_decided(const fm_visit_t *visit, size_t index);

/**
 * What has been decided on this visitor. It changes once, in the call that has just decided. Where
 * no frame could be judged for liveness, that call warns of the reason.
 */
FM_API fm_visit_outcome_t fm_visit_outcome(const fm_visit_t *visit, size_t index);

/**
 * A visitor's nearest person, over all their frames up to the decision. Its identity is NULL until
 * they are named, and again once the gallery no longer has that label. Its faces are their one
 * face, where it was seen last. It belongs to the visit, so do not destroy it. It is valid until
 * the next fm_visit_add_frame(), fm_visit_end() or fm_visit_destroy().
 */
FM_API const fm_matches_t *fm_visit_matches(const fm_visit_t *visit, size_t index);

FM_END_DECLS

#endif
