/* A page of HTML that needs no other file. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "support/output.h"

/* Whether a file starts as these pages do. */
bool is_page(const char *path);

/* Writes all up to the heading. `style` has the page's own rules. */
bool page_open(arena *memory, const char *path, const char *title, const char *style, output *page);
bool page_close(output *page, bool complete);

void put_png(FILE *page, contents png);

#endif
