/**
 * @file
 * A trained model: from a picture to a template, and from two templates to a decision.
 *
 * A **template** is a plain vector of floats. It has the same
 * bits alone, in a batch and on any thread. It is comparable only with templates from a model of
 * the same fingerprint. A **distance** is 0 or more, and lower is more alike.
 *
 * A **false-accept rate** (`rate`) is the share of strangers that a decision accepts: a
 * fraction above 0 and up to 1, so 1% is 0.01. FM_DEFAULT_RATE asks for 0.1% for a pair and 1% for
 * a search. A calibration supports rates down to a finest one, and is the *coarser* the fewer
 * people it was measured on. A rate below half of the finest, be it the default or the caller's, is
 * FM_ERROR_CALIBRATION, and so is any decision by a model without calibration. Between the two, the
 * finest is used, with a warning.
 *
 * Threads: a model never changes, so share it freely.
 */
#ifndef FACEMETRIC_MODEL_H
#define FACEMETRIC_MODEL_H

#include <facemetric/extractor.h>
#include <facemetric/pictures.h>
#include <facemetric/results.h>
#include <facemetric/verdict.h>

FM_BEGIN_DECLS

/** A trained model. */
typedef struct fm_model fm_model_t;

/** Asks for the default false-accept rate. */
#define FM_DEFAULT_RATE (-1.0)

/** Which faces of a photo are embedded. A face that is marked on the picture is always the one. */
typedef enum fm_face_choice {
    FM_FACE_LARGEST = 0,     /**< The largest, with a warning if another is nearly as large. */
    FM_FACE_UNAMBIGUOUS = 1, /**< The same, but that close call is FM_ERROR_AMBIGUOUS. */
    FM_FACE_ALL = 2 /**< Each one; to find none is a success. It needs a model for photos. */
} fm_face_choice_t;

/** Opens the built-in model, for whole photos. FM_ERROR_UNSUPPORTED in a build without it. */
FM_API fm_status_t fm_model_load_builtin(fm_model_t **model);

/**
 * Reads a model file. One that is cut off or damaged is FM_ERROR_FORMAT; one from a newer release,
 * FM_ERROR_VERSION. `options` is optional: `limit.*`.
 */
FM_API fm_status_t fm_model_load(const char *path, const fm_options_t *options, fm_model_t **model);

/** As fm_model_load(), from the bytes of such a file. */
FM_API fm_status_t fm_model_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                        fm_model_t **model);

/**
 * Writes a model file, whole or not at all: after any failure the earlier file is intact. It
 * replaces a model or an empty file. Anything else at that path is FM_ERROR_CONFLICT.
 */
FM_API fm_status_t fm_model_save(const fm_model_t *model, const char *path);

/** As fm_model_save(), but it replaces whatever file the path holds. */
FM_API fm_status_t fm_model_force_save(const fm_model_t *model, const char *path);

/** 1 if a file starts as a model file does, and otherwise 0. */
FM_API int fm_path_is_model(const char *path);

/** Gives the bytes of a model file, which the caller frees with fm_free(). */
FM_API fm_status_t fm_model_save_memory(const fm_model_t *model, void **bytes, size_t *size);

/** Gives up this handle. Galleries that use the model keep it alive. */
FM_API void fm_model_destroy(fm_model_t *model);

/** The number of floats in a template. */
FM_API size_t fm_model_template_length(const fm_model_t *model);

/** The number of floats in a feature vector: the extractor's, or the caller's own. */
FM_API size_t fm_model_feature_length(const fm_model_t *model);

/** Gives the model's own extractor, which the caller destroys. A model for vectors has none. */
FM_API fm_status_t fm_model_extractor(const fm_model_t *model, fm_extractor_t **extractor);

