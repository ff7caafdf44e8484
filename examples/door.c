/* A door that opens for enrolled people, and for one stranger's visit in a hundred at most.
 *
 *     ffmpeg -s 640x480 -i /dev/video0 -pix_fmt yuyv422 -f rawvideo - | door GALLERY 640 480
 *
 * With a database for a gallery, people are enrolled and removed while it runs. It makes no
 * liveness check: a photo that is held up to the camera opens this door.
 */
#include <facemetric/facemetric.h>
#include <stdio.h>
#include <stdlib.h>

enum { BYTES_PER_PIXEL = 2 };

static void open_for_the_named(const fm_visit_t *visit)
{
    for (size_t i = 0; i < fm_visit_count(visit); i++) {
        const char *name = fm_matches_identity(fm_visit_matches(visit, i));
        if (name && fm_visit_just_decided(visit, i))
            printf("open for %s\n", name);
    }
    fflush(stdout);
}

/* Such as that the model was calibrated on too few people to keep the rate. */
static void print_warnings(void)
{
    for (size_t i = 0; fm_last_warning(i); i++)
        fprintf(stderr, "warning: %s\n", fm_last_warning(i));
}

int main(int argc, char **argv)
{
    const size_t width = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    const size_t height = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
    if (width == 0 || height == 0 || width > UINT16_MAX || height > UINT16_MAX) {
        fputs("usage: door GALLERY WIDTH HEIGHT < YUYV-FRAMES\n", stderr);
        return EXIT_FAILURE;
    }
    const size_t size = width * height * BYTES_PER_PIXEL;
    void *frame = malloc(size);
    fm_gallery_t *gallery = NULL;
    fm_visit_t *visit = NULL;
    int working = frame && fm_gallery_load(argv[1], NULL, &gallery) == FM_OK &&
                  fm_visit_create(gallery, FM_DEFAULT_RATE, NULL, &visit) == FM_OK;
    print_warnings();
    while (working && fread(frame, size, 1, stdin) == 1) {
        fm_image_t *image = NULL;
        working = fm_image_create(frame, size, width, height, 0, FM_PIXELS_YUYV_VIDEO, NULL,
                                  &image) == FM_OK &&
                  fm_visit_add_frame(visit, image) == FM_OK;
        if (working)
            open_for_the_named(visit);
        fm_image_destroy(image);
    }
    if (!working)
        fprintf(stderr, "%s\n", frame ? fm_last_error() : "out of memory");
    fm_visit_destroy(visit);
    fm_gallery_destroy(gallery);
    free(frame);
    return working ? EXIT_SUCCESS : EXIT_FAILURE;
}
