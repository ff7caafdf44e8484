/* The bytes of a gallery file; docs/file-formats.md gives the layout. */
#ifndef FM_GALLERY_FORMAT_H
#define FM_GALLERY_FORMAT_H

#include "gallery/store.h"

/* Tells the contents of two files apart, by the digest and the checksum that they end in. */
typedef struct {
    uint8_t tail[sizeof(uint64_t) + sizeof(uint32_t)];
} fm_stamp;

#define FM_GALLERY_SECTIONS "MODLTMPLMETADGST"

/*
 * The bytes are for free(). The same model and templates always give the same ones, with an index
 * if the templates take more than `index_beyond` bytes.
 */
fm_status_t fm_gallery_encode(const fm_store *store, size_t index_beyond, void **bytes,
                              size_t *size);

/* Checks a file and reads its model. `rest` is then for fm_gallery_decode_people(). */
fm_status_t fm_gallery_decode_model(const void *bytes, size_t size, const fm_options_t *limits,
                                    fm_model_t **model, fm_reader *rest);

/* Fills an empty store of that model. After a failure it is only good for freeing. */
fm_status_t fm_gallery_decode_people(fm_reader rest, size_t label_limit, fm_store *store);

/* There is no such section where nobody has any. */
void fm_gallery_write_metadata(fm_writer *writer, const fm_record *records, size_t count);
fm_status_t fm_gallery_read_metadata(fm_reader sections, fm_store *store);

/* Of bytes that were encoded or opened. */
fm_stamp fm_stamp_of(const void *bytes, size_t size);

/* Of a file. One that is absent, or too short to be a gallery, has a stamp of zeros. */
fm_status_t fm_stamp_read(const char *path, fm_stamp *stamp, bool *exists);

#endif
