/*
 * Draws people who do not exist, under several poses and lightings, as FOLDER/person01/01.pgm.
 * They let tests and first tries run without real faces. They say nothing of accuracy on real ones.
 */
#include "portrait.h"

#include "support/hash.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char USAGE[] =
    "Usage: generate FOLDER [--people N] [--photos N] [--whole] [--seed N]\n\n"
    "  --people N  how many people (default 30)\n"
    "  --photos N  how many photos of each (default 10)\n"
    "  --whole     whole photos, in which the face must be found, instead of cropped faces\n"
    "  --seed N    another seed draws other people (default 0)\n";

static const framing CROP = {.width = 80, .height = 96, .face_scale = 0.76, .wander = 2};
static const framing WHOLE = {.width = 240, .height = 220, .face_scale = 0.9, .wander = 25};

typedef struct {
    const char *folder;
    unsigned long people, photos, seed;
    framing frame;
} order;

static bool read_number(const char *text, unsigned long *number)
{
    char *end = NULL;
    if (!text || *text < '0' || *text > '9')
        return false;
    *number = strtoul(text, &end, 10);
    return !*end;
}

static bool read_order(char **words, order *wanted)
{
    bool understood = true;
    for (; understood && *words; words += understood) {
        if (strcmp(*words, "--people") == 0)
            understood = read_number(*++words, &wanted->people);
        else if (strcmp(*words, "--photos") == 0)
            understood = read_number(*++words, &wanted->photos);
        else if (strcmp(*words, "--seed") == 0)
            understood = read_number(*++words, &wanted->seed);
        else if (strcmp(*words, "--whole") == 0)
            wanted->frame = WHOLE;
        else if (**words != '-' && !wanted->folder)
            wanted->folder = *words;
        else
            understood = false;
    }
    return understood && wanted->folder;
}

static bool complain(const char *path)
{
    fprintf(stderr, "generate: cannot create '%s': %s\n", path, strerror(errno));
    return false;
}

static bool make_folder(const char *path)
{
    return mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 || errno == EEXIST || complain(path);
}

static bool write_pgm(const char *path, framing frame, const uint8_t *pixels)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return complain(path);
    fprintf(file, "P5\n%d %d\n255\n", frame.width, frame.height);
    const bool written = fwrite(pixels, frame.width, frame.height, file) == (size_t)frame.height;
    return (fclose(file) == 0 && written) || complain(path);
}

static bool draw_person(const order *wanted, unsigned long number, uint8_t *pixels)
{
    const uint64_t person = hash_number(hash_number(HASH_START, wanted->seed), number);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/person%02lu", wanted->folder, number);
    bool written = make_folder(path);
    for (unsigned long photo = 1; written && photo <= wanted->photos; photo++) {
        draw_portrait(person, hash_number(person, photo), wanted->frame, pixels);
        snprintf(path, sizeof path, "%s/person%02lu/%02lu.pgm", wanted->folder, number, photo);
        written = write_pgm(path, wanted->frame, pixels);
    }
    return written;
}

int main(int argc, char **argv)
{
    order wanted = {.people = 30, .photos = 10, .frame = CROP};
    if (argc < 2 || !read_order(argv + 1, &wanted)) {
        fputs(USAGE, stderr);
        return 2;
    }
    uint8_t *pixels = calloc(wanted.frame.width, wanted.frame.height);
    bool written = pixels ? make_folder(wanted.folder) : complain(wanted.folder);
    for (unsigned long number = 1; written && number <= wanted.people; number++)
        written = draw_person(&wanted, number, pixels);
    free(pixels);
    return written ? 0 : 2;
}
