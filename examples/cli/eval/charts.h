/* The reports' charts, each an inline SVG. */
#ifndef CLI_CHARTS_H
#define CLI_CHARTS_H

#include "eval/trials.h"

/* For a page with charts, and with tables of figures. */
extern const char CHART_STYLE[];

void draw_roc(FILE *page, const fm_roc_t *roc, size_t stranger_pairs);
void draw_cmc(FILE *page, const double *curve, size_t ranks);

/* Each kind of pair's distances, as shares of that kind. `names` are indexed by `same`. */
void draw_histograms(FILE *page, trial_list trials, const char *const names[2]);

typedef struct {
    const char *curve; /* The points of one name follow each other. */
    double x, y;       /* It is left out where y is not finite. */
} curve_point;

/* Over epochs. Nothing is drawn without any point. */
void draw_curves(FILE *page, const char *title, const char *y_title, const curve_point *points,
                 size_t count);

typedef struct {
    const char *value;
    double mean, spread; /* shares, or NaN */
} sweep_point;

/* The values stand at even steps, in their order. */
void draw_sweep(FILE *page, const char *key, const char *title, const sweep_point *points,
                size_t count);

#endif
