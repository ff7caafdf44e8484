#include "eval/scoreboard.h"

#include "support/json.h"

#include <math.h>
#include <string.h>

enum { FIRST_COLUMN = 10, NARROWEST_COLUMN = 7 };

static int column_width(const scoreboard *board, size_t column)
{
    return (int)LARGER(strlen(board->measures[column].title), NARROWEST_COLUMN);
}

static void print_share(const scoreboard *board, size_t column, double share)
{
    if (isnan(share))
        printf("  %*s", column_width(board, column), "-");
    else
        printf("  %*.2f%%", column_width(board, column) - 1, 100 * share);
}

bool scoreboard_start(scoreboard *board)
{
    const session *run = board->run;
    TRY(check_writable(run->memory, given(run, FLAG_SCORES)) &&
        check_writable(run->memory, given(run, FLAG_REPORT)));
    if (run->json || run->swept)
        return true;
    printf("%s\n\n%-*s", board->protocol, FIRST_COLUMN, board->round_name);
    for (size_t column = 0; column < board->measure_count; column++)
        printf("  %*s", column_width(board, column), board->measures[column].title);
    putchar('\n');
    return true;
}

void scoreboard_announce(const scoreboard *board, size_t number, size_t last)
{
    progress_set_round(last > 1 ? arena_format(board->run->memory, "%s %zu of %zu",
                                               board->round_name, number, last)
                                : NULL);
}

void scoreboard_add(scoreboard *board, size_t number, const double *values)
{
    arena *memory = board->run->memory;
    double *copy = arena_array(memory, board->measure_count, sizeof *copy);
    memcpy(copy, values, board->measure_count * sizeof *copy);
    *APPEND(memory, board->rounds, board->round_count) = (round_result){number, copy};
    board->kept_bases += (size_t)fm_trainer_kept_base(board->run->trainer, board->run->model);
    progress_clear();
    if (board->run->swept)
        return;
    if (board->run->json) {
        json_open(NULL, '{');
        json_count(board->round_name, number);
        for (size_t column = 0; column < board->measure_count; column++)
            json_number(board->measures[column].key, values[column]);
        return;
    }
    printf("%-*zu", FIRST_COLUMN, number);
    for (size_t column = 0; column < board->measure_count; column++)
        print_share(board, column, values[column]);
    putchar('\n');
}

double scoreboard_mean(const scoreboard *board, size_t column)
{
    double sum = 0;
    for (size_t i = 0; i < board->round_count; i++)
        sum += board->rounds[i].values[column];
    return sum / (double)board->round_count;
}

double scoreboard_spread(const scoreboard *board, size_t column)
{
    const double count = (double)board->round_count;
    if (count < 2)
        return NAN;
    const double mean = scoreboard_mean(board, column);
    double squares = 0;
    for (size_t i = 0; i < board->round_count; i++)
        squares += pow(board->rounds[i].values[column] - mean, 2);
    return sqrt(squares / (count - 1) / (board->standard_error ? count : 1));
}

const char *scoreboard_spread_name(const scoreboard *board)
{
    return board->standard_error ? "std. error" : "std. dev.";
}

static void print_summary_row(const scoreboard *board, const char *name,
                              double (*figure)(const scoreboard *, size_t))
{
    printf("%-*s", FIRST_COLUMN, name);
    for (size_t column = 0; column < board->measure_count; column++)
        print_share(board, column, figure(board, column));
    putchar('\n');
}

void json_summary(const scoreboard *board)
{
    arena *memory = board->run->memory;
    json_open(NULL, '{');
    json_text("protocol", board->protocol);
    json_count(arena_format(memory, "%ss", board->round_name), board->round_count);
    json_count("kept_bases", board->kept_bases);
    for (size_t column = 0; column < board->measure_count; column++) {
        const char *key = board->measures[column].key;
        json_number(key, scoreboard_mean(board, column));
        json_number(arena_format(memory, "%s_%s", key, board->standard_error ? "se" : "sd"),
                    scoreboard_spread(board, column));
    }
}

void scoreboard_finish(const scoreboard *board)
{
    progress_set_round(NULL);
    if (board->run->swept) {
        *board->run->swept = *board;
        return;
    }
    if (board->run->json) {
        json_summary(board);
        return;
    }
    if (board->round_count > 1) {
        print_summary_row(board, "mean", scoreboard_mean);
        print_summary_row(board, scoreboard_spread_name(board), scoreboard_spread);
    }
    if (board->kept_bases > 0)
        printf("\n" KEPT_BASES "\n", board->kept_bases, board->round_count);
    if (board->remark)
        printf("\n%s\n", board->remark);
}

void scoreboard_end_line(const scoreboard *board)
{
    if (board->run->json)
        json_close('}');
}

const char *describe_method(session *run, bool trains)
{
    const char *preset = given(run, FLAG_PRESET) ? given(run, FLAG_PRESET) : "rbm";
    const char *model = given(run, FLAG_MODEL) ? given(run, FLAG_MODEL) : "builtin";
    const char *words =
        arena_format(run->memory, trains ? "preset %s" : "model %s", trains ? preset : model);
    for (size_t i = 0; i < run->given.setting_count; i++)
        words = arena_format(run->memory, "%s %s", words, run->given.settings[i]);
    if (given(run, FLAG_LANDMARKS))
        words =
            arena_format(run->memory, "%s, landmarks from %s", words, given(run, FLAG_LANDMARKS));
    return arena_format(run->memory, "%s, seed %zu", words, run->seed);
}
