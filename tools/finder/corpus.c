#include "corpus.h"

#include "image/image.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 8192, THUMBNAILS_PER_VALIDATION_THUMBNAIL = 25 };

static _Noreturn void fail(const char *subject, const char *reason)
{
    fprintf(stderr, "train-finder: %s: %s\n", subject, reason);
    exit(EXIT_FAILURE);
}

void require(fm_status_t status)
{
    if (status != FM_OK)
        fail("error", fm_last_error());
}

void *require_memory(void *memory)
{
    if (!memory)
        fail("error", fm_last_error());
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return require_memory(fm_alloc(count, size));
}

/* Opens a text file and counts its lines, of which there must be `fewest`. */
static FILE *open_lines(const char *path, size_t fewest, size_t *count)
{
    FILE *file = fopen(path, "r");
    if (!file)
        fail(path, strerror(errno));
    char line[LINE_SIZE];
    *count = 0;
    while (fgets(line, sizeof line, file))
        ++*count;
    if (*count < fewest || fseek(file, 0, SEEK_SET) != 0)
        fail(path, "too few lines, or not a regular file");
    return file;
}

static void read_line(FILE *file, const char *path, char line[LINE_SIZE])
{
    if (!fgets(line, LINE_SIZE, file))
        fail(path, "it changed while it was read");
    line[strcspn(line, "\r\n")] = '\0';
}

static fm_plane load_picture(const char *path)
{
    fm_image_t *image = NULL;
    require(fm_image_load(path, NULL, &image));
    return image->plane;
}

static float read_coordinate(char **comma, const char *line)
{
    char *start = *comma + 1;
    float value = **comma == ',' ? strtof(start, comma) : 0;
    if (*comma <= start)
        fail(line, "expected a path and 56 numbers, with commas between");
    return value;
}

static labelled_thumbnail load_thumbnail(char *line)
{
    labelled_thumbnail thumbnail;
    const size_t path_length = strcspn(line, ",");
    char *comma = line + path_length;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        thumbnail.shape.points[i].x = read_coordinate(&comma, line);
        thumbnail.shape.points[i].y = read_coordinate(&comma, line);
    }
    line[path_length] = '\0';
    thumbnail.picture = load_picture(line);
    return thumbnail;
}

static void load_thumbnails(const char *path, training_corpus *corpus)
{
    size_t count = 0;
    char line[LINE_SIZE];
    FILE *file = open_lines(path, 1 + THUMBNAILS_PER_VALIDATION_THUMBNAIL, &count);
    read_line(file, path, line);
    count--;
    labelled_thumbnail *thumbnails = allocate(count, sizeof *thumbnails);
    for (size_t i = 0; i < count; i++) {
        read_line(file, path, line);
        thumbnails[i] = load_thumbnail(line);
    }
    fclose(file);
    corpus->validation.thumbnail_count = count / THUMBNAILS_PER_VALIDATION_THUMBNAIL;
    corpus->training.thumbnail_count = count - corpus->validation.thumbnail_count;
    corpus->training.thumbnails = thumbnails;
    corpus->validation.thumbnails = thumbnails + corpus->training.thumbnail_count;
}

static void load_backgrounds(const char *path, picture_set *pictures)
{
    FILE *file = open_lines(path, 1, &pictures->background_count);
    fm_pyramid *backgrounds = allocate(pictures->background_count, sizeof *backgrounds);
    for (size_t i = 0; i < pictures->background_count; i++) {
        char line[LINE_SIZE];
        read_line(file, path, line);
        const fm_plane picture = load_picture(line);
        require(fm_pyramid_build(&picture, &backgrounds[i]));
    }
    fclose(file);
    pictures->backgrounds = backgrounds;
}

training_corpus corpus_load(const char *landmarks, const char *training_backgrounds,
                            const char *validation_backgrounds)
{
    training_corpus corpus;
    load_thumbnails(landmarks, &corpus);
    load_backgrounds(training_backgrounds, &corpus.training);
    load_backgrounds(validation_backgrounds, &corpus.validation);
    return corpus;
}
