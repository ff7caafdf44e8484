/* Trains one part of the face finder. tools/train-builtin runs it for each part in turn. */
#include "train.h"

#include "core/file.h"
#include "core/save.h"
#include "face/cascade/finder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PART = 1, FINDER, LANDMARKS, BACKGROUNDS, VALIDATION_BACKGROUNDS, ARGUMENT_COUNT };
enum { CASCADE, STEPS, JUDGE };

static const char usage[] =
    "usage: train-finder cascade|steps|judge FINDER LANDMARKS BACKGROUNDS VALIDATION_BACKGROUNDS\n"
    "  FINDER       made by `cascade`, and updated by `steps` and then `judge`\n"
    "  LANDMARKS    a CSV with a title line: the path of an aligned face, and its 28 points\n"
    "  BACKGROUNDS  lists of pictures without faces, a path a line\n";

static void read_finder(const char *path, fm_cascade_finder *finder)
{
    void *bytes = NULL;
    size_t size = 0;
    fm_arena arena = {0};
    const fm_cascade_finder *loaded = NULL;
    require(fm_file_read(path, SIZE_MAX / 2, "none", &bytes, &size));
    require(fm_cascade_finder_load(bytes, size, &arena, &loaded));
    *finder = *loaded;
    fm_arena_free(&arena);
    free(bytes);
}

static void write_finder(const char *path, const fm_cascade_finder *finder)
{
    void *bytes = NULL;
    size_t size = 0;
    require(fm_cascade_finder_save(finder, &bytes, &size));
    require(fm_file_write(path, (fm_blob){bytes, size}, FM_FILE_PUBLIC, NULL));
    free(bytes);
}

int main(int argc, char **argv)
{
    const int part = argc == ARGUMENT_COUNT
                         ? fm_choice_index("cascade|steps|judge", argv[PART], strlen(argv[PART]))
                         : -1;
    if (part < 0) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);

    static fm_cascade_finder finder;
    if (part != CASCADE)
        read_finder(argv[FINDER], &finder);
    static training_corpus corpus;
    corpus = corpus_load(argv[LANDMARKS], argv[BACKGROUNDS], argv[VALIDATION_BACKGROUNDS]);
    fm_random random = {(uint64_t)part};
    if (part == CASCADE)
        train_cascade(&corpus, &random, &finder.cascade);
    else if (part == STEPS)
        train_steps(&corpus, &random, &finder.regressor);
    else
        train_judge(&corpus, &finder.cascade, &random, &finder.regressor);
    write_finder(argv[FINDER], &finder);
    return EXIT_SUCCESS;
}
