/**
 * @file
 * Storing the caller's own files, such as templates, as safely as models and galleries.
 *
 * Threads: any.
 */
#ifndef FACEMETRIC_SAVE_H
#define FACEMETRIC_SAVE_H

#include <facemetric/status.h>

FM_BEGIN_DECLS

/** Flags of fm_save_bytes(). */
enum {
    FM_SAVE_PRIVATE = 1 /**< Only its owner can read a new file, or an empty one that all could. */
};

/**
 * Writes a file durably, whole or not at all, by way of a new one in its folder. A file that is
 * replaced keeps its permissions, the symbolic links to it and, as far as the caller may set it,
 * its owner; a hard link keeps the earlier bytes. A pipe or a device is simply written to, so a
 * pipe without a reader raises SIGPIPE as any write does.
 *
 * It waits a minute for another save of that file, or for a gallery that has it open for update,
 * and is then FM_ERROR_CONFLICT.
 *
 * @param bytes The contents; optional where `size` is 0.
 * @param size  Their length.
 * @param path  The file.
 * @param flags 0, or FM_SAVE_PRIVATE.
 */
FM_API fm_status_t fm_save_bytes(const void *bytes, size_t size, const char *path, unsigned flags);

FM_END_DECLS

#endif
