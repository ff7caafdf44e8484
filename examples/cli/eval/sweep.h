/* --sweep: an evaluation once for each value of a setting, with a row and a point for each. */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "session.h"

/* `allowed` are the flags that the evaluation takes. */
bool run_sweep(session *run, bool (*evaluate)(session *run), flag_set allowed);

#endif
