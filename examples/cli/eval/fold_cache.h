/* Finished folds, kept so that a stopped run resumes. */
#ifndef CLI_FOLD_CACHE_H
#define CLI_FOLD_CACHE_H

#include "eval/lfw_protocol.h"
#include "eval/trials.h"

typedef struct {
    const char *fingerprint; /* of the fold's model */
    double threshold;        /* the distance at which its probability is 0.5 */
    trial_list trials;
} fold_result;

typedef struct {
    arena *memory;
    const char *folder; /* NULL with --no-cache */
    uint64_t key;
} fold_cache;

/*
 * The key covers the library's own bytes, the preset, the settings, the seed, the protocol, and
 * every picture's bytes, label and landmarks.
 */
bool fold_cache_open(session *run, const lfw_protocol *lfw, fold_cache *cache);

/* Fills in the result, whose trials are already listed. False, in silence, if it is not there. */
bool fold_cache_read(const fold_cache *cache, size_t fold, fold_result *result);

bool fold_cache_write(const fold_cache *cache, size_t fold, const fold_result *result);

#endif
