#include "work/page.h"

#include "support/console.h"

#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>facemetric report</title><link rel=\"icon\" href=\"data:,\">\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff }\n"
    "body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.6rem; margin-bottom: 0 } h2 { font-size: 1.1rem; margin: 1.8rem 0 .4rem }\n"
    "figure { margin: 0 } small, figcaption { color: #55606e }\n";

bool is_page(const char *path)
{
    char start[sizeof HEAD] = {0};
    const size_t size = (size_t)(strstr(HEAD, "</title>") - HEAD);
    return peek_file(path, start, size) == size && memcmp(start, HEAD, size) == 0;
}

bool page_open(arena *memory, const char *path, const char *title, const char *style, output *page)
{
    TRY(output_open(memory, path, page));
    fprintf(page->file, "%s%s</style></head><body>\n<h1>%s</h1>\n", HEAD, style, title);
    return true;
}

bool page_close(output *page, bool complete)
{
    fprintf(page->file,
            "<p><small>Made by facemetric %s. This page holds pictures and names from the data: "
            "share it only as you would share those.</small></p>\n</body></html>\n",
            fm_version());
    return output_close(page, complete);
}

static void put_base64(FILE *page, contents data)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < data.size; at += 3) {
        const size_t taken = SMALLER(data.size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < taken ? (uint8_t)data.bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(i <= taken ? DIGITS[bits >> (18 - 6 * i) & 63] : '=', page);
    }
}

void put_png(FILE *page, contents png)
{
    fputs("<img alt=\"\" src=\"data:image/png;base64,", page);
    put_base64(page, png);
    fputs("\">", page);
}
