#include "eval/charts.h"

#include "support/escape.h"

#include <math.h>
#include <string.h>

const char CHART_STYLE[] =
    "table { border-collapse: collapse; display: block; overflow-x: auto; white-space: nowrap }\n"
    "th, td { padding: .2rem .9rem; text-align: right; font-variant-numeric: tabular-nums }\n"
    "thead, tbody { border-bottom: 1px solid #aab3bf } tfoot { font-weight: 600 }\n"
    ".charts { display: grid; gap: 1rem } .charts figure { max-width: 36rem }\n"
    ".charts { grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)) }\n"
    "svg { font-size: 13px; fill: #55606e } .grid { stroke: #e1e5ea }\n"
    ".curve { fill: none; stroke: #1769aa; stroke-width: 2.5; stroke-linejoin: round }\n"
    ".same { fill: #1769aa } .different { fill: #c75300 } polygon { fill-opacity: .55 }\n"
    ".legend { display: inline-block; margin-right: 1rem; font-size: 13px }\n";

static const char *const CURVE_COLOURS[] = {"#1769aa", "#c75300", "#2e7d32", "#8e24aa",
                                            "#00838f", "#c2185b", "#6d4c41", "#455a64"};

/* In the SVG's units. */
enum { WIDTH = 520, HEIGHT = 360, LEFT = 74, RIGHT = 500, TOP = 30, BOTTOM = 310 };

enum { MOST_TICKS = 6, MOST_RANKS_DRAWN = 30, BINS = 50 };

/* Ticks stand at the multiples of `step`. A logarithmic axis holds exponents of ten. */
typedef struct {
    const char *title, *unit;
    double low, high, step;
    bool logarithmic;
    const sweep_point *named; /* Its ticks are then the places of these values. */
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
        if (scale.named)
            put_html(plot->page, scale.named[tick].value);
        else
            fprintf(plot->page, "%g%s", scale.logarithmic ? pow(10, value) : value, scale.unit);
        fputs("</text>\n", plot->page);
    }
}

static void open_chart(const chart *plot, const char *title)
{
    fprintf(plot->page,
            "<figure><h2>%s</h2>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            title, WIDTH, HEIGHT, title);
    draw_ticks(plot, false);
    draw_ticks(plot, true);
    fprintf(plot->page, "<text x=\"%d\" y=\"%d\" dy=\"-8\" text-anchor=\"middle\">",
            (LEFT + RIGHT) / 2, HEIGHT);
    put_html(plot->page, plot->x.title);
    fputs("</text>\n", plot->page);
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

/* Where the curve that starts at `first` ends. */
static size_t end_of_curve(const curve_point *points, size_t count, size_t first)
{
    size_t end = first + 1;
    while (end < count && strcmp(points[end].curve, points[first].curve) == 0)
        end++;
    return end;
}

static bool has_point(const curve_point *points, size_t first, size_t end)
{
    while (first < end && !isfinite(points[first].y))
        first++;
    return first < end;
}

static void draw_curve(const chart *plot, const curve_point *points, size_t count,
                       const char *paint)
{
    fprintf(plot->page, "<polyline class=\"curve\" style=\"stroke: %s\" points=\"", paint);
    const curve_point *last = points;
    for (const curve_point *next = points; next < points + count; next++) {
        if (isfinite(next->y)) {
            add_point(plot, next->x, next->y);
            last = next;
        }
    }
    fprintf(plot->page, "\"/><circle r=\"3.5\" fill=\"%s\" cx=\"%.1f\" cy=\"%.1f\"/>\n", paint,
            across(plot, last->x), down(plot, last->y));
}

void draw_curves(FILE *page, const char *title, const char *y_title, const curve_point *points,
                 size_t count)
{
    double last = 1, low = INFINITY, high = -INFINITY;
    for (const curve_point *next = points; next < points + count; next++) {
        last = fmax(last, next->x);
        low = isfinite(next->y) ? fmin(low, next->y) : low;
        high = isfinite(next->y) ? fmax(high, next->y) : high;
    }
    if (low > high)
        return;
    const chart plot = {page,
                        {"epoch or step", "", 0, last, ceil(round_step(last))},
                        rounded_axis(y_title, "", low, high)};
    open_chart(&plot, title);
    for (int in_legend = 0; in_legend < 2; in_legend++) {
        for (size_t first = 0, end = 0, curve = 0; first < count; first = end, curve++) {
            const char *paint = CURVE_COLOURS[curve % COUNT_OF(CURVE_COLOURS)];
            end = end_of_curve(points, count, first);
            if (has_point(points, first, end) && in_legend)
                fprintf(page, "<span class=\"legend\" style=\"color: %s\">&#9632; %s</span>\n",
                        paint, points[first].curve);
            else if (has_point(points, first, end))
                draw_curve(&plot, points + first, end - first, paint);
        }
        fputs(in_legend ? "</figure>\n" : "</svg>\n", page);
    }
}

static double reach_of(sweep_point point)
{
    return isnan(point.spread) ? 0 : point.spread;
}

void draw_sweep(FILE *page, const char *key, const char *title, const sweep_point *points,
                size_t count)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, 100 * (points[i].mean - reach_of(points[i])));
        high = fmax(high, 100 * (points[i].mean + reach_of(points[i])));
    }
    if (low > high)
        return;
    const chart plot = {page,
                        {key, "", -0.5, (double)count - 0.5, 1, .named = points},
                        rounded_axis(title, "%", fmax(low, 0), fmin(high, 100))};
    open_chart(&plot, title);
    fputs("<polyline class=\"curve\" points=\"", page);
    for (size_t i = 0; i < count; i++)
        if (!isnan(points[i].mean))
            add_point(&plot, (double)i, 100 * points[i].mean);
    fputs("\"/>\n", page);
    for (size_t i = 0; i < count; i++) {
        const double x = across(&plot, (double)i), mean = points[i].mean;
        if (!isnan(mean))
            fprintf(page,
                    "<path stroke=\"#1769aa\" d=\"M%.1f %.1fV%.1f\"/><circle class=\"same\" "
                    "r=\"4\" cx=\"%.1f\" cy=\"%.1f\"/>\n",
                    x, down(&plot, 100 * (mean - reach_of(points[i]))),
                    down(&plot, 100 * (mean + reach_of(points[i]))), x, down(&plot, 100 * mean));
    }
    close_chart(&plot);
}
