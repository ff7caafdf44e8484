/**
 * @file
 * When two labels name one person.
 *
 * Galleries, trainers and calibrations take two labels for one person if they differ only in:
 * - white space at their ends;
 * - composed and decomposed accents, which macOS and other systems encode differently;
 * - a word processor's characters for a keyboard's: U+2018 and U+2019 for ', U+201C and U+201D for
 *   the double quote, U+2010 to U+2014 for -, and U+00A0, U+202F and U+3000 for the space.
 *
 * Capitals count. The last two rules need a label in UTF-8 of at most 1,024 characters, and a build
 * with utf8proc.
 *
 * Threads: any.
 */
#ifndef FACEMETRIC_NAMES_H
#define FACEMETRIC_NAMES_H

#include <facemetric/status.h>

FM_BEGIN_DECLS

/**
 * Gives a string that is equal for two labels exactly if they name one person. The caller frees it
 * with fm_free(). A key is itself a spelling of the name. Compare only keys of one release, since a
 * later one may unite more spellings.
 */
FM_API fm_status_t fm_name_key(const char *name, char **key);

FM_END_DECLS

#endif
