/* --report: one HTML page that needs no other file. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "eval/trials.h"

typedef struct {
    const scoreboard *board;
    const sample_list *samples;

    /* With a CMC, two for each probe: its own person's nearest photo, then anybody else's. */
    trial_list trials;

    const double *cmc; /* NULL for verification */
    size_t ranks;
} findings;

/* Does nothing without --report. */
bool write_report(const findings *results);

#endif
