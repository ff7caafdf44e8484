/* Finding the people nearest to a template. */
#ifndef FM_GALLERY_SEARCH_SEARCH_H
#define FM_GALLERY_SEARCH_SEARCH_H

#include "gallery/search/ranking.h"
#include "gallery/search/sweep.h"

/*
 * Gives a settled ranking of at most `top` people for each of up to FM_SWEEP_PROBES probes, in
 * `arena`. Reads `search.*` from `options`.
 */
fm_status_t fm_search(const fm_contents *contents, fm_matrix probes, size_t top,
                      const fm_options_t *options, fm_arena *arena, fm_ranking *rankings);

/* Completes a trial with a rank's distance and template. That is valid until the next call. */
fm_status_t fm_trial_at(const fm_contents *contents, fm_ranking *ranking, size_t rank,
                        fm_trial *trial);

/* The verdict on the nearest person, for which the gallery's other people are consulted. */
fm_verdict_t fm_judge_nearest(const fm_contents *contents, fm_trial trial,
                              const fm_person *nearest);

#endif
