#include "session.h"

#include "input/encoding.h"
#include "support/cpus.h"
#include "support/escape.h"
#include "support/json.h"
#include "support/numbers.h"
#include "work/default_model.h"

#include <string.h>

enum { MOST_THREADS = 256, DEFAULT_LIST_BYTES = 256000000, DEFAULT_LINE_BYTES = 65536 };

static const size_t DEFAULT_ARRAY_BYTES = 4000000000;

static const char *key_of(const session *run, const char *setting)
{
    return arena_format(run->memory, "%.*s", (int)strcspn(setting, "="), setting);
}

static bool apply_setting(session *run, const char *setting)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return FAIL("--set takes KEY=VALUE, not '%s'; 'facemetric options' lists the keys",
                    setting);
    return check(fm_options_set(run->options, key_of(run, setting), equals + 1));
}

static bool set_count(session *run, const char *key, size_t count)
{
    return check(fm_options_set(run->options, key, arena_format(run->memory, "%zu", count)));
}

/* A flag that is also an option wins over it. */
static bool pass_flag(session *run, flag which, const char *key)
{
    return !given(run, which) || check(fm_options_set(run->options, key, given(run, which)));
}

static bool settle_count(session *run, flag which, const char *key, size_t most, size_t *count)
{
    const char *value = NULL;
    TRY(check(fm_options_get(run->options, key, &value)));
    parse_count(value, count);
    return flag_count(&run->given, which, 0, most, count) && set_count(run, key, *count);
}

bool session_start(session *run)
{
    offer_runtime(run->memory);
    run->json = given(run, FLAG_JSON) != NULL;
    run->max_list_bytes = DEFAULT_LIST_BYTES;
    run->max_line_bytes = DEFAULT_LINE_BYTES;
    run->max_array_bytes = DEFAULT_ARRAY_BYTES;
    TRY(flag_count(&run->given, FLAG_MAX_LIST_BYTES, 1, SIZE_MAX, &run->max_list_bytes));
    TRY(flag_count(&run->given, FLAG_MAX_LINE_BYTES, 1, SIZE_MAX, &run->max_line_bytes));
    TRY(flag_count(&run->given, FLAG_MAX_ARRAY_BYTES, 1, SIZE_MAX, &run->max_array_bytes));
    TRY(check_encoding(given(run, FLAG_ENCODING)));
    const char *preset = given(run, FLAG_PRESET);
    TRY(check(
        fm_options_create(!preset && given(run, FLAG_TEACHER) ? "isa" : preset, &run->options)));
    for (size_t i = 0; i < run->given.setting_count; i++)
        TRY(apply_setting(run, run->given.settings[i]));
    TRY(pass_flag(run, FLAG_FAMILY, "network.family") && pass_flag(run, FLAG_NETWORK, "network") &&
        pass_flag(run, FLAG_FINDER, "finder"));
    TRY(!given(run, FLAG_LIVE) || check(fm_options_set(run->options, "live", "true")));
    TRY(settle_count(run, FLAG_SEED, "seed", UINT32_MAX, &run->seed));
    TRY(settle_count(run, FLAG_THREADS, "threads", MOST_THREADS, &run->threads));
    if (run->threads == 0)
        run->threads = SMALLER(usable_cpus(), MOST_THREADS);
    else if (given(run, FLAG_THREADS))
        set_blas_threads(run->threads);
    return true;
}

void session_end(session *run)
{
    progress_clear();
    fm_trainer_destroy(run->trainer);
    fm_sightings_destroy(run->sightings);
    fm_album_destroy(run->album);
    fm_gallery_destroy(run->gallery);
    release_signals();
    fm_model_destroy(run->model);
    fm_options_destroy(run->options);
    arena_free(run->memory);
}

bool wants_live(const session *run)
{
    const char *value = "";
    fm_options_get(run->options, "live", &value);
    return *value && strstr("true yes on 1", value);
}

bool set_seed(session *run, size_t seed)
{
    return set_count(run, "seed", (uint32_t)seed);
}

bool load_model(session *run)
{
    const char *asked = given(run, given(run, FLAG_TEACHER) ? FLAG_TEACHER : FLAG_MODEL);
    const char *path = asked ? named_model(run->memory, asked) : default_model(run->memory);
    run->model_name = path ? path : "builtin";
    if (!path || (strcmp(path, "builtin") == 0 && !fm_path_is_model(path)))
        return check(fm_model_load_builtin(&run->model));
    const fm_status_t status = fm_model_load(path, run->options, &run->model);
    if (status != FM_OK && !asked)
        return FAIL("%s. That is the default model: fetch it again, or give -m builtin",
                    fm_last_error());
    if (status == FM_ERROR_NOT_FOUND && (strcmp(path, "sface") == 0 || strcmp(path, "dlib") == 0))
        return FAIL("that network has not been fetched; run 'facemetric fetch %s'", path);
    return check(status);
}

static void close_gallery(session *run)
{
    fm_gallery_destroy(run->gallery);
    run->gallery = NULL;
}

