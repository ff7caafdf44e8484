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

/**
 * Writes a file durably, whole or not at all. One that is replaced keeps its owner, its permissions
 * and the symbolic links to it. A pipe or a device is simply written to.
 *
 * @param bytes      The contents; optional where `size` is 0.
 * @param size       Their length.
 * @param path       The file.
 * @param is_private Not 0 to make a new file readable by its owner only.
 */
FM_API fm_status_t fm_save_bytes(const void *bytes, size_t size, const char *path, int is_private);

FM_END_DECLS

#endif
