/* A door that opens for enrolled people, and for one stranger's visit in a hundred at most.
 *
 *     ffmpeg -s 640x480 -i /dev/video0 -pix_fmt yuyv422 -f rawvideo - | door GALLERY 640 480
 *
 * With a database for a gallery, people are enrolled and removed while it runs. The gallery's
 * model needs a liveness check. With --no-liveness it does not, and a photo then opens the door.
 */
#include <facemetric/facemetric.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_PIXEL = 2 };

/* Such as that the model was calibrated on too few people, or that the frames are grey. */
static void print_warnings(void)
{
    for (size_t i = 0; fm_last_warning(i); i++)
        fprintf(stderr, "warning: %s\n", fm_last_warning(i));
}

static void act_on_decisions(const fm_visit_t *visit)
{
    for (size_t i = 0; i < fm_visit_count(visit); i++) {
        const char *name = fm_matches_identity(fm_visit_matches(visit, i));
        if (!fm_visit_just_decided(visit, i))
            continue;
        if (name)
            printf("open for %s\n", name);
        else if (fm_visit_outcome(visit, i) == FM_VISIT_NOT_LIVE)
            fputs("refused a visitor who is not live\n", stderr);
        print_warnings();
    }
    fflush(stdout);
}

/* Takes the flag out, wherever it stands. */
static int take_flag(const char *flag, int *argc, char **argv)
{
    int kept = 0;
    for (int i = 0; i < *argc; i++)
        if (strcmp(argv[i], flag) != 0)
            argv[kept++] = argv[i];
    const int was_given = kept < *argc;
    *argc = kept;
    return was_given;
}

int main(int argc, char **argv)
{
    const char *live = take_flag("--no-liveness", &argc, argv) ? "false" : "true";
    const size_t width = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    const size_t height = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
    if (width == 0 || height == 0 || width > UINT16_MAX || height > UINT16_MAX) {
        fputs("usage: door [--no-liveness] GALLERY WIDTH HEIGHT < YUYV-FRAMES\n", stderr);
        return EXIT_FAILURE;
    }
    const size_t size = width * height * BYTES_PER_PIXEL;
    void *frame = malloc(size);
    fm_gallery_t *gallery = NULL;
    fm_visit_t *visit = NULL;
    fm_options_t *options = NULL;
    int working = frame && fm_options_create(NULL, &options) == FM_OK &&
                  fm_options_set(options, "live", live) == FM_OK &&
                  fm_gallery_load(argv[1], NULL, &gallery) == FM_OK &&
                  fm_visit_create(gallery, FM_DEFAULT_RATE, options, &visit) == FM_OK;
    print_warnings();
    while (working && fread(frame, size, 1, stdin) == 1) {
        fm_image_t *image = NULL;
        working = fm_image_create(frame, size, width, height, 0, FM_PIXELS_YUYV_VIDEO, NULL,
                                  &image) == FM_OK &&
                  fm_visit_add_frame(visit, image) == FM_OK;
        if (working)
            act_on_decisions(visit);
        fm_image_destroy(image);
    }
    if (!working)
        fprintf(stderr, "%s\n", frame ? fm_last_error() : "out of memory");
    else if (fm_visit_end(visit) == FM_OK)
        act_on_decisions(visit);
    if (gallery && !visit && strcmp(live, "true") == 0)
        fputs("With --no-liveness the door runs without the check, and a photo opens it.\n",
              stderr);
    fm_options_destroy(options);
    fm_visit_destroy(visit);
    fm_gallery_destroy(gallery);
    free(frame);
    return working ? EXIT_SUCCESS : EXIT_FAILURE;
}
