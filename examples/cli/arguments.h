/* The command line: flags, in any order among the operands. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define FLAG(identifier, ...) FLAG_##identifier,
#include "flags.def"
#undef FLAG
    FLAG_COUNT
} flag;

typedef uint64_t flag_set;

#define WITH(identifier) ((flag_set)1 << FLAG_##identifier)

typedef struct {
    const char *values[FLAG_COUNT]; /* NULL where it is absent, and empty if it takes no value */
    const char **settings;          /* every --set, in order */
    size_t setting_count;
    const char **liveness_files; /* every --liveness */
    size_t liveness_count;
    const char **operands;
    size_t operand_count;
} arguments;

/* `words` ends with NULL. `command` is for messages. */
bool parse_arguments(arena *memory, const char *command, flag_set allowed, char **words,
                     arguments *given);

void print_flags(flag_set flags);

bool require_flag(const arguments *given, flag wanted);
bool at_most_one_of(const arguments *given, flag_set flags);

/* These leave the value as it is where the flag is absent. A share is above 0, and up to 1. */
bool flag_count(const arguments *given, flag which, size_t least, size_t most, size_t *count);
bool flag_share(const arguments *given, flag which, double *share);

/* --far. A high one may have lost its per cent sign: 1 is refused, and others get a warning. */
bool flag_rate(const arguments *given, double *rate);

#endif
