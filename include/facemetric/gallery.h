/**
 * @file
 * Enrolled people: labelled templates, and the model that made them.
 *
 * Each template has a label (the person) and a source (the photo's name, or any id). A person
 * scores by their nearest template. Templates are biometric data, and a new gallery file is
 * readable by its owner only.
 *
 * Any spelling of a label finds its person; see names.h. A person keeps the spelling of their first
 * enrolment. Releases 1.0 and 1.1 could store two spellings as two people. Those stay apart until
 * they are merged, and a call takes the one that is spelled as given.
 *
 * A gallery is stored in one of two ways. A **file** is changed in memory, and is written whole by
 * fm_gallery_save(). A **database**, in SQLite, has each change on the disk when its call returns,
 * and several programs may change it. In both, each call sees what other programs have stored at
 * the path, even if they replaced the file. A replacement with another model is FM_ERROR_CONFLICT.
 * A gallery's **own path** is the one that it was loaded or opened from.
 *
 * A new gallery whose name ends in `.db`, `.sqlite` or `.sqlite3` is a database; an existing one is
 * told by its content. Without SQLite's library, a database is FM_ERROR_UNSUPPORTED. A forked child
 * may go on with a handle, unless a transaction was open, or another thread was changing the
 * gallery or reading it in.
 *
 * Threads: any call from any thread at any time, except fm_gallery_destroy().
 */
#ifndef FACEMETRIC_GALLERY_H
#define FACEMETRIC_GALLERY_H

#include <facemetric/matches.h>
#include <facemetric/model.h>

FM_BEGIN_DECLS

/** A gallery. */
typedef struct fm_gallery fm_gallery_t;

/** A list of a gallery's templates at one moment. Share it freely. */
typedef struct fm_roster fm_roster_t;

/** The false-accept rate that names the nearest person, however far. It needs no calibration. */
#define FM_CLOSED_SET 1.0

/**
 * Makes an empty gallery, which keeps the model alive. `options` is optional: `limit.*`, and
 * `enroll.checks`, which holds for this handle and is not saved.
 */
FM_API fm_status_t fm_gallery_create(const fm_model_t *model, const fm_options_t *options,
                                     fm_gallery_t **gallery);

/**
 * Reads a gallery, with the errors of fm_model_load() and the options of fm_gallery_open(). The
 * handle of a database is live all the same: what is removed through it is gone, without a save.
 *
 * The handle of a file keeps its unsaved changes when another program stores that file. Where both
 * have changed one person, a removal stands, and otherwise the file's version does. If the file is
 * deleted, the handle keeps what it has.
 *
 * A file beyond
 * `gallery.index_bytes` stays open, and a search reads the templates that it needs. If one of them
 * is damaged, the call that meets it is FM_ERROR_FORMAT.
 */
FM_API fm_status_t fm_gallery_load(const char *path, const fm_options_t *options,
                                   fm_gallery_t **gallery);

/** As fm_gallery_load(), from the bytes of such a file. */
FM_API fm_status_t fm_gallery_load_memory(const void *bytes, size_t size,
                                          const fm_options_t *options, fm_gallery_t **gallery);

/**
 * Opens a gallery file for update: waits for the file's lock, reads it, and holds the lock until
 * the handle is destroyed. Changes reach the file with fm_gallery_save(). The wait, for another
 * process or another handle alike, ends after `gallery.lock_timeout` with FM_ERROR_CONFLICT.
 *
 * A database is locked only during a change, and it is then that others wait. A new one is made at
 * once. Its templates are read when they are first needed.
 *
 * @param path    The file.
 * @param model   Optional. Where there is no file yet, the gallery starts empty with this model;
 *                without one, that is FM_ERROR_NOT_FOUND. A file whose model has another
 *                fingerprint is FM_ERROR_CONFLICT. One with another calibration, or without this
 *                model's liveness check, stays as it is, with a warning; see
 * fm_gallery_set_model(). The built-in model also opens a gallery of the built-in model of 1.0
 * and 1.1, which goes on using that earlier model.
 * @param options Optional: `limit.*`, `enroll.checks` and `gallery.*`.
 * @param gallery Receives the handle.
 */
FM_API fm_status_t fm_gallery_open(const char *path, const fm_model_t *model,
                                   const fm_options_t *options, fm_gallery_t **gallery);

