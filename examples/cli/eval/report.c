#include "eval/report.h"

#include "eval/charts.h"
#include "support/escape.h"
#include "work/canvas.h"
#include "work/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MISTAKES_SHOWN = 12, THUMBNAIL_SIDE = 200 };

static const char STYLE[] =
    ".cards { display: grid; gap: 1rem }\n"
    ".cards { grid-template-columns: repeat(auto-fill, minmax(min(19rem, 100%), 1fr)) }\n"
    ".card { display: flex; gap: .5rem; padding: .5rem }\n"
    ".card { border: 1px solid #d9dee5; border-radius: 6px }\n"
    ".card figure { flex: 1; min-width: 0; font-size: 12px }\n"
    ".card b { display: block; color: #1c2430 }\n"
    ".card img { width: 100%; aspect-ratio: 1; object-fit: contain; background: #f1f3f6 }\n";

/* The pictures of one card. The worst has the greatest `badness`. */
typedef struct {
    const trial *first; /* with a CMC, the next trial belongs to it */
    double badness;
} mistake;

static void put_thumbnail(FILE *page, const session *run, const sample *item)
{
    fm_image_t *image = NULL;
    if (item->vector || fm_image_load(item->file, run->options, &image) != FM_OK)
        return;
    SCRATCH(scratch);
    const canvas picture = canvas_from_image(&scratch, image, THUMBNAIL_SIDE);
    contents png;
    if (canvas_encode(&scratch, &picture, &png))
        put_png(page, png);
    fm_image_destroy(image);
}

/* `distance` is NaN for the picture that the others are compared with. */
static void put_picture(FILE *page, const findings *results, size_t index, const char *role,
                        double distance)
{
    const sample *item = &results->samples->items[index];
    const char *slash = strrchr(item->name, '/');
    fputs("<figure title=\"", page);
    put_html(page, item->name);
    fputs("\">", page);
    put_thumbnail(page, results->board->run, item);
    fprintf(page, "<figcaption><b>%s", role);
    if (!isnan(distance))
        fprintf(page, isinf(distance) ? " no face" : " %.3g", distance);
    fputs("</b>", page);
    if (item->label) {
        put_html(page, item->label);
        fputs("<br>", page);
    }
    put_html(page, slash ? slash + 1 : item->name);
    fputs("</figcaption></figure>\n", page);
}

static int worst_first(const void *first, const void *second)
{
    const mistake *one = first;
    const mistake *other = second;
    if (one->badness != other->badness)
        return one->badness > other->badness ? -1 : 1;
    return (one->first > other->first) - (one->first < other->first);
}

/* Repeated splits make many mistakes again. */
static bool was_shown(const findings *results, const mistake *shown, size_t count, sample_pair pair)
{
    for (size_t i = 0; i < count; i++)
        if (shown[i].first->pair.first == pair.first &&
            (results->cmc || shown[i].first->pair.second == pair.second))
            return true;
    return false;
}

static void put_cards(FILE *page, const findings *results, const char *title, mistake *mistakes,
                      size_t count)
{
    fprintf(page, "<h2>%s</h2>\n", title);
    if (count == 0) {
        fputs("<p>None.</p>\n", page);
        return;
    }
    qsort(mistakes, count, sizeof *mistakes, worst_first);
    fprintf(page, "<p>%zu in all; the worst come first.</p>\n<div class=\"cards\">\n", count);
    for (size_t i = 0, shown = 0; i < count && shown < MISTAKES_SHOWN; i++) {
        const trial *next = mistakes[i].first;
        if (was_shown(results, mistakes, shown, next->pair))
            continue;
        mistakes[shown++] = mistakes[i];
        fputs("<div class=\"card\">", page);
        put_picture(page, results, next->pair.first, results->cmc ? "probe" : "&nbsp;", NAN);
        if (results->cmc && isfinite(next[1].distance))
            put_picture(page, results, next[1].pair.second, "named, at", next[1].distance);
        put_picture(page, results, next->pair.second,
                    results->cmc ? "right, at" : "distance:", next->distance);
        fputs("</div>\n", page);
    }
    fputs("</div>\n", page);
}

