/* What the suites need to try an album. */
#ifndef FM_TESTS_FAULTS_ALBUMS_H
#define FM_TESTS_FAULTS_ALBUMS_H

#include "faults.h"

#include "../../examples/generate/portrait.h"

#include <stdio.h>

static inline bool build_has_albums(void)
{
#ifdef HAS_SQLITE
    return tiny_is_supported(TINY_PHOTO);
#else
    return false;
#endif
}

/* A photo of a drawn person, in which the built-in finder sees the face. */
static inline void write_portrait(const char *path)
{
    enum { SIDE = 200 };
    static uint8_t pixels[SIDE * SIDE];
    draw_portrait(1, 1, (framing){SIDE, SIDE, 1}, pixels);
    FILE *file = fopen(path, "wb");
    ck_assert(file && fprintf(file, "P5 %d %d 255\n", SIDE, SIDE) > 0);
    ck_assert(fwrite(pixels, sizeof pixels, 1, file) == 1 && fclose(file) == 0);
}

#endif