/**
 * A fact about the model, as text that lives as long as the model; NULL for an unknown key.
 * Later releases may add keys.
 *
 * | Key | Value |
 * |---|---|
 * | `fingerprint` | Hex digits. Equal fingerprints make equal templates; calibration is no part |
 * | `replaces` | For the built-in model, the fingerprint of that of 1.0 and 1.1; or else empty |
 * | `input` | `crop`, `photo` or `vector` |
 * | `finder` | The face finder that it holds: `cascade`, `yunet`, or empty |
 * | `front_ends` | Those that it runs, of `descriptors`, `network` and `base`, with commas |
 * | `base` | The fingerprint of the model that it builds on, or empty |
 * | `network` | How its network takes a face, for people to read; or empty |
 * | `liveness` | Its liveness check, for people to read; empty without one |
 * | `stages` | What each branch does, for people to read |
 * | `template_length`, `feature_length`, `weights` | Counts |
 * | `euclidean` | `true` if the distance is the templates' squared Euclidean distance |
 * | `calibrated` | `true` or `false` |
 * | `finest_rate` | The finest false-accept rate for a pair; empty without calibration |
 * | `reference_people` | How many strangers its reference set holds; 0 without one |
 * | `restorable` | `true` if fm_model_restore_calibration() has something to restore |
 * | `knows_degradation` | `true` if it keeps faces that are degraded alike from matching |
 * | `samples`, `people` | How many it was trained on |
 * | `options` | Every option as training used it, as lines of `key=value`, in order |
 * | `training` | What its training chose and gained, for people to read; or empty |
 */
FM_API const char *fm_model_info(const fm_model_t *model, const char *key);

/** The keys of fm_model_info(), counted from 0, as static strings; NULL after the last. */
FM_API const char *fm_model_info_key(size_t index);

/**
 * Finds the faces in a picture, with the model's own finder or else the built-in one. To find
 * none is a success. A box or points set on the picture are ignored.
 *
 * @param model   The model.
 * @param image   The picture.
 * @param options Optional: any `detect.*` that is to differ from the model's.
 * @param faces   Receives the handle.
 */
FM_API fm_status_t fm_model_detect(const fm_model_t *model, const fm_image_t *image,
                                   const fm_options_t *options, fm_faces_t **faces);

/**
 * As fm_model_detect() and then fm_model_assess(), for a list of pictures on several threads.
 *
 * @param model    The model.
 * @param pictures The list.
 * @param options  Optional: `threads`, `live`, `limit.*`, `image.*`, and any `detect.*` that is to
 *                 differ from the model's.
 * @param progress Optional.
 * @param user     Optional: passed to `progress`.
 * @param results  Receives each picture's status and faces.
 */
FM_API fm_status_t fm_model_detect_pictures(const fm_model_t *model, const fm_pictures_t *pictures,
                                            const fm_options_t *options, fm_progress_fn progress,
                                            void *user, fm_results_t **results);

/**
 * Writes a picture's template. A model for photos takes the face that is marked on the picture,
 * or else the largest. FM_ERROR_NO_FACE for a blank or faceless picture.
 */
FM_API fm_status_t fm_model_embed(const fm_model_t *model, const fm_image_t *image,
                                  float *face_template, size_t capacity);

/**
 * Writes the template of face `index` of a detection, whatever is marked on the picture. Any
 * model's finder may have found the faces, under any `image.max_side`. Faces that were found in a
 * picture of another size are FM_ERROR_ARGUMENT.
 */
FM_API fm_status_t fm_model_embed_face(const fm_model_t *model, const fm_image_t *image,
                                       const fm_faces_t *faces, size_t index, float *face_template,
                                       size_t capacity);

/**
 * Makes a copy of a detection in which each face has its quality, its flaws and, if the model has
 * the check, its liveness (see faces.h). That takes as long as embedding them. The picture is as
 * for fm_model_embed_face().
 */
FM_API fm_status_t fm_model_assess(const fm_model_t *model, const fm_image_t *image,
                                   const fm_faces_t *faces, fm_faces_t **assessed);

