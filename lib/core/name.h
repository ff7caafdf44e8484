/* People's names. This is the one place that decides whether two spellings are one name. */
#ifndef FM_CORE_NAME_H
#define FM_CORE_NAME_H

#include "core/memory.h"

/* A name that decomposes into more characters than this is compared by its bytes. */
enum { FM_NAME_CHARACTERS = 1024 };

typedef struct {
    int32_t characters[FM_NAME_CHARACTERS + 1];
} fm_name_buffer;

/* Part of a string, with no NUL after it. */
typedef struct {
    const char *bytes;
    size_t size;
} fm_name;

/* The name without white space at its ends. */
fm_name fm_name_trim(const char *name);

/* The key that fm_name_key() describes. It points into `name` or into `buffer`. */
fm_name fm_name_normalize(const char *name, fm_name_buffer *buffer);

/* A copy with a NUL, or NULL if the arena fails. */
char *fm_name_copy(fm_name name, fm_arena *arena);

bool fm_name_is_ascii(const char *name);

/* Warns that other spellings of this name will not be recognised, if the build cannot do that. */
void fm_name_warn_if_unsupported(const char *name);

#endif