/* To open a gallery reads less of it than to load it, but may wait for its lock. */
static fm_status_t read_gallery(session *run, bool only_model)
{
    const char *path = given(run, FLAG_GALLERY);
    fm_status_t status = only_model ? fm_gallery_open(path, NULL, run->options, &run->gallery)
                                    : fm_gallery_load(path, run->options, &run->gallery);
    if (status != FM_OK)
        return status;
    warn_for_library();
    run->model_name = path;
    status = fm_gallery_model(run->gallery, &run->model);
    if (only_model)
        close_gallery(run);
    return status;
}

bool load_gallery(session *run)
{
    return require_flag(&run->given, FLAG_GALLERY) && check(read_gallery(run, false));
}

bool load_gallery_or_model(session *run, bool to_enroll)
{
    const char *path = given(run, FLAG_GALLERY);
    const fm_status_t status = path ? read_gallery(run, to_enroll) : FM_ERROR_NOT_FOUND;
    run->is_gallery_new = to_enroll && status == FM_ERROR_NOT_FOUND;
    if (!path || run->is_gallery_new)
        return load_model(run);
    TRY(check(status));
    if (!given(run, FLAG_MODEL))
        return true;
    fm_model_t *stored = run->model;
    const char *own = arena_format(run->memory, "%s", fm_model_info(stored, "fingerprint"));
    run->model = NULL;
    const bool is_loaded = load_model(run);
    if (is_loaded && strcmp(own, fm_model_info(run->model, "replaces")) == 0) {
        fm_model_destroy(run->model);
        run->model = stored;
        run->model_name = path;
        return true;
    }
    fm_model_destroy(stored);
    TRY(is_loaded);
    return strcmp(own, fm_model_info(run->model, "fingerprint")) == 0 ||
           FAIL("'%s' was made with another model than '%s'; leave out -m, or move its people to a "
                "new gallery with 'facemetric migrate'",
                path, given(run, FLAG_MODEL));
}

bool use_album_model(session *run)
{
    fm_model_destroy(run->model);
    run->model_name = given(run, FLAG_INDEX);
    return check(fm_album_model(run->album, &run->model));
}

bool load_album(session *run)
{
    return require_flag(&run->given, FLAG_INDEX) &&
           check(fm_album_open(given(run, FLAG_INDEX), NULL, run->options, &run->album)) &&
           use_album_model(run);
}

bool start_change(session *run, const fm_model_t *model)
{
    const char *path = given(run, FLAG_GALLERY);
    TRY(require_flag(&run->given, FLAG_GALLERY));
    TRY(!path_exists(path) || check_writable(run->memory, path));
    close_gallery(run);
    hold_signals();
    return check(fm_options_set(run->options, "gallery.interruptible", "true")) &&
           check(fm_gallery_open(path, model, run->options, &run->gallery)) &&
           check(fm_gallery_begin(run->gallery));
}

bool finish_change(session *run)
{
    TRY(!is_interrupted() && check(fm_gallery_commit(run->gallery)));
    TRY(!fm_gallery_unsaved(run->gallery) ||
        check(fm_gallery_save(run->gallery, given(run, FLAG_GALLERY))));
    release_signals();
    return true;
}

static bool is_ignored(const session *run, const char *calls, const char *key)
{
    const char *next = NULL;
    for (size_t i = 0; (next = fm_options_ignored(run->options, calls, i)); i++)
        if (strcmp(key, next) == 0)
            return true;
    return false;
}

void warn_of_ignored_settings(const session *run, const char *calls, bool draws)
{
    const char *input = run->model ? fm_model_info(run->model, "input") : "";
    const bool finds_faces = strstr(calls, "batch") && strcmp(input, "photo") == 0;
    calls = arena_format(run->memory, "%s%s%s%s", calls, finds_faces ? " detect" : "",
                         run->trainer ? " train" : "",
                         given(run, FLAG_GALLERY) ? " open"
                         : run->album             ? " open album"
                                                  : "");
    for (size_t i = 0; i < run->given.setting_count; i++) {
        const char *key = key_of(run, run->given.settings[i]);
        const bool own = strcmp(key, "threads") == 0 || (draws && strcmp(key, "seed") == 0);
        if (!own && is_ignored(run, calls, key))
            warn("setting %s had no effect: nothing in this command reads it", key);
    }
}

void json_open_sample(const sample *item)
{
    json_open(NULL, '{');
    json_text("file", item->file);
    if (item->vector)
        json_count("row", item->row);
}

void json_model_used(const session *run)
{
    json_text("model", run->model_name);
    json_text("fingerprint", fm_model_info(run->model, "fingerprint"));
}

void print_model_used(const session *run)
{
    printf("model: ");
    put_plain(stdout, run->model_name, 0);
    putchar('\n');
}

void report_failure(session *run, const sample *item, const char *error)
{
    run->exit_status = EXIT_ERROR;
    if (run->json) {
        json_open_sample(item);
        json_text("error", error);
        json_close('}');
    }
    if (strstr(error, item->name))
        show_error("%s", error);
    else
        show_error("'%s': %s", item->name, error);
}
