/*
 * A liveness network looks for what gives a picture away: its border, the hand that holds it, and
 * the texture of paper or a screen. So it sees the face's box enlarged, and not aligned. As in
 * Minivision's training, that window is shrunk until it fits into the frame and then moved inside,
 * and it is sampled without anti-aliasing, which would take the texture out.
 */
#include "face/liveness.h"

#include "core/parameters.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_SIDE = 80, FEWEST_CLASSES = 2, MOST_CLASSES = 8 };

/* The networks expect a detector's box, whose area is that of a square this much wider than ours.
 */
static const float DETECTOR_BOX = 1 / 0.92F;

static const float SMALLEST_FACE = 32, LEAST_CONTEXT = 1.5F, MOST_ROLL = (float)M_PI / 4;

/* In a grey picture, red and blue differ from green by less than this on average. */
static const double LEAST_CHROMA = 1;

static const fm_kind KIND = {"liveness", 1};

static fm_status_t configure(fm_parameters *source, const fm_blob *files, fm_arena *arena,
                             fm_liveness_check *made)
{
    const fm_kind *kind = NULL;
    FM_TRY(fm_parameter_kind(source, (const fm_kind *const[]){&KIND, NULL}, "check", KIND.name,
                             sizeof "liveness" - 1, &kind));
    made->count = fm_parameter_numbers(source, FM_KEY_LIVENESS_CONTEXT, made->contexts,
                                       FM_COUNT_OF(made->contexts));
    if (made->count == 0)
        return FM_FAIL(FM_ERROR_FORMAT, "the liveness check has no network");
    made->reversed = fm_parameter_choice(source, FM_KEY_LIVENESS_CHANNELS) == FM_CHANNELS_BGR;
    FM_TRY(fm_parameter_channels(source, FM_KEY_LIVENESS_MEAN, made->means));
    FM_TRY(fm_parameter_channels(source, FM_KEY_LIVENESS_SCALE, made->scales));
    made->live_class = fm_parameter_count(source, FM_KEY_LIVENESS_CLASS);
    made->threshold = fm_parameter_number(source, FM_KEY_LIVENESS_THRESHOLD);
    for (size_t i = 0; i < made->count; i++) {
        const fm_blob file =
            fm_parameter_bytes(source, "liveness.onnx", files ? files[i] : (fm_blob){0});
        const fm_blob kept = {fm_arena_copy(arena, file.bytes, file.size, 1), file.size};
        FM_TRY(kept.bytes ? fm_network_new(kept, arena, &made->networks[i]) : FM_ERROR_MEMORY);
    }
    return FM_OK;
}

static fm_status_t build(fm_parameters source, const fm_blob *files, fm_arena *arena,
                         const fm_liveness_check **check)
{
    fm_liveness_check *made = FM_NEW(arena, fm_liveness_check, 1);
    if (!made)
        return FM_ERROR_MEMORY;
    const fm_status_t status =
        fm_parameters_close(&source, configure(&source, files, arena, made), "liveness check");
    made->record = (fm_blob){source.record.bytes, source.record.size};
    *check = made;
    FM_TRY(fm_arena_adopt(arena, source.record.bytes, free));
    return status;
}

fm_status_t fm_liveness_make(const fm_blob *files, const fm_options_t *options, fm_arena *arena,
                             const fm_liveness_check **check)
{
    return build((fm_parameters){.options = options, .place = FM_WHOLE_MODEL}, files, arena, check);
}

fm_status_t fm_liveness_read(fm_blob record, fm_arena *arena, const fm_liveness_check **check)
{
    fm_reader stored = {record.bytes, record.size};
    return build((fm_parameters){&stored}, NULL, arena, check);
}

/* The side of the box that a detector would give. */
static float side_of(fm_box box)
{
    return DETECTOR_BOX * sqrtf(fm_box_area(box));
}

static fm_box window_around(fm_box box, float context, fm_plane frame)
{
    const float width = (float)frame.width, height = (float)frame.height;
    const float side = fminf(context * side_of(box), fminf(width, height));
    return (fm_box){FM_CLAMP(box.x + (box.width - side) / 2, 0, width - side),
                    FM_CLAMP(box.y + (box.height - side) / 2, 0, height - side), side, side};
}

/* The two pixels between which sample i of `count` lies, and the share of the second. */
typedef struct {
    int first, second;
    float share;
} tap;

static tap tap_at(float start, float length, int i, int count, int pixels)
{
    const float centre = start + ((float)i + 0.5F) * length / (float)count;
    const float at = FM_CLAMP(centre - 0.5F, 0, (float)pixels - 1);
    return (tap){(int)at, FM_MIN((int)at + 1, pixels - 1), at - floorf(at)};
}

static void sample(fm_plane source, fm_box window, fm_plane target)
{
    for (int y = 0; y < target.height; y++) {
        const tap down = tap_at(window.y, window.height, y, target.height, source.height);
        const uint8_t *upper = fm_plane_row(source, down.first);
        const uint8_t *lower = fm_plane_row(source, down.second);
        for (int x = 0; x < target.width; x++) {
            const tap at = tap_at(window.x, window.width, x, target.width, source.width);
            const float top =
                (float)upper[at.first] + at.share * (float)(upper[at.second] - upper[at.first]);
            const float bottom =
                (float)lower[at.first] + at.share * (float)(lower[at.second] - lower[at.first]);
            fm_plane_row(target, y)[x] = (uint8_t)(top + down.share * (bottom - top) + 0.5F);
        }
    }
}

