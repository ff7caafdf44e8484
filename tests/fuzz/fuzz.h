/* What the fuzz targets share. A target aborts where the library breaks a promise. */
#ifndef FM_TESTS_FUZZ_H
#define FM_TESTS_FUZZ_H

#include <facemetric/facemetric.h>

#include <stdbool.h>

/* Each fuzz_*.c defines this, and libFuzzer or replay.c calls it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define PROMISE(condition) ((condition) ? (void)0 : break_promise(#condition, __FILE__, __LINE__))

_Noreturn void break_promise(const char *condition, const char *file, int line);

/* Whether a call succeeded. If not, it must have said why. */
bool succeeds(fm_status_t status);

/* Options with limits low enough that an input within them takes little time and memory. */
const fm_options_t *low_limits(void);

/* A copy with correct checksums, for free(). */
uint8_t *resealed_copy(const uint8_t *bytes, size_t size);

/* A copy with a NUL after it, for free(). */
char *text_copy(const uint8_t *bytes, size_t size);

/* A small picture for the functions below. */
const fm_image_t *marked_picture(void);

/* Features, for free(); NULL if the extractor refuses the picture. */
float *use_extractor(const fm_extractor_t *extractor);

/* Calls all that a model offers. Returns a template, for free(), or NULL if it gave none. */
float *use_model(const fm_model_t *model);

#endif
