/* Lets a changed model or gallery past its checksums, and so reach the parser behind them. */
#ifndef FM_TESTS_RESEAL_H
#define FM_TESTS_RESEAL_H

#include <stddef.h>
#include <stdint.h>

/* Corrects the stated size and the checksum of a file, and the checksum of any file within it. */
void reseal(uint8_t *bytes, size_t size);

#endif
