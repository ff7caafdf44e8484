#include "support/json.h"

#include "support/console.h"
#include "support/escape.h"

#include <math.h>

static int depth;
static bool follows_value;

static void start_value(const char *key)
{
    if (follows_value)
        fputs(", ", stdout);
    if (key) {
        put_json(stdout, key);
        fputs(": ", stdout);
    }
    follows_value = true;
}

void json_open(const char *key, char bracket)
{
    if (depth++ == 0)
        progress_clear();
    start_value(key);
    putchar(bracket);
    follows_value = false;
}

void json_close(char bracket)
{
    putchar(bracket);
    follows_value = --depth > 0;
    if (depth == 0)
        putchar('\n');
}

void json_text(const char *key, const char *text)
{
    start_value(key);
    if (text)
        put_json(stdout, text);
    else
        fputs("null", stdout);
}

void json_number(const char *key, double number)
{
    if (!isfinite(number)) {
        json_text(key, NULL);
        return;
    }
    start_value(key);
    printf("%.9g", number);
}

void json_count(const char *key, size_t count)
{
    start_value(key);
    printf("%zu", count);
}

void json_flag(const char *key, bool flag)
{
    start_value(key);
    fputs(flag ? "true" : "false", stdout);
}

void json_pixels(const char *key, const float *values, size_t count)
{
    if (!values) {
        json_text(key, NULL);
        return;
    }
    json_open(key, '[');
    for (size_t i = 0; i < count; i++)
        json_number(NULL, round(100.0 * values[i]) / 100);
    json_close(']');
}
