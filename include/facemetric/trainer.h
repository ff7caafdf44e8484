/**
 * @file
 * Learning a model from pictures, or from the caller's own vectors.
 *
 * What is the same person is told by labels, by pairs, or by both. Samples with neither still
 * serve the steps that need no supervision. Some people are held back, to choose settings on and
 * to calibrate with. The same samples in the same order give the same model for one seed, build,
 * CPU and number of BLAS threads.
 *
 * Unless the option `input` is set, the first call that is given pictures looks at them, to tell
 * photos from cropped faces; so give it many. Training on photos builds on the model of the option
 * `base`, which must take photos, have a reference set and have no base of its own, or else it is
 * FM_ERROR_UNSUPPORTED. Unless 12 or more held-back people confirm a gain over it, the result is
 * that model itself, with a warning. `base=none` and `baseline=off` each keep the learner.
 *
 * Threads: one at a time, except for fm_trainer_cancel().
 */
#ifndef FACEMETRIC_TRAINER_H
#define FACEMETRIC_TRAINER_H

#include <facemetric/model.h>

FM_BEGIN_DECLS

/** Collects samples and trains on them. */
typedef struct fm_trainer fm_trainer_t;

/** Makes an empty trainer. NULL options: the defaults. */
FM_API fm_status_t fm_trainer_create(const fm_options_t *options, fm_trainer_t **trainer);

/**
 * Makes an empty trainer whose models learn from a teacher's templates, and so need no labels. They
 * run without the teacher, and without ONNX Runtime unless they are given YuNet as their finder.
 *
 * Each picture that is added is embedded by the teacher, and its face is kept. Labels and pairs say
 * who is held back to calibrate on. Where there are none, the teacher decides which faces are one
 * person; if it has no calibration, training is then FM_ERROR_CALIBRATION.
 *
 * @param teacher A model for pictures with a Euclidean distance, or else FM_ERROR_UNSUPPORTED. The
 *                trainer keeps it alive.
 * @param options NULL, or the preset "isa" with changes such as `distill.*`. An empty `input` is
 * the teacher's. FM_ERROR_ARGUMENT unless they give one branch of descriptors, with `metric` isa or
 * linear, a Euclidean `distance`, and `normalize`.
 * @param trainer Receives the handle. It takes pictures only.
 */
FM_API fm_status_t fm_trainer_create_student(const fm_model_t *teacher, const fm_options_t *options,
                                             fm_trainer_t **trainer);

/** Frees the trainer. Its models live on. */
FM_API void fm_trainer_destroy(fm_trainer_t *trainer);

/**
 * Adds a picture. Its features are kept, at about a byte a value, or beyond
 * `trainer.feature_bytes` the face that they come from.
 *
 * @param trainer It takes pictures or vectors, not both.
 * @param image   The picture; FM_ERROR_NO_FACE if it is blank or faceless.
 * @param label   Optional: the person's name, not empty.
 * @param sample  Optional: receives the sample's number. Successful additions count up from 0.
 */
FM_API fm_status_t fm_trainer_add_image(fm_trainer_t *trainer, const fm_image_t *image,
                                        const char *label, size_t *sample);

/**
 * Adds many pictures, on `threads` threads (the option), and numbers them in their order. One
 * that fails is left out and the rest go on; the call then returns the first such failure.
 *
 * @param trainer  The trainer.
 * @param images   `count` pictures.
 * @param labels   Optional: `count` labels, each optional.
 * @param count    May be 0.
 * @param statuses Optional: receives the outcome for each picture, unless the call as a whole is
 *                 refused and adds nothing.
 */
FM_API fm_status_t fm_trainer_add_images(fm_trainer_t *trainer, const fm_image_t *const *images,
                                         const char *const *labels, size_t count,
                                         fm_status_t *statuses);

/**
 * Decodes and adds a list of pictures with their labels, under the trainer's options `threads`,
 * `limit.*` and `image.*`. Those that succeed are numbered in their order. fm_trainer_cancel() ends
 * training only; this call is stopped through `progress`.
 *
 * @param trainer  The trainer. After a failure of the call itself, it has none of the pictures.
 * @param pictures The list.
 * @param progress Optional.
 * @param user     Optional: passed to `progress`.
 * @param results  Receives each picture's status and sample.
 */
