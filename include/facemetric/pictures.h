/**
 * @file
 * A list of pictures, each a file or an image, for the calls that work on many at once:
 * fm_model_embed_pictures(), fm_model_detect_pictures() and fm_trainer_add_pictures().
 *
 * A file is not decoded until such a call reaches it, and each thread then holds one decoded
 * picture at a time. So a list may name more files than would fit into memory.
 *
 * Coordinates in a file are those of the upright picture at its full size, here and in results,
 * whatever `image.max_side` makes of it meanwhile. An image is taken as it is.
 *
 * Threads: one at a time to change it; any number to read it.
 */
#ifndef FACEMETRIC_PICTURES_H
#define FACEMETRIC_PICTURES_H

#include <facemetric/image.h>

FM_BEGIN_DECLS

/** A list of pictures, each with an optional label: the name of the person that it shows. */
typedef struct fm_pictures fm_pictures_t;

/** How a folder's pictures get their labels. */
typedef enum fm_folder_layout {
    FM_FOLDER_UNLABELLED = 0, /**< They get none. */
    FM_FOLDER_BY_PERSON = 1   /**< PERSON/PHOTO: by the first subfolder, so `Ann/2019/b.jpg` is Ann.
                                   Pictures beside those subfolders get none. */
} fm_folder_layout_t;

/** Makes an empty list. */
FM_API fm_status_t fm_pictures_create(fm_pictures_t **pictures);

/** Frees the list. */
FM_API void fm_pictures_destroy(fm_pictures_t *pictures);

/** Appends a file. `label` is optional. */
FM_API fm_status_t fm_pictures_add_file(fm_pictures_t *pictures, const char *path,
                                        const char *label);

/**
 * Appends an image, with the face that is marked on it now. The list shares its pixels, so the
 * image may be marked again or destroyed. `label` is optional.
 */
FM_API fm_status_t fm_pictures_add_image(fm_pictures_t *pictures, const fm_image_t *image,
                                         const char *label);

/**
 * Appends every file below a folder that fm_path_is_picture(): level by level, and within a folder
 * by the bytes of the names. Links are followed, but not in a circle. Hidden files, and what file
 * servers and operating systems leave behind (`@eaDir`, `#recycle`, `__MACOSX`), are passed over.
 *
 * A subfolder that cannot be read gives a warning, and is listed as one picture that will fail.
 * Folders whose names are spellings of one name (see names.h) are one person, whose label is the
 * key of that name.
 *
 * `progress` and `user` are optional.
 */
FM_API fm_status_t fm_pictures_add_folder(fm_pictures_t *pictures, const char *folder,
                                          fm_folder_layout_t layout, fm_progress_fn progress,
                                          void *user);

/** As fm_image_set_landmarks(), for a picture of the list. */
FM_API fm_status_t fm_pictures_set_landmarks(fm_pictures_t *pictures, size_t index,
                                             const float *points, size_t point_count);

/** The number of pictures. */
FM_API size_t fm_pictures_count(const fm_pictures_t *pictures);

/** A picture's file, valid as long as the list; NULL for an image. */
FM_API const char *fm_pictures_path(const fm_pictures_t *pictures, size_t index);

/** A picture's label, valid as long as the list; NULL for none. */
FM_API const char *fm_pictures_label(const fm_pictures_t *pictures, size_t index);

/**
 * 1 if a file's extension or its first bytes are those of a picture, and otherwise 0. Formats that
 * this build cannot decode count too, so that such a photo is reported and not passed over.
 */
FM_API int fm_path_is_picture(const char *path);

FM_END_DECLS

#endif
