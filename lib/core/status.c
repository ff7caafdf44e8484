#include "core/status.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define STRINGIFY(token) #token
#define VERSION_TEXT(major, minor, patch) STRINGIFY(major) "." STRINGIFY(minor) "." STRINGIFY(patch)

static _Thread_local fm_messages messages;

const char *fm_version(void)
{
    return VERSION_TEXT(FM_VERSION_MAJOR, FM_VERSION_MINOR, FM_VERSION_PATCH);
}

const char *fm_last_error(void)
{
    return messages.error;
}

const char *fm_last_warning(size_t index)
{
    return index < messages.warning_count ? messages.warnings[index] : NULL;
}

void fm_free(void *bytes)
{
    free(bytes);
}

fm_messages *fm_thread_messages(void)
{
    return &messages;
}

void fm_enter(void)
{
    messages.error[0] = '\0';
    messages.warning_count = 0;
}

void fm_error_set(const char *format, ...)
{
    /* The arguments may point into the present sentence. */
    char sentence[FM_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    fm_format_list(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    memcpy(messages.error, sentence, strlen(sentence) + 1);
}

fm_status_t fm_error_context(fm_status_t status, const char *context)
{
    if (status != FM_OK)
        fm_error_set("%.600s: %s", context, messages.error);
    return status;
}

fm_status_t fm_fail_errno(const char *action, const char *path)
{
    const int code = errno;
    char reason[128];
    if (strerror_r(code, reason, sizeof reason) != 0)
        fm_format(reason, sizeof reason, "error %d", code);
    fm_error_set("cannot %s %.600s: %s", action, path, reason);
    if (code == ENOENT)
        return FM_ERROR_NOT_FOUND;
    return code == ENOMEM ? FM_ERROR_MEMORY : FM_ERROR_IO;
}

fm_status_t fm_check_capacity(size_t capacity, size_t needed)
{
    if (capacity < needed)
        return FM_FAIL(FM_ERROR_BUFFER, "the buffer holds %zu elements, and %zu are needed",
                       capacity, needed);
    return FM_OK;
}

void fm_warn(const char *format, ...)
{
    if (messages.warning_count == FM_MAX_WARNINGS)
        return;
    char *sentence = messages.warnings[messages.warning_count];
    va_list arguments;
    va_start(arguments, format);
    fm_format_list(sentence, FM_WARNING_SIZE, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < messages.warning_count; i++)
        if (strcmp(messages.warnings[i], sentence) == 0)
            return;
    messages.warning_count++;
}
