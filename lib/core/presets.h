/* The named recipes. */
#ifndef FM_CORE_PRESETS_H
#define FM_CORE_PRESETS_H

#include "core/status.h"

/* Gives a preset's lines of `key=value`. A NULL name is the default preset. */
fm_status_t fm_preset_find(const char *name, const char **lines);

#endif