/**
 * Decodes and embeds a list of pictures on several threads.
 *
 * @param model    The model.
 * @param pictures The list.
 * @param choice   Which faces of each.
 * @param options  Optional: `threads`, `live`, `limit.*`, `image.*`, and any `detect.*` that is to
 *                 differ from the model's.
 * @param progress Optional.
 * @param user     Optional: passed to `progress`.
 * @param results  Receives each picture's status, faces and templates.
 */
FM_API fm_status_t fm_model_embed_pictures(const fm_model_t *model, const fm_pictures_t *pictures,
                                           fm_face_choice_t choice, const fm_options_t *options,
                                           fm_progress_fn progress, void *user,
                                           fm_results_t **results);

/**
 * Writes the templates of many images, one after another. An image that fails gets a row of NaN
 * and the rest go on; unlike fm_model_embed_pictures(), the call then returns the first failure.
 *
 * @param model      The model.
 * @param images     `count` pictures.
 * @param count      May be 0.
 * @param threads    At most this many; 0 for one for each CPU.
 * @param templates Room for `count` templates.
 * @param capacity   That room, in floats.
 * @param statuses   Optional: receives the outcome for each picture, unless the arguments
 *                   themselves are refused.
 */
FM_API fm_status_t fm_model_embed_batch(const fm_model_t *model, const fm_image_t *const *images,
                                        size_t count, size_t threads, float *templates,
                                        size_t capacity, fm_status_t *statuses);

/**
 * Writes the templates of `count` feature vectors that follow each other, each of `length` finite
 * values. A model for pictures takes what its extractor makes, and adds no mirror image.
 */
FM_API fm_status_t fm_model_embed_vectors(const fm_model_t *model, const float *vectors,
                                          size_t count, size_t length, float *templates,
                                          size_t capacity);

/**
 * Writes a template's binary code, for a search by Hamming distance: (length + 7) / 8 bytes.
 * Bit i % 8 of byte i / 8 says that value i is above its midpoint; for an RBM, that Q > 0.5.
 */
FM_API fm_status_t fm_model_binarize(const fm_model_t *model, const float *face_template,
                                     size_t length, uint8_t *code, size_t capacity);

/**
 * Writes what the model's RBMs make of a feature vector: their reconstruction w + UQ, carried
 * back to `length` features. FM_ERROR_UNSUPPORTED unless every branch is an RBM.
 */
FM_API fm_status_t fm_model_reconstruct(const fm_model_t *model, const float *vector, size_t length,
                                        float *reconstruction, size_t capacity);

/** The number of hidden units of the model's RBMs, branch after branch; 0 if it has no RBM. */
FM_API size_t fm_model_hidden_count(const fm_model_t *model);

/**
 * Writes the probability Q that each of those units is on, given a feature vector, whatever the
 * model's templates make of it. FM_ERROR_UNSUPPORTED without an RBM.
 */
FM_API fm_status_t fm_model_posteriors(const fm_model_t *model, const float *vector, size_t length,
                                       float *posteriors, size_t capacity);

/**
 * As fm_model_reconstruct(), and for the same models, from such probabilities. One that is not from
 * 0 to 1 is FM_ERROR_ARGUMENT. It writes `feature_length` values.
 */
FM_API fm_status_t fm_model_reconstruct_posteriors(const fm_model_t *model, const float *posteriors,
                                                   size_t count, float *reconstruction,
                                                   size_t capacity);

/**
 * The number of filters, branch after branch. A branch has one for each projection that its first
 * nonlinear stage takes: one for a hidden unit of an RBM, and two for an ISA unit that pools. A
 * linear branch has one for each of its template values.
 */
FM_API size_t fm_model_filter_count(const fm_model_t *model);

/**
 * Writes a filter: the weight of each of the `feature_length` features in that projection, through
 * the reduction too. Centres, biases and any scaling to unit length are left out.
 */
FM_API fm_status_t fm_model_filter(const fm_model_t *model, size_t index, float *weights,
                                   size_t capacity);

