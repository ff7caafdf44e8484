/**
 * @file
 * A photo library that remembers: its photos, faces, groups and corrections, in an SQLite file.
 *
 * An **album** is that index, and holds the model that it was made with. Faces and groups have ids
 * from 1, which never change and are never used again. An id that the album lacks is
 * FM_ERROR_NOT_FOUND. Every `group` here is such an id, and not a number as in groups.h. The photos
 * themselves are only read.
 *
 * Each change is on the disk when its call returns, and other programs may use the file meanwhile.
 * They wait while an update groups its faces, and after `gallery.lock_timeout` get
 * FM_ERROR_CONFLICT.
 *
 * Threads: one at a time for an album, not across a fork, and not from its own progress callback.
 * Share sightings freely.
 */
#ifndef FACEMETRIC_ALBUM_H
#define FACEMETRIC_ALBUM_H

#include <facemetric/groups.h>
#include <facemetric/pictures.h>

FM_BEGIN_DECLS

/** An open index of photos. */
typedef struct fm_album fm_album_t;

/** Some of an album's faces at one moment, ordered by their photos' paths. */
typedef struct fm_sightings fm_sightings_t;

/** What fm_album_tally() counts. */
typedef enum fm_album_tally {
    FM_ALBUM_PHOTOS = 0,     /**< All the photos that the album holds. */
    FM_ALBUM_FACELESS = 1,   /**< Those of them that show no face. */
    FM_ALBUM_UNREADABLE = 2, /**< Those that are damaged, or of a format that is never read. */
    FM_ALBUM_MOVED = 3,      /**< Those that the latest update found at a new path. */
    FM_ALBUM_REMOVED = 4     /**< Those that the latest update dropped. */
} fm_album_tally_t;

/**
 * Opens an album. A new file is readable by its owner alone. A file of any other kind is
 * FM_ERROR_FORMAT, and is left as it is. Without SQLite's library it is FM_ERROR_UNSUPPORTED.
 *
 * @param path    The file.
 * @param model   Optional: a calibrated model for whole photos. Where there is no album yet, one is
 *                made with it; without it, that is FM_ERROR_NOT_FOUND. An album whose model has
 *                another fingerprint is FM_ERROR_CONFLICT.
 * @param options Optional: `gallery.lock_timeout` and `limit.*`.
 * @param album   Receives the handle.
 */
FM_API fm_status_t fm_album_open(const char *path, const fm_model_t *model,
                                 const fm_options_t *options, fm_album_t **album);

/** Closes the album. */
FM_API void fm_album_destroy(fm_album_t *album);

/** Gives a handle to the album's model, which the caller destroys. */
FM_API fm_status_t fm_album_model(const fm_album_t *album, fm_model_t **model);

/**
 * Changes to another model, and erases all templates. Groups, names and corrections stay. Later
 * updates read each photo again, and know its faces by their places. Other handles to the file
 * then get FM_ERROR_CONFLICT. With a model of the same fingerprint, the templates stay too.
 */
FM_API fm_status_t fm_album_set_model(fm_album_t *album, const fm_model_t *model);

/**
 * Brings the album up to date with these folders and files, and groups the new and the corrected
 * faces as fm_model_regroup() does.
 *
 * Only new and changed files are read. A file that has moved is known by its contents. In a file
 * that has changed, the faces that are found again keep their ids and corrections, and the others
 * go.
 *
 * A photo is dropped if it lay in one of these folders and its file is gone. Its path and its
 * templates are erased. If the same file ever returns, at any path, its faces get their ids and
 * corrections back. A folder without any photo may be a disk that is not mounted, so its photos
 * stay, with a warning; see `album.drop_missing`.
 *
 * Photos are stored a few at a time. After a failure or a kill those stand, and the next update
 * goes on from there.
 *
 * @param album    The album.
 * @param paths    `count` folders or files. One that does not exist is FM_ERROR_NOT_FOUND.
 * @param count    May be 0, and `paths` is then optional.
 * @param options  Optional: `album.*`, and those of fm_model_embed_pictures().
 * @param progress Optional.
 * @param user     Optional: passed to `progress`.
 * @param results  Receives the status and the messages of each file that was read, without its
 *                 faces. Each message names its file. A new file that is damaged is reported once,
 *                 and not read again until it changes.
 */
FM_API fm_status_t fm_album_update(fm_album_t *album, const char *const *paths, size_t count,
                                   const fm_options_t *options, fm_progress_fn progress, void *user,
                                   fm_results_t **results);

/** A number of photos, as of this handle's latest fm_album_update() that succeeded; 0 before one.
 */
