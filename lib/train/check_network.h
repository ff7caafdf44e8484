/* Whether an imported network works as it is fed. */
#ifndef FM_TRAIN_CHECK_NETWORK_H
#define FM_TRAIN_CHECK_NETWORK_H

#include "model/model.h"

/*
 * Tries the model on a few of the pictures, if it is a bare network that has yet to be calibrated.
 * One that cannot tell faces apart is FM_ERROR_DATA, with the likely cause.
 */
fm_status_t fm_check_network(const fm_model_t *model, const fm_pictures_t *pictures,
                             const fm_options_t *options);

#endif
