/**
 * @file
 * Giving a model a liveness check, which tells a live face from a picture of one.
 *
 * The check is one or more small networks that see a face with its surroundings. A face's score is
 * the mean of their probabilities; see fm_faces_liveness_score(). It is no part of the fingerprint,
 * so a gallery takes such a copy of its model through fm_gallery_set_model(), and keeps its
 * templates. fm_model_info() tells `liveness`. The networks need ONNX Runtime, as in network.h.
 *
 * Which calls make the check depends on the option `live`:
 *
 * - Visits and fm_model_detect_pictures() make it if the model has one, unless `live=false`.
 *   fm_model_assess() always does. fm_model_detect() and enrolment never do.
 * - fm_model_verify_images() and fm_gallery_match() are meant for photos, and make it only under
 *   `live=true`. They then accept no face that is not live or cannot be judged, at any rate.
 * - fm_model_embed_pictures() scores the faces under `live=true`, and embeds them all the same.
 *   fm_gallery_match_result() then accepts only the live ones.
 * - `live=true` is FM_ERROR_UNSUPPORTED for a model without a check, and FM_ERROR_ARGUMENT in a
 *   call that decides on templates alone. A door or a login should set it.
 *
 * A verdict on a refused face has `liveness` in its basis. Its distance and its probability are
 * still those of the likeness, so never accept by them.
 *
 * It has been measured on printed photos only. It is no certified defence, and none at all against
 * video that is injected in place of the camera's.
 */
#ifndef FACEMETRIC_LIVENESS_H
#define FACEMETRIC_LIVENESS_H

#include <facemetric/model.h>

FM_BEGIN_DECLS

/**
 * Makes a copy of the model with these liveness networks, in place of any that it had.
 *
 * Each takes one colour picture and gives a logit or a probability for each of 2 to 8 classes. A
 * file that does not is FM_ERROR_FORMAT. The options' defaults are those of Minivision's
 * MiniFASNets.
 *
 * @param model   A model for whole photos; any other is FM_ERROR_UNSUPPORTED.
 * @param files   ONNX files; or one model file, whose check is taken as it is.
 * @param count   From 1 to 8.
 * @param options Optional: `liveness.*` and `limit.model_bytes`.
 * @param copy    Receives the handle.
 */
FM_API fm_status_t fm_model_import_liveness(const fm_model_t *model, const char *const *files,
                                            size_t count, const fm_options_t *options,
                                            fm_model_t **copy);

/** The same with the check of the model `from`. If that has none, it is FM_ERROR_ARGUMENT. */
FM_API fm_status_t fm_model_copy_liveness(const fm_model_t *model, const fm_model_t *from,
                                          fm_model_t **copy);

/** Makes a copy of the model without a check. A gallery takes it by fm_gallery_force_model(). */
FM_API fm_status_t fm_model_drop_liveness(const fm_model_t *model, fm_model_t **copy);

FM_END_DECLS

#endif