/**
 * Writes a gallery file, whole or not at all, under the file's lock. A database that is saved to
 * its own path has nothing to do. To any other path, either kind of gallery writes a copy of either
 * kind, and stays what it was. Within a transaction, a save to the gallery's own path is made by
 * the call that ends the transaction, which then returns the save's status.
 *
 * It is FM_ERROR_CONFLICT, and nothing is written:
 * - to its own file, if another program has stored that in the meantime. That time starts with the
 *   first unsaved change or, if there is none, with the latest load or save. Load it again;
 * - to another path that holds anything but this handle's latest copy, or the very bytes that
 *   fm_gallery_load_memory() was given.
 */
FM_API fm_status_t fm_gallery_save(fm_gallery_t *gallery, const char *path);

/**
 * As fm_gallery_save(), but it replaces whatever the path holds, except a database that is no
 * gallery.
 */
FM_API fm_status_t fm_gallery_force_save(fm_gallery_t *gallery, const char *path);

/** 1 if a file starts as a gallery file does, or as any SQLite database. Only loading it tells
 * more. */
FM_API int fm_path_is_gallery(const char *path);

/** Gives the bytes of a gallery file, never of a database, which the caller frees with fm_free().
 */
FM_API fm_status_t fm_gallery_save_memory(const fm_gallery_t *gallery, void **bytes, size_t *size);

/**
 * 1 if the gallery was read from a file, or saved to one, and has changes that are not saved. A
 * copy to another path or to memory counts as saving them, unless fm_gallery_open() gave the
 * handle.
 */
FM_API int fm_gallery_unsaved(const fm_gallery_t *gallery);

/**
 * Frees the gallery and its lock. It does not save, and adds to this thread's warnings if
 * fm_gallery_unsaved(). A transaction that is open is undone.
 */
FM_API void fm_gallery_destroy(fm_gallery_t *gallery);

/**
 * Makes the changes that follow on this handle one transaction. A database stores them together at
 * the commit, which is much faster, and other writers wait meanwhile. A change that is refused
 * leaves the others standing. Transactions nest.
 *
 * What other programs store is not seen until the transaction ends.
 *
 * Other threads may go on using the handle, and see the changes at once. Their own changes outlast
 * this thread's rollback, but are stored only when the last open transaction ends. To change a name
 * that this transaction has removed, renamed or merged is FM_ERROR_CONFLICT for them.
 */
FM_API fm_status_t fm_gallery_begin(fm_gallery_t *gallery);

/**
 * Ends this thread's latest transaction or, if it has none, the latest of any. If the changes
 * cannot be stored, they are undone.
 */
FM_API fm_status_t fm_gallery_commit(fm_gallery_t *gallery);

/** Ends the transaction that fm_gallery_commit() would, and undoes the changes that its thread has
 * made in it. */
FM_API fm_status_t fm_gallery_rollback(fm_gallery_t *gallery);

/** Gives a handle to the gallery's model, which the caller destroys. */
FM_API fm_status_t fm_gallery_model(const fm_gallery_t *gallery, fm_model_t **model);

/**
 * Takes a copy of its model that is recalibrated, or has a liveness check. One of another
 * fingerprint is FM_ERROR_CONFLICT, and so is one that lacks the present one's check. One that is
 * coarser than the present one, and too coarse to search the present people at the default rate, is
 * FM_ERROR_CALIBRATION.
 */
FM_API fm_status_t fm_gallery_set_model(fm_gallery_t *gallery, const fm_model_t *model);

/**
 * As fm_gallery_set_model(), however coarse the calibration, and even without one or without
 * the liveness check. The fingerprint
 * must still be the same. A search that then fails names the finest rate that it can have.
 */
FM_API fm_status_t fm_gallery_force_model(fm_gallery_t *gallery, const fm_model_t *model);

/**
 * Enrols a picture. If the person already has this very template, nothing changes. Where two
 * faces are of about one size it is FM_ERROR_AMBIGUOUS: crop the picture, or mark the face.
 *
 * It warns of a face with a flaw (see faces.h), of one that is enrolled under another name, and of
 * one that is unlike most of those of its own name. `enroll.checks=refuse` makes the first
 * FM_ERROR_QUALITY, and the others FM_ERROR_DUPLICATE. It also refuses a face that a calibrated
 * model does not verify against its name's templates, at a rate of 1%. The second check costs a
 * search, at a rate of 0.001 or the finest there is; without a calibration it finds only equal
 * templates. `enroll.checks=off` leaves all three out.
 *
 * @param gallery The gallery.
 * @param image   The picture.
 * @param label   The person's name, with more than white space.
 * @param source  Optional: what to list and remove this template by. NULL is the empty string.
 *                Several templates may have one source.
 */
