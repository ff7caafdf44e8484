/**
 * @file
 * Sorting unlabelled faces by person.
 *
 * There is no threshold to choose: it comes from the model's calibration and the number of faces.
 * In doubt a person is split into several groups, or a face is left out, rather than two people
 * joined. Copies and bursts of one photo count as one piece of evidence. Memory grows with the
 * number of faces, and time with that number times the number of new faces.
 *
 * A program with its own database gives fm_model_regroup() the *facts* that it has stored. album.h
 * is such a database.
 *
 * Threads: share the groups freely. Facts are changed by one at a time.
 */
#ifndef FACEMETRIC_GROUPS_H
#define FACEMETRIC_GROUPS_H

#include <facemetric/gallery.h>

FM_BEGIN_DECLS

/** Faces in groups. These are numbered from 1, the largest first; 0 stands for no group. */
typedef struct fm_groups fm_groups_t;

/**
 * Groups templates by person. A group has two faces or more that are not copies of each other. A
 * model without calibration is FM_ERROR_CALIBRATION.
 *
 * @param model     The model.
 * @param templates `count` of its templates, one after another.
 * @param count     May be 0.
 * @param length    The length of one template.
 * @param photos    Optional: `count` numbers, equal for the faces of one photo. Those are never put
 *                  into one group: of a person who is there twice, one face stays in none.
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
 * label are joined, less the faces whose photo is in the group already.
 */
FM_API fm_status_t fm_gallery_cluster(const fm_gallery_t *gallery, const float *templates,
                                      size_t count, size_t length, const size_t *photos,
                                      const fm_options_t *options, fm_progress_fn progress,
                                      void *user, fm_groups_t **groups);

/** What is known of some faces before they are grouped. */
typedef struct fm_facts fm_facts_t;

/** A fact about a face and a group. All but the first are a user's corrections. */
typedef enum fm_fact {
    FM_FACT_WAS_IN = 0, /**< An earlier grouping put it into this group, or for 0 into none. */
    FM_FACT_IS_IN = 1,  /**< It belongs to this group, even beside another face of its photo. */
    FM_FACT_NOT_IN = 2, /**< It never joins this group, and leaves it if it was in it. */
    FM_FACT_IGNORED = 3 /**< It joins no group, and its template is not read. The group is 0. */
} fm_fact_t;

/**
 * Makes an empty set of facts. New groups get ids above `last_id`, and above every id in a fact.
 * Give the highest id that you have ever stored, so that none is used twice; or else 0.
 */
FM_API fm_status_t fm_facts_create(uint64_t last_id, fm_facts_t **facts);

/** Frees the facts. */
FM_API void fm_facts_destroy(fm_facts_t *facts);

/**
 * Adds a fact. A correction overrides FM_FACT_WAS_IN, and an earlier correction that contradicts
 * it.
 *
 * @param facts The facts.
 * @param face  The face, counted from 0 among the templates that will be grouped.
 * @param fact  What is known of it.
 * @param id    The group's id: from fm_groups_id(), or one of your own from 1 to INT64_MAX / 2.
 */
FM_API fm_status_t fm_facts_add(fm_facts_t *facts, size_t face, fm_fact_t fact, uint64_t id);

/**
 * As fm_model_cluster(), given these facts. A group that has an id keeps it, and keeps its faces
 * even if that is only one. Other faces may join it, but two such groups are never joined: to merge
 * them, give their faces one id. Faces that were in no group are looked at again only where they
 * are near a new or a corrected face, or a group that has grown.
 *
 * A fact about a face beyond `count` is FM_ERROR_ARGUMENT.
 */
FM_API fm_status_t fm_model_regroup(const fm_model_t *model, const float *templates, size_t count,
                                    size_t length, const size_t *photos, const fm_facts_t *facts,
                                    const fm_options_t *options, fm_progress_fn progress,
                                    void *user, fm_groups_t **groups);

/** Frees the groups. */
FM_API void fm_groups_destroy(fm_groups_t *groups);

/** The number of groups, which is also that of the last. */
FM_API size_t fm_groups_count(const fm_groups_t *groups);

/** The group of a face, which is counted from 0 among the templates. It is 0 for a face in none. */
FM_API size_t fm_groups_of(const fm_groups_t *groups, size_t face);

/**
 * A group's id, which stays through fm_model_regroup() while its number changes; 0 for group 0.
 * Without facts, the id is the number.
 */
FM_API uint64_t fm_groups_id(const fm_groups_t *groups, size_t group);

/** The number of faces in a group; for group 0, of those that have none. */
FM_API size_t fm_groups_size(const fm_groups_t *groups, size_t group);

/** The enrolled person whom a group shows, valid as long as the groups; NULL for nobody. */
FM_API const char *fm_groups_label(const fm_groups_t *groups, size_t group);

FM_END_DECLS

#endif
