/* Settings that have no effect, as the table of options declares it. */
#ifndef FM_CORE_IGNORED_H
#define FM_CORE_IGNORED_H

#include <facemetric/options.h>

/*
 * For the options that a model was made with, once its input and branches are settled. Gives one
 * warning that names the caller's settings which this kind of call takes, but which shaped nothing.
 */
void fm_options_warn_of_ignored(const fm_options_t *options, const char *call);

#endif