FM_API fm_status_t fm_gallery_enroll(fm_gallery_t *gallery, const fm_image_t *image,
                                     const char *label, const char *source);

/**
 * As fm_gallery_enroll(), for a face that fm_model_embed_pictures() has embedded. Where that
 * picture failed, so does this. Results of a model with another fingerprint are FM_ERROR_CONFLICT.
 *
 * @param gallery The gallery.
 * @param results The results.
 * @param index   The picture.
 * @param face    Its face, counted from 0.
 * @param label   The person's name, with more than white space.
 * @param source  Optional.
 * @param options Optional: an `enroll.checks` that is to differ from the gallery's.
 */
FM_API fm_status_t fm_gallery_enroll_result(fm_gallery_t *gallery, const fm_results_t *results,
                                            size_t index, size_t face, const char *label,
                                            const char *source, const fm_options_t *options);

/**
 * Enrols a template that the gallery's model made, in constant time, and so without the checks of
 * fm_gallery_enroll(). Where the model scales its templates to one length, a shorter one is
 * FM_ERROR_ARGUMENT, and a longer one gives a warning.
 */
FM_API fm_status_t fm_gallery_enroll_template(fm_gallery_t *gallery, const float *face_template,
                                              size_t length, const char *label, const char *source);

/**
 * Removes a person with all their templates, and anybody who is stored under another spelling of
 * the name. A stored label that is given with its stray spaces goes alone. FM_ERROR_NOT_FOUND if
 * there is none of that name. So that no trace stays, a database is then rewritten, as it is after
 * each call that drops a name, a template or metadata; within fm_gallery_begin(), once at the
 * commit. Where the disk has no room for that, the person is removed with a warning. If an
 * administrator has chosen SQLite's write-ahead mode and a reader holds the old pages beyond
 * `gallery.lock_timeout`, the person is removed, but the call is FM_ERROR_CONFLICT. A person can be
 * removed even if their rows are damaged.
 */
FM_API fm_status_t fm_gallery_remove(fm_gallery_t *gallery, const char *label);

/** Removes a person's templates from one source. FM_ERROR_NOT_FOUND if there are none. */
FM_API fm_status_t fm_gallery_remove_source(fm_gallery_t *gallery, const char *label,
                                            const char *source);

/** Gives a person another label. If somebody else has that, it is FM_ERROR_DUPLICATE. */
FM_API fm_status_t fm_gallery_rename(fm_gallery_t *gallery, const char *label,
                                     const char *new_label);

/**
 * Gives all of a person's templates to the person `into`, and removes the first. Both must be
 * enrolled. Their metadata goes along if `into` has none; if the two differ, it is
 * FM_ERROR_CONFLICT. The same label twice is FM_ERROR_ARGUMENT.
 */
FM_API fm_status_t fm_gallery_merge(fm_gallery_t *gallery, const char *label, const char *into);

/** As fm_gallery_merge(), but where their metadata differs, only that of `into` is kept. */
FM_API fm_status_t fm_gallery_force_merge(fm_gallery_t *gallery, const char *label,
                                          const char *into);

/**
 * Stores the caller's own text with an enrolled person, such as an id or JSON, of up to 65,535
 * bytes. It comes back from fm_matches_metadata(). NULL or the empty string removes it, and it
 * goes with their last template.
 */
FM_API fm_status_t fm_gallery_set_metadata(fm_gallery_t *gallery, const char *label,
                                           const char *metadata);

/**
 * As fm_gallery_set_metadata(), but it never replaces or removes any: if the person has other
 * metadata, it is FM_ERROR_DUPLICATE. Call it with each enrolment in one transaction, and roll that
 * back if it fails, so that a second John Smith does not become the first. That needs
 * both of them to have metadata.
 */
FM_API fm_status_t fm_gallery_ensure_metadata(fm_gallery_t *gallery, const char *label,
                                              const char *metadata);

/**
 * Asks who is in a picture. The rate holds for the whole search: the threshold allows for the size
 * of the gallery, and for how alike its own people look; see verdict.h. A gallery can outgrow its
 * calibration, and searches are then FM_ERROR_CALIBRATION. An empty gallery answers "unknown".
 *
 * @param gallery The gallery.
 * @param image   The picture.
 * @param top     List at most this many people; 1 or more.
 * @param rate    The false-accept rate per search, FM_DEFAULT_RATE or FM_CLOSED_SET.
 * @param options Optional: `search.*`, `threshold.rule`, `live`, and any `detect.*` that is to
 *                differ from the model's.
 * @param matches Receives the handle.
 */
