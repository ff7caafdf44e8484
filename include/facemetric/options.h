/**
 * @file
 * Settings, as string keys and values.
 *
 * A key is `[branch.B.][set.S.|layer.L.]name`, each number counted from 0. Without a prefix it
 * covers every branch, feature set or layer. Of the settings that cover a place, the latest wins,
 * so `rbm.hidden=300` overrides whatever a preset says for single branches.
 *
 * Options are values: a call never changes them, and its result depends only on what
 * fm_options_get() gives. A few keys are empty by default, which leaves them to the model, the
 * network or the call.
 *
 * One handle may serve several calls: each takes the keys that concern it, and keeps no reference
 * to the handle. Training and importing warn of their keys that had no effect, such as
 * `isa.dropout` for an RBM. fm_options_ignored() tells of every other key. It names the kinds of
 * call so:
 *
 * | Word        | Calls                                                                           |
 * |-------------|---------------------------------------------------------------------------------|
 * | `train`     | fm_trainer_create()                                                             |
 * | `extract`   | fm_extractor_create()                                                           |
 * | `import`    | fm_model_import_network()                                                       |
 * | `liveness`  | fm_model_import_liveness()                                                      |
 * | `calibrate` | Those that calibrate on pictures                                                |
 * | `load`      | Those that load a model                                                         |
 * | `read`      | Those that make an image                                                        |
 * | `detect`    | Those that look for faces in a photo with a model                               |
 * | `batch`     | Those that detect or embed a list of pictures                                   |
 * | `verify`    | Those that decide on a pair                                                     |
 * | `open`      | Those that make, load or open a gallery or an album                             |
 * | `enroll`    | fm_gallery_enroll_result()                                                      |
 * | `search`    | Those that search a gallery                                                     |
 * | `cluster`   | Those that group faces                                                          |
 * | `album`     | fm_album_update()                                                               |
 * | `visit`     | fm_visit_create()                                                               |
 *
 * Threads: one at a time to change it; any number to read it.
 */
#ifndef FACEMETRIC_OPTIONS_H
#define FACEMETRIC_OPTIONS_H

#include <facemetric/status.h>

FM_BEGIN_DECLS

/** A set of options. */
typedef struct fm_options fm_options_t;

/** The columns of the table of options. */
typedef enum fm_option_field {
    FM_OPTION_NAME = 0,    /**< The key without a prefix. */
    FM_OPTION_TYPE = 1,    /**< "boolean", "integer", "number", "choice", "size", "numbers"... */
    FM_OPTION_RANGE = 2,   /**< "LOW..HIGH", or the choices with `|` between them, or empty. */
    FM_OPTION_DEFAULT = 3, /**< The value where neither the preset nor the caller sets one. */
    FM_OPTION_SCOPE = 4,   /**< The finest prefix it takes: "branch", "set" or "layer". With none,
                              "model"   if models store it, or else "call". */
    FM_OPTION_HELP = 5,    /**< What it does. */
    FM_OPTION_CALLS = 6    /**< The kinds of call that take it, with spaces between them. */
} fm_option_field_t;

/**
 * Starts from a preset: "rbm", "rbm-paper", "isa" or "isa-paper".
 *
 * @param preset  Optional; NULL is "rbm".
 * @param options Receives the handle.
 */
FM_API fm_status_t fm_options_create(const char *preset, fm_options_t **options);

/** Frees the options. */
FM_API void fm_options_destroy(fm_options_t *options);

/**
 * Sets one key. An unknown key or a value out of range is FM_ERROR_ARGUMENT, and the message
 * suggests the nearest key or gives the range.
 */
FM_API fm_status_t fm_options_set(fm_options_t *options, const char *key, const char *value);

/** Gives the value that holds for a key, valid until the options are changed or destroyed. */
FM_API fm_status_t fm_options_get(const fm_options_t *options, const char *key, const char **value);

/**
 * The key of a setting that was made with fm_options_set() and that these calls ignore: none of
 * them takes it, or another setting leaves it without effect. Limits are never listed, and a
 * trainer warns by itself of its keys that have no effect.
 *
 * @param options The options.
 * @param calls   Kinds of call with spaces between them, such as "detect search". NULL is all.
 * @param index   Counted from 0.
 * @return The key, valid until the options are changed or destroyed; NULL after the last.
 */
FM_API const char *fm_options_ignored(const fm_options_t *options, const char *calls, size_t index);

/** fm_options_ignored(), for all kinds of call. */
FM_API const char *fm_options_unused(const fm_options_t *options, size_t index);

/** One cell of the table of options, as a static string; NULL after the last row. */
FM_API const char *fm_options_describe(size_t row, fm_option_field_t field);

FM_END_DECLS

#endif
