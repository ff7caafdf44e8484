/* A door that opens once several frames in a row show the same enrolled person.
 *
 *     ffmpeg -i /dev/video0 -s 640x480 -pix_fmt yuyv422 -f rawvideo - | door GALLERY 640 480
 *
 * Agreement guards against one unlucky frame. It is no liveness check: a photo that is held up to
 * the camera opens this door.
 */
#include <facemetric/facemetric.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES_TO_AGREE = 3, BYTES_PER_PIXEL = 2 };

/* Who the latest frames have shown. A result owns its strings, so keeping it keeps the name. */
typedef struct streak {
    fm_matches_t *latest;
    size_t frames;
} streak;

/* Takes over a frame's result, which is NULL for a frame without a face. */
static void count_frame(streak *seen, fm_matches_t *matches)
{
    const char *before = fm_matches_identity(seen->latest);
    const char *now = fm_matches_identity(matches);
    seen->frames = before && now && strcmp(before, now) == 0 ? seen->frames + 1 : 1;
    fm_matches_destroy(seen->latest);
    seen->latest = matches;

    if (now && seen->frames == FRAMES_TO_AGREE) {
        printf("open for %s\n", now);
        fflush(stdout);
    }
}

static fm_status_t watch(const fm_gallery_t *gallery, void *frame, size_t width, size_t height)
{
    const size_t size = width * height * BYTES_PER_PIXEL;
    streak seen = {NULL, 0};
    fm_status_t status = FM_OK;
    while (status == FM_OK && fread(frame, size, 1, stdin) == 1) {
        fm_image_t *image = NULL;
        fm_matches_t *matches = NULL;
        status = fm_image_create(frame, size, width, height, 0, FM_PIXELS_YUYV_VIDEO, NULL, &image);
        if (status == FM_OK)
            status = fm_gallery_match(gallery, image, 1, FM_DEFAULT_RATE, NULL, &matches);
        if (status == FM_ERROR_NO_FACE)
            status = FM_OK;
        count_frame(&seen, matches);
        fm_image_destroy(image);
    }
    fm_matches_destroy(seen.latest);
    return status;
}

int main(int argc, char **argv)
{
    const size_t width = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    const size_t height = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
    if (width == 0 || height == 0 || width > UINT16_MAX || height > UINT16_MAX) {
        fputs("usage: door GALLERY WIDTH HEIGHT < YUYV-FRAMES\n", stderr);
        return EXIT_FAILURE;
    }
    void *frame = calloc(width * height, BYTES_PER_PIXEL);
    if (!frame) {
        perror("door");
        return EXIT_FAILURE;
    }
    fm_gallery_t *gallery = NULL;
    fm_status_t status = fm_gallery_load(argv[1], NULL, &gallery);
    if (status == FM_OK)
        status = watch(gallery, frame, width, height);
    if (status != FM_OK)
        fprintf(stderr, "%s\n", fm_last_error());

    fm_gallery_destroy(gallery);
    free(frame);
    return status == FM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
