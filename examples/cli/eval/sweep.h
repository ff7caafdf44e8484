/* --sweep: an evaluation once for each value of a setting, with a row and a point for each. */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "session.h"

bool run_sweep(session *run, bool (*evaluate)(session *run));

#endif