FM_API size_t fm_album_tally(const fm_album_t *album, fm_album_tally_t tally);

/** Makes an empty group of this name, for fm_album_correct(). Names are as for fm_album_set_name().
 */
FM_API fm_status_t fm_album_add_group(fm_album_t *album, const char *name, uint64_t *group);

/**
 * Names a group. `name` is optional: NULL takes the name away. If another group has it, in any
 * spelling (see names.h), it is FM_ERROR_DUPLICATE.
 */
FM_API fm_status_t fm_album_set_name(fm_album_t *album, uint64_t group, const char *name);

/** Gives the id of the group that has this name, in any spelling; or else FM_ERROR_NOT_FOUND. */
FM_API fm_status_t fm_album_find(fm_album_t *album, const char *name, uint64_t *group);

/**
 * Gives all of a group's faces to the group `into`, and removes the first. Its name goes along if
 * `into` has none, and is otherwise lost. The same group twice is FM_ERROR_ARGUMENT.
 */
FM_API fm_status_t fm_album_merge(fm_album_t *album, uint64_t group, uint64_t into);

/**
 * Stores a correction. A face that thereby leaves its group never returns to it by itself.
 * It may join another at the next fm_album_update().
 *
 * @param album The album.
 * @param face  The face's id.
 * @param fact  FM_FACT_IS_IN, FM_FACT_NOT_IN or FM_FACT_IGNORED. The first also undoes
 * FM_FACT_IGNORED, and FM_FACT_NOT_IN for that group.
 * @param group The group's id. For FM_FACT_NOT_IN, 0 stands for the face's present group. For
 *              FM_FACT_IGNORED it is 0.
 */
FM_API fm_status_t fm_album_correct(fm_album_t *album, uint64_t face, fm_fact_t fact,
                                    uint64_t group);

/**
 * Erases a group, its name and its faces' templates. Only their boxes are kept, so that those faces
 * are not taken in again unless their photo is cropped or turned. The person's faces outside the
 * group stay, and new photos of them start a new group. The file is then rewritten, so that no
 * trace stays; if only that fails, the call fails although the group is gone.
 */
FM_API fm_status_t fm_album_forget(fm_album_t *album, uint64_t group);

/** Lists the faces of a group or, for 0, all faces but those that are ignored. */
FM_API fm_status_t fm_album_list(fm_album_t *album, uint64_t group, fm_sightings_t **sightings);

/**
 * Lists the photos that once had a named face and now have none. A program that has written names
 * elsewhere must take them back for these. Free the list with fm_pictures_destroy().
 */
FM_API fm_status_t fm_album_unnamed_again(fm_album_t *album, fm_pictures_t **photos);

/**
 * Lists the faces that the largest face of this picture would be grouped with; perhaps none. The
 * album is not changed. `options` is optional: `threads` and `detect.*`.
 */
FM_API fm_status_t fm_album_match(fm_album_t *album, const fm_image_t *example,
                                  const fm_options_t *options, fm_sightings_t **sightings);

/** Frees the list. */
FM_API void fm_sightings_destroy(fm_sightings_t *sightings);

/** The number of faces listed. */
FM_API size_t fm_sightings_count(const fm_sightings_t *sightings);

/** A face's id. */
FM_API uint64_t fm_sightings_id(const fm_sightings_t *sightings, size_t index);

/** The id of its group; 0 for none. */
FM_API uint64_t fm_sightings_group(const fm_sightings_t *sightings, size_t index);

/** The name of that group; NULL for none. */
FM_API const char *fm_sightings_name(const fm_sightings_t *sightings, size_t index);

/** 1 if a correction put it into that group, and otherwise 0. */
FM_API int fm_sightings_confirmed(const fm_sightings_t *sightings, size_t index);

/** The absolute path of its photo. */
FM_API const char *fm_sightings_path(const fm_sightings_t *sightings, size_t index);

/** A list of this one face, in the upright photo at its full size. It belongs to the sightings. */
FM_API const fm_faces_t *fm_sightings_faces(const fm_sightings_t *sightings, size_t index);

/** The number of values in a region. */
#define FM_REGION_VALUES 6

/**
 * Writes a face's region as the Metadata Working Group defines it: in the photo as it is stored,
 * before its orientation is applied. The values are that picture's width and height in pixels, and
 * then the x and y of the region's centre and its width and height, as shares of those. The region
 * is the face's box, cut to the picture.
 */
FM_API fm_status_t fm_sightings_region(const fm_sightings_t *sightings, size_t index,
                                       double *region, size_t capacity);

FM_END_DECLS

#endif