/**
 * Gives the distance between two templates, each of `length` finite values. It is the *squared*
 * Euclidean distance, unless a branch has `distance=chi-square`.
 */
FM_API fm_status_t fm_model_compare(const fm_model_t *model, const float *first,
                                    const float *second, size_t length, double *distance);

/**
 * Writes the distance between each of one set of templates and each of another, the very values of
 * fm_model_compare(). To find the nearest among many, a gallery is much faster.
 *
 * @param model        The model.
 * @param first        `first_count` rows of `length` values. Optional if there are none.
 * @param first_count  How many.
 * @param second       `second_count` such rows; it may be `first`. Optional if there are none.
 * @param second_count How many.
 * @param length       The model's template length.
 * @param distances    Receives that of rows i and j at i x `second_count` + j. It overlaps neither
 *                     set. If either count is 0, the call reads and writes nothing.
 * @param capacity     At least `first_count` x `second_count`.
 */
FM_API fm_status_t fm_model_distances(const fm_model_t *model, const float *first,
                                      size_t first_count, const float *second, size_t second_count,
                                      size_t length, float *distances, size_t capacity);

/**
 * The probability that a pair at this distance shows one person, had that been as likely as not
 * beforehand. It is not the chance that a name from a search is right. It holds for faces like
 * those of the calibration, so prefer fm_verdict_probability(). It is NaN for a model that has
 * never been calibrated on two pictures of one person, as with a reference set alone.
 */
FM_API double fm_model_probability(const fm_model_t *model, double distance);

/**
 * Gives the threshold of `threshold.rule=fixed`, which is one distance for all pairs. Alone, it
 * holds the rate only for faces like those of the calibration, so let fm_model_verify_templates()
 * decide. If the model was calibrated on named people, as the built-in one and dlib's were, this
 * comes from that calibration, and no verification accepts a greater distance. With a reference set
 * alone, it is the threshold of a typical pair, and that of another pair may be greater.
 */
FM_API fm_status_t fm_model_threshold(const fm_model_t *model, double rate, double *threshold);

/**
 * Decides whether two pictures show one person, as fm_model_verify_templates() does.
 *
 * @param model     The model.
 * @param first     A picture.
 * @param second    Another.
 * @param rate      The false-accept rate, or FM_DEFAULT_RATE.
 * @param same      Receives 1 or 0; 0 for an inconclusive pair too, and after a failure.
 * @param distance  Optional: receives the pair's distance.
 * @param threshold Optional: receives the threshold used.
 */
FM_API fm_status_t fm_model_verify(const fm_model_t *model, const fm_image_t *first,
                                   const fm_image_t *second, double rate, int *same,
                                   double *distance, double *threshold);

/**
 * As fm_model_verify(), with options and the whole verdict. Under `live=true` the *second* picture
 * must show a live face, so give an ID photo first and the camera's frame second.
 *
 * @param model   The model.
 * @param first   A picture.
 * @param second  Another.
 * @param rate    The false-accept rate, or FM_DEFAULT_RATE.
 * @param options Optional: `threshold.rule` and `live`.
 * @param verdict Receives the handle.
 */
FM_API fm_status_t fm_model_verify_images(const fm_model_t *model, const fm_image_t *first,
                                          const fm_image_t *second, double rate,
                                          const fm_options_t *options, fm_verdict_t **verdict);

/**
 * Decides whether two templates are of one person. It warns where they are near enough, but too
 * degraded to be accepted.
 *
 * @param model   The model.
 * @param first   One of its templates.
 * @param second  Another.
 * @param length  The length of each.
 * @param rate    The false-accept rate, or FM_DEFAULT_RATE.
 * @param options Optional: `threshold.rule`.
 * @param verdict Receives the handle.
 */
FM_API fm_status_t fm_model_verify_templates(const fm_model_t *model, const float *first,
                                             const float *second, size_t length, double rate,
                                             const fm_options_t *options, fm_verdict_t **verdict);

