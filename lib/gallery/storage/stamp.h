/* Telling whether a stored gallery is the one that a handle knows, and so may be replaced. */
#ifndef FM_GALLERY_STORAGE_STAMP_H
#define FM_GALLERY_STORAGE_STAMP_H

#include "core/status.h"

/* A file's last bytes, which are its digest and checksum; or the token of a database's revision. */
typedef struct {
    uint8_t bytes[sizeof(uint64_t) + sizeof(uint32_t)];
} fm_stamp;

/* Without `forced`, a save replaces only an empty file or the `expected` gallery. */
typedef struct {
    const fm_stamp *expected; /* or NULL */
    bool must_exist;          /* It was seen at this very path. */
    bool forced;
} fm_overwrite;

bool fm_stamps_equal(fm_stamp first, fm_stamp second);

/* Of the bytes of a gallery file. */
fm_stamp fm_stamp_of(const void *bytes, size_t size);

/* Of a file. One that is too short to be a gallery has a stamp of zeros. */
fm_status_t fm_stamp_read(const char *path, fm_stamp *stamp);

/* FM_ERROR_CONFLICT if the rule forbids it. `found` is NULL where the path holds nothing. */
fm_status_t fm_check_overwrite(const char *path, fm_overwrite rule, const fm_stamp *found);

fm_status_t fm_fail_changed_meanwhile(const char *path);

#endif