FM_API fm_status_t fm_trainer_add_pictures(fm_trainer_t *trainer, const fm_pictures_t *pictures,
                                           fm_progress_fn progress, void *user,
                                           fm_results_t **results);

/**
 * As fm_trainer_add_image(), for a vector of finite values. All have one length; `vector.blocks`
 * cuts them into blocks. The model will take such vectors, and no pictures.
 */
FM_API fm_status_t fm_trainer_add_vector(fm_trainer_t *trainer, const float *vector, size_t length,
                                         const char *label, size_t *sample);

/**
 * Says that two samples show one person (`same` is positive) or two (0). A negative value is
 * FM_ERROR_ARGUMENT. No other pair is inferred.
 */
FM_API fm_status_t fm_trainer_add_pair(fm_trainer_t *trainer, size_t first, size_t second,
                                       int same);

/**
 * Leaves these samples, and the pairs that they are in, out of later training, as if they had
 * never been added. It replaces the earlier list. Samples are kept between trainings, so
 * cross-validation reads each picture once. `samples` is optional when `count` is 0.
 */
FM_API fm_status_t fm_trainer_exclude(fm_trainer_t *trainer, const size_t *samples, size_t count);

/**
 * Trains. Warnings tell what could not be calibrated, and which options had no effect.
 * FM_ERROR_DATA says what is missing.
 *
 * @param trainer  It keeps its samples, and can train again.
 * @param progress Optional.
 * @param user     Optional: passed to `progress`.
 * @param model    Receives the handle.
 */
FM_API fm_status_t fm_trainer_train(fm_trainer_t *trainer, fm_progress_fn progress, void *user,
                                    fm_model_t **model);

/** 1 if the model is this trainer's base model, as it is where training gained nothing; or 0. */
FM_API int fm_trainer_kept_base(const fm_trainer_t *trainer, const fm_model_t *model);

/**
 * How many epochs the latest training has had so far. The progress callback follows each one, and
 * may call this and fm_trainer_epoch().
 */
FM_API size_t fm_trainer_epoch_count(const fm_trainer_t *trainer);

/**
 * One of those: an epoch of an RBM, a step of an ISA network, or a checkpoint of an ISA student.
 * The linear metric has none.
 *
 * @param trainer The trainer.
 * @param index   Counted from 0, in the order of time.
 * @param run     Optional: receives a name for people to read, such as "fold 1, trying beta 3.6".
 *                The epochs of a run follow each other. The text lasts until the trainer trains
 *                again, or is destroyed.
 * @param number  Optional: receives its number within the run, from 1. ISA's start has the number
 * 0.
 * @param loss    Optional: receives the loss on the training samples, or NaN.
 * @param score   Optional: receives the score on held-back people, up to 1, or NaN where none was
 *                measured. For an RBM it is the area under the ROC curve, for ISA the chance that
 *                a pair of one person is nearer than 20 others, and for a student exp(-loss).
 */
FM_API fm_status_t fm_trainer_epoch(const fm_trainer_t *trainer, size_t index, const char **run,
                                    size_t *number, double *loss, double *score);

/**
 * Writes the templates of `count` samples, excluded or not, by a model that this trainer made, from
 * the features that it keeps. A picture's are kept to 8 bits, so its template is close to that of
 * fm_model_embed() but not the same.
 */
FM_API fm_status_t fm_trainer_embed(const fm_trainer_t *trainer, const fm_model_t *model,
                                    const size_t *samples, size_t count, float *templates,
                                    size_t capacity);

/**
 * Ends the training under way, if any, with FM_ERROR_CANCELLED, once the current BLAS or LAPACK
 * call returns. Safe from any thread and from a signal handler.
 */
FM_API void fm_trainer_cancel(fm_trainer_t *trainer);

FM_END_DECLS

#endif
