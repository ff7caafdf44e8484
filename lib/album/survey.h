/* Comparing the files on the disk with an album's photos. */
#ifndef FM_ALBUM_SURVEY_H
#define FM_ALBUM_SURVEY_H

#include "album/album.h"
#include "batch/pictures.h"

/* A file is taken to be unchanged while its size and its time are. Its CRC finds it elsewhere. */
typedef struct {
    const char *path;
    int64_t size, modified; /* in nanoseconds */
    uint32_t crc;
    bool has_crc;
} fm_photo_file;

typedef struct {
    fm_photo_file *unread; /* the new and the changed files, by path */
    size_t unread_count;
    const char **gone; /* the paths of the photos that are to be dropped */
    size_t gone_count;
    size_t moved_count, displaced_count; /* A displaced photo has lost its path to a moved one. */
    const char *empty_folder; /* one whose photos were all missing and are kept; or NULL */
} fm_survey;

/* It stores the new paths of the photos that have moved. */
fm_status_t fm_album_survey(fm_album_t *album, const char *const *paths, size_t count,
                            const fm_options_t *options, fm_progress progress, fm_arena *arena,
                            fm_survey *survey);

/* Reads those of the files that have no CRC yet. One that cannot be read stays without. */
fm_status_t fm_take_checksums(fm_photo_file *const *files, size_t count,
                              const fm_options_t *options, fm_progress progress);

#endif
