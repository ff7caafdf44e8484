/*
 * The front end "network": a face recognition network's output for an aligned crop. Revision 1
 * draws the crop from RGB planes alone, for which a large JPEG file must be decoded again.
 */
#include "core/text.h"
#include "features/family.h"
#include "features/front_end.h"
#include "kernels/dense.h"

#include <math.h>

typedef struct {
    fm_network *network;
    fm_size size;
    bool reversed, normalize;
    float means[3], scales[3];
    fm_point key_points[FM_KEY_POINT_COUNT];
    uint32_t length;
    bool in_colour, black_border;
} embedder;

static fm_status_t read_points(fm_parameters *source, fm_point *points)
{
    double numbers[2 * FM_KEY_POINT_COUNT] = {0};
    const size_t count =
        fm_parameter_numbers(source, FM_KEY_NETWORK_POINTS, numbers, FM_COUNT_OF(numbers));
    for (size_t k = 0; k < FM_KEY_POINT_COUNT; k++)
        points[k] = (fm_point){(float)numbers[2 * k], (float)numbers[2 * k + 1]};
    const bool upright =
        points[1].x > points[0].x + 1 && points[4].x > points[3].x && points[3].y > points[0].y + 1;
    if (count != FM_COUNT_OF(numbers) || !upright)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "option 'network.points' is no upright face; give x and y in pixels of the "
                       "eyes, the nose's tip and the mouth's corners, the picture's left first");
    return FM_OK;
}

/*
 * What only the running network tells is stored too, so that a model opens without a runtime: the
 * input's channels, and the output's length. A third number, 1, follows for a black border. It is
 * left out otherwise, so that dlib's network has one fingerprint in all releases.
 */
static fm_status_t read_shapes(fm_parameters *source, embedder *made)
{
    uint32_t shapes[3] = {0};
    if (!source->stored) {
        fm_network_shape shape;
        size_t length = 0;
        FM_TRY(fm_network_open(made->network, &shape));
        FM_TRY(fm_embedding_length(made->network, made->size, &length));
        shapes[0] = (uint32_t)shape.channels;
        shapes[1] = (uint32_t)FM_MIN(length, UINT32_MAX);
        shapes[2] = fm_option_choice(source->options, FM_KEY_NETWORK_BORDER, FM_WHOLE_MODEL) ==
                    FM_BORDER_BLACK;
    }
    const fm_blob stored = fm_parameter_bytes(source, "network.shapes",
                                              (fm_blob){shapes, (2 + shapes[2]) * sizeof *shapes});
    fm_reader reader = {stored.bytes, stored.size};
    made->in_colour = fm_read_u32(&reader) == 3;
    made->length = fm_read_u32(&reader);
    made->black_border = reader.size > 0 && fm_read_below(&reader, 2);
    fm_read_check(&reader, made->length > 0);
    return fm_reader_close(&reader, "network's shapes");
}

static fm_status_t read_settings(fm_parameters *source, embedder *made)
{
    made->size = fm_parameter_size(source, FM_KEY_NETWORK_SIZE);
    made->reversed = fm_parameter_choice(source, FM_KEY_NETWORK_CHANNELS) == FM_CHANNELS_BGR;
    made->normalize = fm_parameter_flag(source, FM_KEY_NETWORK_NORMALIZE);
    FM_TRY(fm_parameter_channels(source, FM_KEY_NETWORK_MEAN, made->means));
    FM_TRY(fm_parameter_channels(source, FM_KEY_NETWORK_SCALE, made->scales));
    FM_TRY(read_points(source, made->key_points));
    return read_shapes(source, made);
}

