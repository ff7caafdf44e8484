/* The report's charts, each an inline SVG. report.c has the styles of their classes. */
#ifndef CLI_CHARTS_H
#define CLI_CHARTS_H

#include "eval/trials.h"

void draw_roc(FILE *page, const fm_roc_t *roc, size_t stranger_pairs);
void draw_cmc(FILE *page, const double *curve, size_t ranks);

/* Each kind of pair's distances, as shares of that kind. `names` are indexed by `same`. */
void draw_histograms(FILE *page, trial_list trials, const char *const names[2]);

#endif
