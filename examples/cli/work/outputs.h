/* What kind of file a path holds, so that a slip on the command line destroys nothing. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "arguments.h"

/* KIND_OTHER is also a file that is absent, empty or not a regular one. */
typedef enum { KIND_OTHER, KIND_MODEL, KIND_GALLERY, KIND_ARRAY, KIND_PNG, KIND_PICTURE } file_kind;

/* Refuses each output that would replace a file of another kind. `written` is what -o gets. */
bool check_outputs(const arguments *given, file_kind written);

#endif
