/*
 * A large gallery file has an index: all that a search scans, which is a third of the file.
 * Contents that are loaded from it leave the templates in the file, behind a pager, and a search
 * reads the few that it must measure.
 */
#ifndef FM_GALLERY_STORAGE_INDEX_H
#define FM_GALLERY_STORAGE_INDEX_H

#include "gallery/contents/contents.h"
#include "gallery/storage/stamp.h"

/* Adds the section, for the records of fm_contents_list(). */
void fm_index_write(const fm_contents *contents, const fm_record *records, fm_writer *writer);

/*
 * Fills empty contents from a file's index, as fm_gallery_decode() does from all of it. It leaves
 * them without a pager, and does not fail, where the file is small, has no index, or is unusual.
 */
fm_status_t fm_index_load(const char *path, const fm_options_t *options, fm_contents *contents,
                          fm_stamp *stamp);

/* Reads every template of contents that have a pager. A failure leaves them as they were. */
fm_status_t fm_index_load_fully(fm_contents *contents, const fm_options_t *options);

#endif
