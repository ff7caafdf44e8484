/* Finding the people nearest to a template. */
#ifndef FM_GALLERY_SEARCH_H
#define FM_GALLERY_SEARCH_H

#include "gallery/ranking.h"

/* Gives a settled ranking of at most `top` people, in `arena`. Reads `search.*` from `options`. */
fm_status_t fm_search(const fm_store *store, const float *probe, size_t top,
                      const fm_options_t *options, fm_arena *arena, fm_ranking *ranking);

#endif
