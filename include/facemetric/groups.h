/**
 * @file
 * Sorting unlabelled faces by person.
 *
 * There is no threshold to choose: it comes from the model's calibration and from the faces
 * themselves. In doubt a person is split into several groups, or a face is left out, rather than
 * two people joined. Memory grows with the number of faces, and time with its square.
 *
 * Threads: share the result freely.
 */
#ifndef FACEMETRIC_GROUPS_H
#define FACEMETRIC_GROUPS_H

#include <facemetric/gallery.h>

FM_BEGIN_DECLS

/** Faces in groups. These are numbered from 1, the largest first; 0 stands for no group. */
typedef struct fm_groups fm_groups_t;

/**
 * Groups templates by person. A group has two faces or more. A model without calibration is
 * FM_ERROR_CALIBRATION.
 *
 * @param model     The model.
 * @param templates `count` of its templates, one after another.
 * @param count     May be 0.
 * @param length    The length of one template.
 * @param photos    Optional: `count` numbers, equal for the faces of one photo. Those are never put
 *                  into one group.
 * @param options   Optional: `threads`.
 * @param progress  Optional.
 * @param user      Optional: passed to `progress`.
 * @param groups    Receives the handle.
 */
FM_API fm_status_t fm_model_cluster(const fm_model_t *model, const float *templates, size_t count,
                                    size_t length, const size_t *photos,
                                    const fm_options_t *options, fm_progress_fn progress,
                                    void *user, fm_groups_t **groups);

/**
 * As fm_model_cluster() with the gallery's model, and the groups of enrolled people carry their
 * labels. A label goes to one group, which may have a single face. The gallery is not changed.
 *
 * Up to 16 faces of a group are searched for, each at a false-accept rate of 0.002 or the finest
 * there is. A label needs a quarter of them, and most of those that got any. Groups that win one
 * label are joined, but for one that shares a photo with the others, which gets none.
 */
FM_API fm_status_t fm_gallery_cluster(const fm_gallery_t *gallery, const float *templates,
                                      size_t count, size_t length, const size_t *photos,
                                      const fm_options_t *options, fm_progress_fn progress,
                                      void *user, fm_groups_t **groups);

/** Frees the groups. */
FM_API void fm_groups_destroy(fm_groups_t *groups);

/** The number of groups, which is also that of the last. */
FM_API size_t fm_groups_count(const fm_groups_t *groups);

/** The group of a face, which is counted from 0 among the templates. Faces with 0 are unrelated. */
FM_API size_t fm_groups_of(const fm_groups_t *groups, size_t face);

/** The number of faces in a group; for group 0, of those that have none. */
FM_API size_t fm_groups_size(const fm_groups_t *groups, size_t group);

/** The enrolled person whom a group shows, valid as long as the groups; NULL for nobody. */
FM_API const char *fm_groups_label(const fm_groups_t *groups, size_t group);

FM_END_DECLS

#endif
