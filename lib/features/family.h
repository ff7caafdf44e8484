/* The families of face recognition networks: presets for the options `network.*`. */
#ifndef FM_FEATURES_FAMILY_H
#define FM_FEATURES_FAMILY_H

#include "core/options.h"
#include "network/network.h"

/*
 * Makes the options for a network: its family's, under the caller's own. `*guess` receives the
 * family's name where nothing but the network's shapes told how its input is scaled, or else NULL.
 * Destroy `*options` after a failure too.
 */
fm_status_t fm_family_options(fm_network *network, const fm_options_t *callers,
                              fm_options_t **options, const char **guess);

/* The number of values that the network gives for a crop of this size. */
fm_status_t fm_embedding_length(fm_network *network, fm_size size, size_t *length);

#endif
