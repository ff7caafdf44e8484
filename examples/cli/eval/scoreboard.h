/* An evaluation's figures: a row for each split or fold as it ends, then their mean and spread. */
#ifndef CLI_SCOREBOARD_H
#define CLI_SCOREBOARD_H

#include "session.h"

#define DEFAULT_REPEATS 5
#define DEFAULT_TRAIN_SHARE 0.5

#define KEPT_BASES                                                                                 \
    "Training kept the base model in %zu of %zu; base=none measures the learner alone."

/* A share from 0 to 1, shown as a percentage. NaN where it could not be measured. */
typedef struct {
    const char *key, *title;
} measure;

typedef struct {
    size_t number;
    const double *values;
} round_result;

typedef struct scoreboard {
    session *run;
    const char *protocol;   /* in words */
    const char *round_name; /* "split" or "fold" */
    const measure *measures;
    size_t measure_count;
    bool standard_error; /* the spread is that of the mean, and not the standard deviation */
    const char *remark;  /* for below the table, or NULL */
    round_result *rounds;
    size_t round_count;
    size_t kept_bases; /* the rounds whose training gave back its base model */
} scoreboard;

/* Finds out that --scores and --report can be written, and prints the protocol. */
bool scoreboard_start(scoreboard *board);

/* Names the round under way in the progress line. */
void scoreboard_announce(const scoreboard *board, size_t number, size_t last);

/* These two leave their JSON object open, for more members and then scoreboard_end_line(). */
void scoreboard_add(scoreboard *board, size_t number, const double *values);
void scoreboard_finish(const scoreboard *board);
void scoreboard_end_line(const scoreboard *board);

/* Opens a JSON object with the means and spreads. */
void json_summary(const scoreboard *board);

double scoreboard_mean(const scoreboard *board, size_t column);
double scoreboard_spread(const scoreboard *board, size_t column);
const char *scoreboard_spread_name(const scoreboard *board);

/* The preset or model, and the settings, in words. */
const char *describe_method(session *run, bool trains);

#endif
