/*
 * What `facemetric fetch` keeps in the user's data folder. The Python package's _home.py looks in
 * the same place.
 */
#ifndef CLI_DEFAULT_MODEL_H
#define CLI_DEFAULT_MODEL_H

#include "support/arena.h"

/* The file that has been made the default model, or NULL for none. */
const char *default_model(arena *memory);

/* What -m means by this word: the file itself, or else the fetched model of that name. */
const char *named_model(arena *memory, const char *word);

/* Tells the library of the copy of ONNX Runtime, if there is one. */
void offer_runtime(arena *memory);

#endif