/**
 * Makes a copy of the model that is calibrated on the caller's own people, camera and light. Its
 * fingerprint is the same, so templates stay valid. Use people that it was not trained on.
 *
 * The copy keeps any reference set, but its rates are now those of these people, without a margin
 * for other cameras. So a few people make a coarse calibration. See fm_model_restore_calibration().
 *
 * @param model      The model.
 * @param templates `count` of its templates, one after another.
 * @param count      Needs several people; else FM_ERROR_DATA. With one template a person, the
 *                   probabilities are the model's, moved along with the thresholds.
 * @param length     The length of one template.
 * @param labels     The person of each template.
 * @param progress   Optional.
 * @param user       Optional: passed to `progress`.
 * @param calibrated Receives the handle.
 */
FM_API fm_status_t fm_model_calibrate(const fm_model_t *model, const float *templates, size_t count,
                                      size_t length, const char *const *labels,
                                      fm_progress_fn progress, void *user, fm_model_t **calibrated);

/**
 * As fm_model_calibrate(), from the largest face of each labelled picture. A model that does not
 * yet keep degraded faces from matching also learns that, from degraded copies of these.
 *
 * @param model      The model.
 * @param pictures   The list. Each picture needs a label. Those that fail are left out.
 * @param options    Optional: `degraded.copies`, `seed`, and those of fm_model_embed_pictures().
 * @param progress   Optional.
 * @param user       Optional: passed to `progress`.
 * @param results    Receives each picture's status, face and template.
 * @param calibrated Receives the handle.
 */
FM_API fm_status_t fm_model_calibrate_pictures(const fm_model_t *model,
                                               const fm_pictures_t *pictures,
                                               const fm_options_t *options, fm_progress_fn progress,
                                               void *user, fm_results_t **results,
                                               fm_model_t **calibrated);

/**
 * Makes a copy of the model that holds a reference set of strangers, and is calibrated on them.
 * Each decision is then normalised against the strangers who are nearest to its two faces, and has
 * a margin for impostors who share a camera. Templates stay valid. A calibration on named people
 * remains as a limit on the distance, and any earlier reference set is replaced.
 *
 * To calibrate on named people as well, do that afterwards.
 *
 * The copy holds the strangers' templates, and so does every file and gallery of it. A new model
 * file is readable by its owner alone. The call needs a Euclidean model for pictures, with
 * templates of at most 4,096 values; any other is FM_ERROR_UNSUPPORTED. So is, in a build without
 * training, one that has yet to learn degradation.
 *
 * @param model      The model.
 * @param pictures   One photo each of many people that the model was not trained on, of every
 *                   population that it will meet. The largest face counts, and labels do not. Fewer
 *                   than 200 faces are FM_ERROR_DATA, as are photos that are seen to repeat their
 *                   people. Of more than 4,096 photos, that many are taken, evenly.
 * @param options    Optional: `seed`, and those of fm_model_embed_pictures().
 * @param progress   Optional.
 * @param user       Optional: passed to `progress`.
 * @param results    Receives each picture's status, face and template. Those that fail are left out
 *                   of the set. One that was read but not taken has FM_OK and no face.
 * @param calibrated Receives the handle.
 */
FM_API fm_status_t fm_model_calibrate_reference(const fm_model_t *model,
                                                const fm_pictures_t *pictures,
                                                const fm_options_t *options,
                                                fm_progress_fn progress, void *user,
                                                fm_results_t **results, fm_model_t **calibrated);

/**
 * Makes a copy of the model that undoes every fm_model_calibrate() and
 * fm_model_calibrate_pictures(), except one that gave the model its first calibration. The present
 * reference set stays. FM_ERROR_CALIBRATION if there is nothing to undo.
 */
FM_API fm_status_t fm_model_restore_calibration(const fm_model_t *model, fm_model_t **restored);

FM_END_DECLS

#endif