static void put_identification(FILE *page, const findings *results, arena *memory)
{
    const trial_list trials = results->trials;
    fputs("<div class=\"charts\">\n", page);
    draw_cmc(page, results->cmc, results->ranks);
    draw_histograms(page, trials, (const char *const[]){"nearest other person", "own person"});
    fputs("</div>\n", page);
    mistake *mistakes = NULL;
    size_t count = 0;
    for (const trial *own = trials.items; own < trials.items + trials.count; own += 2)
        if (own->distance >= own[1].distance)
            *APPEND(memory, mistakes, count) =
                (mistake){own, isinf(own->distance) ? 0 : own->distance - own[1].distance};
    put_cards(page, results, "Probes that got the wrong name", mistakes, count);
}

/* Without calibration there is no decision, and every pair is listed by how hard it is. */
static void put_wrong_pairs(FILE *page, const findings *results, bool same, arena *memory)
{
    static const char *const TITLES[2][2] = {
        {"Two people taken for one", "One person taken for two"},
        {"Pairs of two people, nearest first", "Pairs of one person, farthest first"}};
    const trial_list trials = results->trials;
    bool undecided = false;
    mistake *mistakes = NULL;
    size_t count = 0;
    for (const trial *next = trials.items; next < trials.items + trials.count; next++) {
        undecided |= isnan(next->probability);
        if (next->pair.same == same &&
            (isnan(next->probability) || (next->probability >= 0.5) != same))
            *APPEND(memory, mistakes, count) = (mistake){next, isinf(next->distance) ? 0
                                                               : same ? next->distance
                                                                      : -next->distance};
    }
    put_cards(page, results, TITLES[undecided][same], mistakes, count);
}

static bool put_verification(FILE *page, const findings *results, arena *memory)
{
    fm_roc_t *roc = NULL;
    TRY(roc_of_trials(results->trials, &roc));
    size_t strangers = 0;
    for (size_t i = 0; i < results->trials.count; i++)
        strangers += !results->trials.items[i].pair.same;
    fputs("<div class=\"charts\">\n", page);
    draw_roc(page, roc, strangers);
    fm_roc_destroy(roc);
    draw_histograms(page, results->trials, (const char *const[]){"two people", "one person"});
    fputs("</div>\n", page);
    put_wrong_pairs(page, results, false, memory);
    put_wrong_pairs(page, results, true, memory);
    return true;
}

static void put_share(FILE *page, double share)
{
    fprintf(page, isnan(share) ? "<td>&ndash;" : "<td>%.2f%%", 100 * share);
}

static void put_figures(FILE *page, const scoreboard *board)
{
    fprintf(page, "<table><thead><tr><th>%s", board->round_name);
    for (size_t column = 0; column < board->measure_count; column++)
        fprintf(page, "<th>%s", board->measures[column].title);
    fputs("\n<tbody>", page);
    for (size_t i = 0; i < board->round_count; i++) {
        fprintf(page, "\n<tr><td>%zu", board->rounds[i].number);
        for (size_t column = 0; column < board->measure_count; column++)
            put_share(page, board->rounds[i].values[column]);
    }
    if (board->round_count > 1) {
        fputs("\n<tfoot><tr><td>mean", page);
        for (size_t column = 0; column < board->measure_count; column++)
            put_share(page, scoreboard_mean(board, column));
        fprintf(page, "\n<tr><td>%s", scoreboard_spread_name(board));
        for (size_t column = 0; column < board->measure_count; column++)
            put_share(page, scoreboard_spread(board, column));
    }
    fputs("</table>\n<p>", page);
    if (board->kept_bases > 0)
        fprintf(page, KEPT_BASES " ", board->kept_bases, board->round_count);
    put_html(page, board->remark ? board->remark : "");
    if (board->round_count > 1)
        fprintf(page, " The charts and mistakes below take all %ss together.", board->round_name);
    fputs("</p>\n", page);
}

bool write_report(const findings *results)
{
    const session *run = results->board->run;
    if (!given(run, FLAG_REPORT))
        return true;
    output out;
    TRY(page_open(run->memory, given(run, FLAG_REPORT),
                  results->cmc ? "Identification" : "Verification",
                  arena_format(run->memory, "%s%s", CHART_STYLE, STYLE), &out));
    fputs("<p>", out.file);
    put_html(out.file, results->board->protocol);
    fputs("</p>\n", out.file);
    put_figures(out.file, results->board);
    if (results->cmc)
        put_identification(out.file, results, run->memory);
    return page_close(&out, results->cmc || put_verification(out.file, results, run->memory));
}