static fm_status_t read_network(fm_parameters *source, fm_arena *arena, embedder *made,
                                const char **guess)
{
    const fm_blob file = fm_parameter_bytes(source, "network.onnx", source->network);
    const fm_blob kept = {fm_arena_copy(arena, file.bytes, file.size, 1), file.size};
    FM_TRY(kept.bytes ? fm_network_new(kept, arena, &made->network) : FM_ERROR_MEMORY);
    if (source->stored)
        return read_settings(source, made);
    const fm_options_t *callers = source->options;
    fm_options_t *options = NULL;
    fm_status_t status = fm_family_options(made->network, callers, &options, guess);
    source->options = options;
    if (status == FM_OK)
        status = read_settings(source, made);
    source->options = callers;
    fm_options_destroy(options);
    return status;
}

static fm_status_t read_new_network(fm_parameters *source, fm_arena *arena, embedder *made,
                                    const char **guess)
{
    if (!source->network.bytes && !source->network_record.bytes)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "`features` lists a network; name its file in the option `network`");
    fm_reader other_model = {source->network_record.bytes, source->network_record.size};
    source->stored = other_model.bytes ? &other_model : NULL;
    const fm_status_t status = read_network(source, arena, made, guess);
    source->stored = NULL;
    return fm_error_context(status,
                            fm_option_text(source->options, FM_KEY_NETWORK, FM_WHOLE_MODEL));
}

static fm_status_t configure(fm_parameters *source, fm_feature_sets sets, fm_arena *arena,
                             fm_front_end *made)
{
    embedder *state = FM_NEW(arena, embedder, 1);
    if (!state)
        return FM_ERROR_MEMORY;
    FM_TRY((source->stored ? read_network : read_new_network)(source, arena, state, &made->guess));
    made->state = state;
    made->is_embedding = true;
    made->has_unit_length = state->normalize;
    made->crop = (fm_crop){
        state->size,         fm_window_of_key_points(state->size, state->key_points),
        state->in_colour,    state->key_points,
        state->black_border, made->type->kind.revision == 1 ? FM_FROM_RGB : FM_FROM_ANY_PLANES};
    char text[FM_WARNING_SIZE];
    fm_format(
        text, sizeof text, "%dx%d %s, (x - %g) * %g > %u%s", state->size.width, state->size.height,
        !state->in_colour ? "grey"
        : state->reversed ? "bgr"
                          : "rgb",
        state->means[0], state->scales[0], state->length, state->normalize ? ", unit length" : "");
    made->summary = fm_arena_string(arena, text);
    return arena->failed ? FM_ERROR_MEMORY
                         : fm_front_end_one_block(made, state->length, sets.budget, arena);
}

static fm_status_t copy_output(const embedder *state, fm_tensor output, float *values)
{
    if (output.count != state->length)
        return FM_FAIL(FM_ERROR_FORMAT, "the network gave %zu values, and not its usual %u",
                       output.count, state->length);
    const float norm = sqrtf(fm_dense()->dot(output.values, output.values, output.count));
    if (!isnormal(norm))
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the network gave only zeros, or values that are not "
                       "finite; import it with the right network.mean and network.scale");
    for (size_t i = 0; i < output.count; i++)
        values[i] = state->normalize ? output.values[i] / norm : output.values[i];
    return FM_OK;
}

static fm_status_t describe(const void *settings, const fm_face *face, float *values)
{
    const embedder *state = settings;
    fm_network_picture picture = {.size = state->size};
    for (size_t c = 0; c < 3; c++) {
        picture.planes[c] = face->colour.channels[state->reversed ? 2 - c : c];
        picture.means[c] = state->means[c];
        picture.scales[c] = state->scales[c];
    }
    fm_arena scratch = {0};
    fm_tensor output;
    fm_status_t status = fm_network_run(state->network, &picture, NULL, 1, &scratch, &output);
    if (status == FM_OK)
        status = copy_output(state, output, values);
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t prepare(const void *state)
{
    return fm_network_open(((const embedder *)state)->network, NULL);
}

const fm_front_end_type fm_network_front_end_1 = {{"network", 1}, configure, describe, prepare};
const fm_front_end_type fm_network_front_end = {{"network", 2}, configure, describe, prepare};
