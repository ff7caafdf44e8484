/* A login for one user. It exits with 0 if it has enrolled or recognised them, and else with 1.
 *
 *     camera() { ffmpeg -loglevel quiet -s 640x480 -i /dev/video0 -pix_fmt yuyv422 -f rawvideo -; }
 *     camera | login enroll me.fmg 640 480 MODEL
 *     camera | login unlock me.fmg 640 480
 *
 * MODEL is a file with a liveness check, such as `facemetric fetch -o MODEL` writes.
 */
#include <facemetric/facemetric.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_PIXEL = 2, PHOTOS = 5, FRAMES_BETWEEN_PHOTOS = 3, MOST_FRAMES = 300 };

static const double RATE = 0.001; /* of strangers' attempts that succeed */

typedef struct {
    size_t width, height, frames;
    void *pixels;
    fm_image_t *frame;
} camera;

/* False after the last frame, or once the attempt has taken too long. */
static int next_frame(camera *source)
{
    const size_t size = source->width * source->height * BYTES_PER_PIXEL;
    fm_image_destroy(source->frame);
    source->frame = NULL;
    return source->frames++ < MOST_FRAMES && fread(source->pixels, size, 1, stdin) == 1 &&
           fm_image_create(source->pixels, size, source->width, source->height, 0,
                           FM_PIXELS_YUYV_VIDEO, NULL, &source->frame) == FM_OK;
}

static int succeeds(fm_status_t status)
{
    for (size_t i = 0; fm_last_warning(i); i++)
        fprintf(stderr, "warning: %s\n", fm_last_warning(i));
    if (status != FM_OK)
        fprintf(stderr, "%s\n", fm_last_error());
    return status == FM_OK;
}

/* A frame that is poor, or shows somebody else than the earlier ones, is passed over. */
static int take_photos(camera *source, fm_gallery_t *gallery)
{
    size_t due = 0;
    while (fm_gallery_template_count(gallery) < PHOTOS && next_frame(source))
        if (source->frames >= due &&
            fm_gallery_enroll(gallery, source->frame, "user", NULL) == FM_OK)
            due = source->frames + FRAMES_BETWEEN_PHOTOS;
    const int is_enough = fm_gallery_template_count(gallery) == PHOTOS;
    if (!is_enough)
        fputs("too few good frames: face the camera, alone and in good light\n", stderr);
    return is_enough;
}

/* To save a new gallery never replaces an earlier one. */
static int enroll(camera *source, fm_options_t *options, const char *path, const char *model_path)
{
    fm_model_t *model = NULL;
    fm_gallery_t *gallery = NULL;
    const int done = succeeds(fm_model_load(model_path, NULL, &model)) &&
                     succeeds(fm_options_set(options, "enroll.checks", "refuse")) &&
                     succeeds(fm_gallery_create(model, options, &gallery)) &&
                     take_photos(source, gallery) && succeeds(fm_gallery_save(gallery, path)) &&
                     puts("enrolled") >= 0;
    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
    return done;
}

/* The first decision ends the attempt. */
static fm_visit_outcome_t decision_of(const fm_visit_t *visit)
{
    for (size_t i = 0; i < fm_visit_count(visit); i++)
        if (fm_visit_just_decided(visit, i))
            return fm_visit_outcome(visit, i);
    return FM_VISIT_PENDING;
}

static int unlock(camera *source, fm_options_t *options, const char *path)
{
    fm_gallery_t *gallery = NULL;
    fm_visit_t *visit = NULL;
    fm_visit_outcome_t outcome = FM_VISIT_PENDING;
    int working = succeeds(fm_options_set(options, "live", "true")) &&
                  succeeds(fm_options_set(options, "visit.min_frames", "5")) &&
                  succeeds(fm_options_set(options, "visit.deadline", "90")) &&
                  succeeds(fm_gallery_load(path, NULL, &gallery)) &&
                  succeeds(fm_visit_create(gallery, RATE, options, &visit));
    while (working && outcome == FM_VISIT_PENDING) {
        const int has_frame = next_frame(source);
        working =
            succeeds(has_frame ? fm_visit_add_frame(visit, source->frame) : fm_visit_end(visit)) &&
            has_frame;
        outcome = decision_of(visit);
    }
    if (visit)
        puts(outcome == FM_VISIT_NAMED      ? "unlocked"
             : outcome == FM_VISIT_NOT_LIVE ? "refused: not live"
                                            : "refused: not recognised");
    fm_visit_destroy(visit);
    fm_gallery_destroy(gallery);
    return outcome == FM_VISIT_NAMED;
}

int main(int argc, char **argv)
{
    const int enrolls = argc == 6 && strcmp(argv[1], "enroll") == 0;
    camera source = {0};
    if (enrolls || (argc == 5 && strcmp(argv[1], "unlock") == 0))
        source = (camera){strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10)};
    if (!source.width || !source.height || source.width > UINT16_MAX ||
        source.height > UINT16_MAX) {
        fputs("usage: login enroll GALLERY WIDTH HEIGHT MODEL < YUYV-FRAMES\n"
              "       login unlock GALLERY WIDTH HEIGHT < YUYV-FRAMES\n",
              stderr);
        return EXIT_FAILURE;
    }
    source.pixels = malloc(source.width * source.height * BYTES_PER_PIXEL);
    fm_options_t *options = NULL;
    const int done =
        source.pixels && succeeds(fm_options_create(NULL, &options)) &&
        (enrolls ? enroll(&source, options, argv[2], argv[5]) : unlock(&source, options, argv[2]));
    fm_options_destroy(options);
    fm_image_destroy(source.frame);
    free(source.pixels);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
