/* `train --report`: one HTML page of what the session's trainer did, and its model learned. */
#ifndef CLI_TRAINING_REPORT_H
#define CLI_TRAINING_REPORT_H

#include "session.h"

bool write_training_report(const session *run, const sample_list *samples);

#endif