static bool is_grey(const fm_rgb *crop)
{
    const size_t area = fm_size_area(fm_plane_size(crop->channels[0]));
    size_t chroma = 0;
    for (size_t c = 0; c < 3; c += 2)
        for (size_t i = 0; i < area; i++)
            chroma += (size_t)abs(crop->channels[c].pixels[i] - crop->channels[1].pixels[i]);
    return (double)chroma < 2 * LEAST_CHROMA * (double)area;
}

static fm_status_t new_crop(fm_network *network, fm_arena *scratch, fm_rgb *crop)
{
    fm_network_shape shape;
    FM_TRY(fm_network_open(network, &shape));
    if (shape.channels != 3)
        return FM_FAIL(FM_ERROR_FORMAT, "the liveness network does not take a colour picture");
    *crop = fm_rgb_new(scratch, shape.size.width ? shape.size.width : USUAL_SIDE,
                       shape.size.height ? shape.size.height : USUAL_SIDE, 3);
    return scratch->failed ? FM_ERROR_MEMORY : FM_OK;
}

/* The softmax, unless the network ends with one. */
static double probability_of(fm_tensor output, size_t wanted)
{
    double sum = 0, odds = 0;
    bool has_negative = false;
    for (size_t i = 0; i < output.count; i++) {
        sum += output.values[i];
        odds += exp((double)output.values[i] - output.values[wanted]);
        has_negative |= output.values[i] < 0;
    }
    return !has_negative && fabs(sum - 1) < 1e-4 ? output.values[wanted] : 1 / odds;
}

static fm_status_t run(const fm_liveness_check *check, size_t network, const fm_rgb *crop,
                       fm_arena *scratch, double *probability)
{
    fm_network_picture picture = {.size = fm_plane_size(crop->channels[0])};
    for (size_t c = 0; c < 3; c++) {
        picture.planes[c] = crop->channels[check->reversed ? 2 - c : c];
        picture.means[c] = check->means[c];
        picture.scales[c] = check->scales[c];
    }
    fm_tensor output;
    FM_TRY(fm_network_run(check->networks[network], &picture, NULL, 1, scratch, &output));
    if (output.count < FEWEST_CLASSES || output.count > MOST_CLASSES)
        return FM_FAIL(FM_ERROR_FORMAT,
                       "it gives %zu values, and a liveness network gives one for each of %d to %d "
                       "classes",
                       output.count, FEWEST_CLASSES, MOST_CLASSES);
    if (check->live_class >= output.count)
        return FM_FAIL(FM_ERROR_FORMAT, "it has %zu classes, so liveness.class must be below that",
                       output.count);
    *probability = probability_of(output, check->live_class);
    return isnan(*probability)
               ? FM_FAIL(FM_ERROR_FORMAT, "the liveness network gave values that are not finite")
               : FM_OK;
}

fm_status_t fm_liveness_try(const fm_liveness_check *check, size_t network)
{
    fm_arena scratch = {0};
    fm_rgb blank;
    fm_status_t status = new_crop(check->networks[network], &scratch, &blank);
    if (status == FM_OK)
        status = run(check, network, &blank, &scratch, &(double){0});
    fm_arena_free(&scratch);
    return status;
}

static const char *obstacle_in(fm_plane frame, const fm_detection *face)
{
    const float side = sqrtf(fm_box_area(face->box));
    if (!(side >= SMALLEST_FACE))
        return "the face is too small";
    if (LEAST_CONTEXT * side > (float)FM_MIN(frame.width, frame.height))
        return "the picture shows too little around the face";
    return fabsf(fm_shape_roll(&face->shape)) > MOST_ROLL ? "the face is not upright" : NULL;
}

static fm_status_t judge(const fm_liveness_check *check, const fm_image_t *image, fm_box box,
                         fm_arena *scratch, fm_liveness *found)
{
    fm_rgb frame, crop;
    FM_TRY(fm_image_colour(image, &frame));
    double sum = 0;
    for (size_t i = 0; i < check->count; i++) {
        FM_TRY(new_crop(check->networks[i], scratch, &crop));
        const fm_box window = window_around(box, (float)check->contexts[i], image->plane);
        for (size_t c = 0; c < 3; c++)
            sample(frame.channels[c], window, crop.channels[c]);
        if (is_grey(&crop)) {
            found->obstacle = "the picture is grey";
            return FM_OK;
        }
        double probability = 0;
        FM_TRY(run(check, i, &crop, scratch, &probability));
        sum += probability;
    }
    found->score = (float)(sum / (double)check->count);
    found->judged = true;
    found->live = found->score >= check->threshold;
    return FM_OK;
}

fm_status_t fm_liveness_judge(const fm_liveness_check *check, const fm_image_t *image,
                              const fm_detection *face, fm_liveness *found)
{
    *found = (fm_liveness){.checked = true, .obstacle = obstacle_in(image->plane, face)};
    if (found->obstacle)
        return FM_OK;
    fm_arena scratch = {0};
    const fm_status_t status = judge(check, image, face->box, &scratch, found);
    fm_arena_free(&scratch);
    return status;
}

void fm_liveness_warn(fm_liveness found)
{
    if (found.obstacle)
        fm_warn("liveness cannot be judged, since %s; such a face is not accepted", found.obstacle);
}
