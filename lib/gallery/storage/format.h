/* The bytes of a gallery file; docs/file-formats.md gives the layout. */
#ifndef FM_GALLERY_STORAGE_FORMAT_H
#define FM_GALLERY_STORAGE_FORMAT_H

#include "gallery/contents/contents.h"

#define FM_GALLERY_SECTIONS "MODLTMPLMETADGST"

/* Opens a writer, and writes the sections that every gallery file has, for the records of
 * fm_contents_list(). */
fm_status_t fm_gallery_write(fm_writer *writer, const fm_contents *contents,
                             const fm_record *records);

/* Ends the file with its digest, and hands over its bytes as fm_writer_close() does. */
fm_status_t fm_gallery_seal(fm_writer *writer, void **bytes, size_t *size);

/* Fills empty contents, which may have a model. After a failure they can only be freed. */
fm_status_t fm_gallery_decode(fm_blob file, const fm_options_t *limits, fm_contents *contents);

/* Gives the contents the model that a gallery stores. */
fm_status_t fm_gallery_decode_model(fm_blob stored, const fm_options_t *limits,
                                    fm_contents *contents);

/* There is no such section where nobody has any. */
void fm_gallery_write_metadata(fm_writer *writer, const fm_record *records, size_t count);
fm_status_t fm_gallery_read_metadata(fm_reader sections, fm_contents *contents);

#endif
