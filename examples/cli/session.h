/* One run of the command: its settings, and everything that is freed when it ends. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "arguments.h"
#include "input/samples.h"
#include "support/console.h"
#include "support/files.h"

#include <facemetric/facemetric.h>

typedef struct {
    arena *memory;
    arguments given;
    bool json;
    size_t threads, seed;
    size_t max_list_bytes, max_line_bytes, max_array_bytes;
    bool lists_people; /* as in list_source */

    fm_options_t *options;
    fm_model_t *model;
    const char *model_name; /* "builtin", or the model file or the gallery that it came from */
    fm_gallery_t *gallery;
    bool is_gallery_new;
    fm_trainer_t *trainer;
    fm_album_t *album;
    fm_sightings_t *sightings;
    struct scoreboard *swept; /* Under --sweep, an evaluation leaves its figures here. */

    int exit_status; /* for a command that ran to its end */
} session;

/* Reads the flags that every command has. */
bool session_start(session *run);
void session_end(session *run);

/* A flag's value, or NULL. */
static inline const char *given(const session *run, flag which)
{
    return run->given.values[which];
}

/* Whether --live is given, or its option. */
bool wants_live(const session *run);

bool set_seed(session *run, size_t seed);

/* Opens the model of -m or --teacher, or else the default that `fetch` stored, or else the built-in
 * one. */
bool load_model(session *run);

/* Opens the gallery of -g for reading, and its model. */
bool load_gallery(session *run);

/* That, or without -g the model. Where -m is given too, it must be the gallery's. A command
 * that is `to_enroll` gets only the model, and its gallery may be new. */
bool load_gallery_or_model(session *run, bool to_enroll);

/* Opens the index of --index, and its model. */
bool load_album(session *run);

/* Makes the open index's model the session's. */
bool use_album_model(session *run);

/* Between these the gallery is the session's alone, and signals are held. A new one gets the
 * optional `model`. */
bool start_change(session *run, const fm_model_t *model);
bool finish_change(session *run);

/*
 * Names each --set that these kinds of call ignore. It adds those that the session shows: training,
 * opening a gallery, and finding faces. A command that `draws` splits reads the seed itself.
 */
void warn_of_ignored_settings(const session *run, const char *calls, bool draws);

/* Opens a JSON object about a sample, with its `file` and, for a vector, its `row`. */
void json_open_sample(const sample *item);

/* Say which model served: by `model` and `fingerprint` in the open JSON object, or in a line. */
void json_model_used(const session *run);
void print_model_used(const session *run);

/* Reports one bad file among many, and makes the exit status 2. */
void report_failure(session *run, const sample *item, const char *error);

#endif
