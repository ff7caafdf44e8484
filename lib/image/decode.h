/* Telling the formats of picture files apart, and choosing the decoder. */
#ifndef FM_IMAGE_DECODE_H
#define FM_IMAGE_DECODE_H

#include "image/decoding.h"

enum { FM_SIGNATURE_BYTES = 16 };

/* By the first FM_SIGNATURE_BYTES of a file, whether or not its format can be decoded. */
bool fm_starts_like_picture(const uint8_t *bytes, size_t size);

/* By those bytes too: FM_ERROR_FORMAT, naming the format if it can, unless it is one that is read.
 */
fm_status_t fm_check_signature(const uint8_t *bytes, size_t size);

/* Tells the format by the bytes, and fills in the rest. */
fm_status_t fm_decode(fm_decoding *decoding);

#endif
