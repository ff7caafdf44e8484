#include "eval/charts.h"

#include <math.h>

/* In the SVG's units. */
enum { WIDTH = 520, HEIGHT = 360, LEFT = 74, RIGHT = 500, TOP = 30, BOTTOM = 310 };

enum { MOST_TICKS = 6, MOST_RANKS_DRAWN = 30, BINS = 50 };

/* Ticks stand at the multiples of `step`. A logarithmic axis holds exponents of ten. */
typedef struct {
    const char *title, *unit;
    double low, high, step;
    bool logarithmic;
} axis;

typedef struct {
    FILE *page;
    axis x, y;
} chart;

static double place(axis scale, double value, double start, double end)
{
    const double part = (value - scale.low) / (scale.high - scale.low);
    return start + (end - start) * fmin(fmax(part, 0), 1);
}

static double across(const chart *plot, double value)
{
    return place(plot->x, value, LEFT, RIGHT);
}

static double down(const chart *plot, double value)
{
    return place(plot->y, value, BOTTOM, TOP);
}

/* The smallest step of 1, 2 or 5 times a power of ten that covers a range in few enough ticks. */
static double round_step(double range)
{
    const double least = range / MOST_TICKS;
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static axis rounded_axis(const char *title, const char *unit, double low, double high)
{
    if (high <= low)
        low = high - 1;
    const double step = round_step(high - low);
    return (axis){title, unit, floor(low / step) * step, ceil(high / step) * step, step};
}

static void draw_ticks(const chart *plot, bool upright)
{
    const axis scale = upright ? plot->y : plot->x;
    for (long tick = lround(ceil(scale.low / scale.step - 1e-6));
         (double)tick < scale.high / scale.step + 1e-6; tick++) {
        const double value = (double)tick * scale.step;
        if (upright)
            fprintf(plot->page,
                    "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" dx=\"-6\" "
                    "dy=\"4\" text-anchor=\"end\">",
                    LEFT, down(plot, value), RIGHT, LEFT, down(plot, value));
        else
            fprintf(plot->page,
                    "<path class=\"grid\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\" dy=\"18\" "
                    "text-anchor=\"middle\">",
                    across(plot, value), TOP, BOTTOM, across(plot, value), BOTTOM);
        fprintf(plot->page, "%g%s</text>\n", scale.logarithmic ? pow(10, value) : value,
                scale.unit);
    }
}

static void open_chart(const chart *plot, const char *title)
{
    fprintf(plot->page,
            "<figure><h2>%s</h2>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            title, WIDTH, HEIGHT, title);
    draw_ticks(plot, false);
    draw_ticks(plot, true);
    fprintf(plot->page, "<text x=\"%d\" y=\"%d\" dy=\"-8\" text-anchor=\"middle\">%s</text>\n",
            (LEFT + RIGHT) / 2, HEIGHT, plot->x.title);
    fprintf(plot->page,
            "<text transform=\"rotate(-90)\" x=\"%d\" y=\"12\" text-anchor=\"middle\">%s</text>\n",
            -(TOP + BOTTOM) / 2, plot->y.title);
}

static void close_chart(const chart *plot)
{
    fputs("</svg></figure>\n", plot->page);
}

static void add_point(const chart *plot, double x, double y)
{
    fprintf(plot->page, "%.1f,%.1f ", across(plot, x), down(plot, y));
}

/* The curve is sampled once for each unit of width, however many pairs it has. */
void draw_roc(FILE *page, const fm_roc_t *roc, size_t stranger_pairs)
{
    const double finest = -fmax(floor(log10((double)stranger_pairs)), 1);
    const chart plot = {page,
                        {"false accepts", "%", finest + 2, 2, 1, true},
                        rounded_axis("true accepts", "%",
                                     100 * fm_roc_true_accept_rate(roc, pow(10, finest)), 100)};
    open_chart(&plot, "ROC");
    fputs("<polyline class=\"curve\" points=\"", page);
    for (int x = 0; x <= RIGHT - LEFT; x++) {
        const double exponent = finest * (1 - (double)x / (RIGHT - LEFT));
        add_point(&plot, exponent + 2, 100 * fm_roc_true_accept_rate(roc, pow(10, exponent)));
    }
    fputs("\"/>\n", page);
    close_chart(&plot);
}

void draw_cmc(FILE *page, const double *curve, size_t ranks)
{
    ranks = SMALLER(ranks, MOST_RANKS_DRAWN);
    const chart plot = {
        page,
        {"rank", "", 1, (double)ranks, ceil(round_step((double)ranks))},
        rounded_axis("probes whose person is within the rank", "%", 100 * curve[0] - 0.1, 100)};
    open_chart(&plot, "CMC");
    fputs("<polyline class=\"curve\" points=\"", page);
    for (size_t i = 0; i < ranks; i++)
        add_point(&plot, (double)i + 1, 100 * curve[i]);
    fputs("\"/>\n", page);
    close_chart(&plot);
}

static axis distance_axis(trial_list trials)
{
    double low = INFINITY;
    double high = 0;
    for (size_t i = 0; i < trials.count; i++) {
        if (isfinite(trials.items[i].distance)) {
            low = fmin(low, trials.items[i].distance);
            high = fmax(high, trials.items[i].distance);
        }
    }
    return rounded_axis("distance", "", low, high);
}

/* Gives the highest bar. */
static double fill_bins(trial_list trials, axis distance, double percent[2][BINS])
{
    double pairs[2] = {0};
    for (size_t i = 0; i < trials.count; i++)
        pairs[trials.items[i].pair.same]++;
    double highest = 0;
    for (const trial *next = trials.items; next < trials.items + trials.count; next++) {
        if (!isfinite(next->distance))
            continue;
        double *bar = &percent[next->pair.same]
                              [SMALLER((size_t)place(distance, next->distance, 0, BINS), BINS - 1)];
        *bar += 100 / pairs[next->pair.same];
        highest = fmax(highest, *bar);
    }
    return highest;
}

void draw_histograms(FILE *page, trial_list trials, const char *const names[2])
{
    static const char *const CLASSES[2] = {"different", "same"};
    double percent[2][BINS] = {{0}};
    chart plot = {page, distance_axis(trials)};
    plot.y =
        rounded_axis("share of each kind", "%", 0, fmax(fill_bins(trials, plot.x, percent), 1));
    open_chart(&plot, "Distances");
    const double bin_width = (plot.x.high - plot.x.low) / BINS;
    for (int same = 0; same < 2; same++) {
        fprintf(page, "<g class=\"%s\"><polygon points=\"", CLASSES[same]);
        for (int edge = 0; edge <= BINS; edge++) {
            add_point(&plot, plot.x.low + edge * bin_width, edge > 0 ? percent[same][edge - 1] : 0);
            add_point(&plot, plot.x.low + edge * bin_width, edge < BINS ? percent[same][edge] : 0);
        }
        fprintf(page,
                "\"/><text x=\"%d\" y=\"%d\" dy=\"-12\" text-anchor=\"%s\">&#9632; %s</text></g>\n",
                same ? LEFT : RIGHT, TOP, same ? "start" : "end", names[same]);
    }
    close_chart(&plot);
}
