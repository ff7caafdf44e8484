/* Finding the people nearest to a template. */
#ifndef FM_GALLERY_SEARCH_H
#define FM_GALLERY_SEARCH_H

#include "gallery/ranking.h"

/* Gives a settled ranking of at most `top` people, in `arena`. Reads `search.*` from `options`. */
fm_status_t fm_search(const fm_store *store, const float *probe, size_t top,
                      const fm_options_t *options, fm_arena *arena, fm_ranking *ranking);

/* The verdict on the nearest of them, from the calibration's threshold. */
fm_verdict_t fm_judge_nearest(const fm_store *store, const float *probe, fm_hit nearest,
                              double threshold, fm_rule_choice rule);

#endif