FM_API fm_status_t fm_gallery_match(const fm_gallery_t *gallery, const fm_image_t *image,
                                    size_t top, double rate, const fm_options_t *options,
                                    fm_matches_t **matches);

/** As fm_gallery_match(), for a template that fm_gallery_enroll_template() would take. */
FM_API fm_status_t fm_gallery_match_template(const fm_gallery_t *gallery,
                                             const float *face_template, size_t length, size_t top,
                                             double rate, const fm_options_t *options,
                                             fm_matches_t **matches);

/**
 * As fm_gallery_match_template() for each of `count` templates that follow each other, with the
 * same answers, but several times faster: one pass over the gallery serves many. It runs on the
 * calling thread. For the faces of one photo, take fm_gallery_match_faces(). `matches` is an array
 * that receives `count` handles, or after a failure that many NULLs.
 */
FM_API fm_status_t fm_gallery_match_templates(const fm_gallery_t *gallery, const float *templates,
                                              size_t count, size_t length, size_t top, double rate,
                                              const fm_options_t *options, fm_matches_t **matches);

/**
 * As fm_gallery_match_templates(), for the `count` faces of one photo, whose templates follow each
 * other. The rate is for each face. Of the faces that would get one name, the nearest does, or the
 * first of equals, and the others are unknown. FM_CLOSED_SET names each face whatever the others.
 */
FM_API fm_status_t fm_gallery_match_faces(const fm_gallery_t *gallery, const float *templates,
                                          size_t count, size_t length, size_t top, double rate,
                                          const fm_options_t *options, fm_matches_t **matches);

/**
 * As fm_gallery_match_faces(), for the faces that fm_model_embed_pictures() has embedded in one
 * picture. Where that picture failed, so does this. Results of a model with another fingerprint are
 * FM_ERROR_CONFLICT.
 *
 * @param gallery  The gallery.
 * @param results  The results.
 * @param index    The picture.
 * @param top      List at most this many people; 1 or more.
 * @param rate     As for fm_gallery_match().
 * @param options  Optional: `search.*`, `threshold.rule` and `live`. If the results were made
 *                 under `live=true`, that is the default. If not, it is FM_ERROR_ARGUMENT.
 * @param matches  Receives a handle for each face, and NULL in all other places.
 * @param capacity The room in `matches`: at least fm_faces_count() of the picture's faces.
 */
FM_API fm_status_t fm_gallery_match_result(const fm_gallery_t *gallery, const fm_results_t *results,
                                           size_t index, size_t top, double rate,
                                           const fm_options_t *options, fm_matches_t **matches,
                                           size_t capacity);

/**
 * Gives the threshold that a search would use now under `threshold.rule=fixed`. It relates to a
 * search as fm_model_threshold() does to a pair: alone, it holds the rate only for pictures like
 * those of the calibration.
 */
FM_API fm_status_t fm_gallery_threshold(const fm_gallery_t *gallery, double rate,
                                        double *threshold);

/** The number of people; 0 where the stored gallery cannot be read. */
FM_API size_t fm_gallery_person_count(const fm_gallery_t *gallery);

/** The number of templates, likewise. */
FM_API size_t fm_gallery_template_count(const fm_gallery_t *gallery);

/** Lists the templates, by label and then by source: all, or those of the optional `label`. */
FM_API fm_status_t fm_gallery_list(const fm_gallery_t *gallery, const char *label,
                                   fm_roster_t **roster);

/** Frees the list. */
FM_API void fm_roster_destroy(fm_roster_t *roster);

/** The number of templates listed. */
FM_API size_t fm_roster_count(const fm_roster_t *roster);

/** A template's person. */
FM_API const char *fm_roster_label(const fm_roster_t *roster, size_t index);

/** A template's source. */
FM_API const char *fm_roster_source(const fm_roster_t *roster, size_t index);

/** The metadata of a template's person; NULL for none. */
FM_API const char *fm_roster_metadata(const fm_roster_t *roster, size_t index);

/** Copies out a template, for an index of the caller's own. */
FM_API fm_status_t fm_roster_template(const fm_roster_t *roster, size_t index, float *face_template,
                                      size_t capacity);

FM_END_DECLS

#endif
