#include "eval/sweep.h"

#include "eval/charts.h"
#include "eval/report.h"
#include "support/escape.h"
#include "support/json.h"
#include "support/numbers.h"
#include "work/page.h"

#include <math.h>
#include <string.h>

enum { CELL_WIDTH = 16 };

typedef struct {
    session *run;
    const char *key;
    flag varied; /* FLAG_COUNT where the key is an option's */
    const char **values;
    scoreboard *boards; /* for each value */
    size_t count;
} sweep;

static bool read_sweep(sweep *job)
{
    session *run = job->run;
    char *key = arena_format(run->memory, "%s", given(run, FLAG_SWEEP));
    char *list = strchr(key, '='), *rest = NULL;
    if (list)
        *list++ = '\0';
    for (char *next = list ? strtok_r(list, ",", &rest) : NULL; next;
         next = strtok_r(NULL, ",", &rest))
        *APPEND(run->memory, job->values, job->count) = next;
    if (job->count == 0)
        return FAIL("--sweep takes KEY=V1,V2,..., not '%s'", given(run, FLAG_SWEEP));
    job->key = key;
    job->varied = strcmp(key, "train-photos") == 0  ? FLAG_TRAIN_PHOTOS
                  : strcmp(key, "train-share") == 0 ? FLAG_TRAIN_SHARE
                                                    : FLAG_COUNT;
    job->boards = arena_array(run->memory, job->count, sizeof *job->boards);
    return at_most_one_of(&run->given, WITH(SWEEP) | WITH(SCORES)) &&
           check_writable(run->memory, given(run, FLAG_REPORT));
}

/* The last --set stands for the swept one, so that it is named if it has no effect. */
static bool take_value(const sweep *job, const char *value)
{
    session *run = job->run;
    if (job->varied != FLAG_COUNT) {
        size_t photos = 0;
        double share = 0;
        run->given.values[job->varied] = value;
        return flag_count(&run->given, FLAG_TRAIN_PHOTOS, 1, SIZE_MAX, &photos) &&
               flag_share(&run->given, FLAG_TRAIN_SHARE, &share);
    }
    run->given.settings[run->given.setting_count - 1] =
        arena_format(run->memory, "%s=%s", job->key, value);
    return check(fm_options_set(run->options, job->key, value)) &&
           (strcmp(job->key, "seed") != 0 || parse_count(value, &run->seed));
}

static const char *cell_of(const scoreboard *board, size_t column)
{
    const double mean = scoreboard_mean(board, column), spread = scoreboard_spread(board, column);
    return isnan(mean)
               ? "-"
               : arena_format(board->run->memory, isnan(spread) ? "%.2f%%" : "%.2f%% +- %.2f",
                              100 * mean, 100 * spread);
}

static const char *mark_of(const scoreboard *board)
{
    return board->kept_bases == 0
               ? ""
               : arena_format(board->run->memory, "  (the base model in %zu of %zu)",
                              board->kept_bases, board->round_count);
}

static void print_row(const sweep *job, size_t index)
{
    const scoreboard *board = &job->boards[index];
    const size_t first_column = LARGER(strlen(job->key), CELL_WIDTH / 2);
    if (job->run->json) {
        json_summary(board);
        json_text("key", job->key);
        json_text("value", job->values[index]);
        json_close('}');
        return;
    }
    if (index == 0) {
        printf("The first row: %s\n\n", board->protocol);
        put_plain(stdout, job->key, first_column);
        for (size_t column = 0; column < board->measure_count; column++)
            printf("  %*s", CELL_WIDTH, board->measures[column].title);
        putchar('\n');
    }
    put_plain(stdout, job->values[index], first_column);
    for (size_t column = 0; column < board->measure_count; column++)
        printf("  %*s", CELL_WIDTH, cell_of(board, column));
    puts(mark_of(board));
}

static void put_table(FILE *page, const sweep *job)
{
    const scoreboard *first = job->boards;
    fputs("<table><thead><tr><th>", page);
    put_html(page, job->key);
    for (size_t column = 0; column < first->measure_count; column++)
        fprintf(page, "<th>%s", first->measures[column].title);
    fputs("\n<tbody>", page);
    for (size_t i = 0; i < job->count; i++) {
        fputs("\n<tr><td>", page);
        put_html(page, job->values[i]);
        for (size_t column = 0; column < first->measure_count; column++)
            fprintf(page, "<td>%s", cell_of(&job->boards[i], column));
        fprintf(page, "<td>%s", mark_of(&job->boards[i]));
    }
    fprintf(page, "</table>\n<p>Each figure is the mean over the %ss, with its %s</p>\n",
            first->round_name, scoreboard_spread_name(first));
}

static bool write_page(const sweep *job)
{
    const session *run = job->run;
    output out;
    TRY(page_open(run->memory, given(run, FLAG_REPORT), "Sweep", CHART_STYLE, &out));
    fputs("<p>The first row: ", out.file);
    put_html(out.file, job->boards->protocol);
    fputs("</p>\n", out.file);
    put_table(out.file, job);
    fputs("<div class=\"charts\">\n", out.file);
    sweep_point *points = arena_array(run->memory, job->count, sizeof *points);
    for (size_t column = 0; column < job->boards->measure_count; column++) {
        for (size_t i = 0; i < job->count; i++)
            points[i] = (sweep_point){job->values[i], scoreboard_mean(&job->boards[i], column),
                                      scoreboard_spread(&job->boards[i], column)};
        draw_sweep(out.file, job->key, job->boards->measures[column].title, points, job->count);
    }
    fputs("</div>\n", out.file);
    return page_close(&out, true);
}

/* The evaluation itself prints nothing, and leaves its scoreboard. */
static bool evaluate_value(const sweep *job, size_t index, bool (*evaluate)(session *run))
{
    session *run = job->run;
    const arguments flags = run->given;
    const bool json = run->json;
    fm_model_destroy(run->model);
    fm_trainer_destroy(run->trainer);
    run->model = NULL;
    run->trainer = NULL;
    run->given.values[FLAG_REPORT] = NULL;
    run->json = false;
    run->swept = &job->boards[index];
    const bool done = take_value(job, job->values[index]) && evaluate(run);
    run->given = flags;
    run->json = json;
    return done;
}

bool run_sweep(session *run, bool (*evaluate)(session *run), flag_set allowed)
{
    sweep job = {run};
    TRY(read_sweep(&job));
    if (job.varied != FLAG_COUNT && !(allowed >> job.varied & 1))
        return FAIL("this evaluation takes no --%s, so it cannot sweep that", job.key);
    if (job.varied == FLAG_COUNT) {
        arguments *flags = &run->given;
        const char **settings =
            arena_array(run->memory, flags->setting_count + 1, sizeof *settings);
        for (size_t i = 0; i < flags->setting_count; i++)
            settings[i] = flags->settings[i];
        flags->settings = settings;
        flags->setting_count++;
    }
    for (size_t i = 0; i < job.count; i++)
        TRY(take_value(&job, job.values[i]) ||
            FAIL("--sweep takes train-photos, train-share, or a key of 'facemetric options'"));
    for (size_t i = 0; i < job.count; i++) {
        TRY(evaluate_value(&job, i, evaluate) ||
            FAIL("the sweep stopped at %s=%s", job.key, job.values[i]));
        print_row(&job, i);
    }
    return !given(run, FLAG_REPORT) || write_page(&job);
}
