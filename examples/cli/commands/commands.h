/* Each command is false after an error that ended it. main.c has their usage. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "session.h"

bool command_train(session *run);
bool command_import(session *run);
bool command_verify(session *run);
bool command_enroll(session *run);
bool command_match(session *run);
bool command_cluster(session *run);
bool command_photos_name(session *run);
bool command_photos_move(session *run);
bool command_photos_reject(session *run);
bool command_photos_ignore(session *run);
bool command_photos_merge(session *run);
bool command_photos_forget(session *run);
bool command_photos_find(session *run);
bool command_photos_export(session *run);
bool command_remove(session *run);
bool command_rename(session *run);
bool command_merge(session *run);
bool command_annotate(session *run);
bool command_copy(session *run);
bool command_migrate(session *run);
bool command_calibrate(session *run);
bool command_embed(session *run);
bool command_detect(session *run);
bool command_eval_identify(session *run);
bool command_eval_verify(session *run);
bool command_eval_lfw(session *run);
bool command_info(session *run);
bool command_options(session *run);

/* `cluster` with --index. */
bool update_index(session *run);

/* Becomes the Python package's `fetch`, with these arguments. It returns only if that fails. */
bool pass_fetch_to_python(arena *memory, char *const *words);

/* A model's facts, as members of the open JSON object. */
void json_model(const fm_model_t *model);

/* Ends a result about the session's gallery with its size: the JSON object, or the line. */
void finish_gallery_result(const session *run);

/* A whole result of that kind, which says that `count` were enrolled, or whatever `change` is. */
void print_change(const session *run, const char *change, size_t count);

#endif
