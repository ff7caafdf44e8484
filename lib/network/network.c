#include "network/network.h"

#include "kernels/loops.h"
#include "network/onnx.h"
#include "network/runtime.h"
#include "network/tune.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { RANK = 4, LONGEST_SIDE = 4096 };

struct fm_network {
    fm_blob onnx;
    pthread_mutex_t lock; /* for opening */
    atomic_bool open;     /* The rest then never changes. */
    const fm_runtime *runtime;
    OrtSession *session;
    char *input_name, *output_name;
    fm_network_shape shape;
};

/* The tensors of one run. */
typedef struct {
    const fm_runtime *runtime;
    OrtValue *input, **outputs;
    size_t count;
} tensors;

#define CALL(name, ...) fm_runtime_check(ort, ort->name(__VA_ARGS__))

static void close_network(void *object)
{
    fm_network *network = object;
    const fm_runtime *ort = network->runtime;
    char *const names[] = {network->input_name, network->output_name};
    for (size_t i = 0; i < FM_COUNT_OF(names); i++)
        if (names[i])
            ort->ReleaseStatus(ort->AllocatorFree(ort->allocator, names[i]));
    if (network->session)
        ort->ReleaseSession(network->session);
    network->session = NULL;
    network->input_name = network->output_name = NULL;
}

fm_status_t fm_network_new(fm_blob onnx, fm_arena *arena, fm_network **network)
{
    FM_TRY(fm_onnx_check(onnx));
    *network = FM_NEW(arena, fm_network, 1);
    if (!*network)
        return FM_ERROR_MEMORY;
    **network = (fm_network){onnx, PTHREAD_MUTEX_INITIALIZER};
    return fm_arena_adopt(arena, *network, close_network);
}

bool fm_network_scales_input(const fm_network *network)
{
    return fm_onnx_scales_input(network->onnx);
}

/* With one thread, a session starts none of its own. */
static fm_status_t create_session(fm_network *network, OrtSessionOptions *options)
{
    const fm_runtime *ort = network->runtime;
    FM_TRY(CALL(SetIntraOpNumThreads, options, 1));
    FM_TRY(CALL(SetSessionLogSeverityLevel, options, FM_ORT_LOG_FATAL));
    FM_TRY(CALL(AddSessionConfigEntry, options, "session.load_model_format", "ONNX"));
    void *tuned = NULL;
    size_t size = 0;
    FM_TRY(fm_onnx_tune(network->onnx, &tuned, &size));
    const fm_status_t status =
        CALL(CreateSessionFromArray, ort->environment, tuned, size, options, &network->session);
    free(tuned);
    return fm_error_context(status, "the network is damaged, or needs a newer runtime");
}

static bool counts_channels(int64_t dimension)
{
    return dimension == 1 || dimension == 3;
}

static fm_status_t read_input(const fm_runtime *ort, const OrtTypeInfo *type,
                              fm_network_shape *input)
{
    const OrtTensorTypeAndShapeInfo *tensor = NULL;
    unsigned element = 0;
    size_t rank = 0;
    FM_TRY(CALL(CastTypeInfoToTensorInfo, type, &tensor));
    if (tensor) {
        FM_TRY(CALL(GetTensorElementType, tensor, &element));
        FM_TRY(CALL(GetDimensionsCount, tensor, &rank));
    }
    if (element != FM_ORT_FLOAT)
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the network's input is not of 32-bit floats; export it so");
    if (rank != RANK)
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the network's input has %zu dimensions, and is no picture of the shape 1 x "
                       "3 x height x width",
                       rank);
    int64_t shape[RANK];
    FM_TRY(CALL(GetDimensions, tensor, shape, RANK));
    const bool interleaved = !counts_channels(shape[1]) && counts_channels(shape[3]);
    const int64_t channels = shape[interleaved ? 3 : 1];
    const int64_t height = shape[2 - interleaved], width = shape[3 - interleaved];
    if (shape[0] > 1 || (channels > 0 && !counts_channels(channels)) ||
        FM_MAX(width, height) > LONGEST_SIDE)
        return FM_FAIL(
            FM_ERROR_FORMAT,
            "the network's input has the shape %lld x %lld x %lld x %lld, and is not one "
            "picture, of the shape 1 x 3 x height x width",
            (long long)shape[0], (long long)shape[1], (long long)shape[2], (long long)shape[3]);
    *input = (fm_network_shape){
        {(int)FM_MAX(width, 0), (int)FM_MAX(height, 0)}, channels == 1 ? 1 : 3, interleaved};
    return FM_OK;
}

static fm_status_t inspect(fm_network *network)
{
    const fm_runtime *ort = network->runtime;
    const OrtSession *session = network->session;
    size_t inputs = 0;
    FM_TRY(CALL(SessionGetInputCount, session, &inputs));
    if (inputs != 1)
        return FM_FAIL(FM_ERROR_FORMAT, "the network has %zu inputs, and not just a picture",
                       inputs);
    FM_TRY(CALL(SessionGetInputName, session, 0, ort->allocator, &network->input_name));
    FM_TRY(CALL(SessionGetOutputName, session, 0, ort->allocator, &network->output_name));
    OrtTypeInfo *type = NULL;
    FM_TRY(CALL(SessionGetInputTypeInfo, session, 0, &type));
    const fm_status_t status = read_input(ort, type, &network->shape);
    ort->ReleaseTypeInfo(type);
    FM_TRY(status);
    return CALL(SessionGetOutputCount, session, &network->shape.output_count);
}

static fm_status_t open_network(fm_network *network)
{
    FM_TRY(fm_runtime_load(&network->runtime));
    const fm_runtime *ort = network->runtime;
    OrtSessionOptions *options = NULL;
    FM_TRY(CALL(CreateSessionOptions, &options));
    fm_status_t status = create_session(network, options);
    ort->ReleaseSessionOptions(options);
    if (status == FM_OK)
        status = inspect(network);
    if (status == FM_OK)
        network->open = true;
    else
        close_network(network);
    return status;
}

fm_status_t fm_network_open(fm_network *network, fm_network_shape *shape)
{
    if (!network->open) {
        pthread_mutex_lock(&network->lock);
        const fm_status_t status = network->open ? FM_OK : open_network(network);
        pthread_mutex_unlock(&network->lock);
        FM_TRY(status);
    }
    if (shape)
        *shape = network->shape;
    return FM_OK;
}

static void fill(const fm_network_picture *picture, fm_network_shape input, float *values)
{
    const size_t width = (size_t)picture->size.width, height = (size_t)picture->size.height;
    for (size_t c = 0; c < (size_t)input.channels; c++) {
        const fm_plane plane = picture->planes[c];
        const float mean = picture->means[c], scale = picture->scales[c];
        const size_t step = input.interleaved ? (size_t)input.channels : 1;
        float *row = values + (input.interleaved ? c : c * width * height);
        for (int y = 0; y < plane.height; y++, row += step * width) {
            const uint8_t *pixels = fm_plane_row(plane, y);
            if (step == 1)
                fm_loops()->widen(pixels, mean, scale, plane.width, row);
            else
                for (size_t x = 0; x < (size_t)plane.width; x++)
                    row[x * step] = ((float)pixels[x] - mean) * scale;
        }
    }
}

static fm_status_t make_input(const fm_network *network, const fm_network_picture *picture,
                              fm_arena *arena, OrtValue **tensor)
{
    const fm_runtime *ort = network->runtime;
    const fm_network_shape input = network->shape;
    const int width = picture->size.width, height = picture->size.height;
    const size_t count = (size_t)input.channels * (size_t)width * (size_t)height;
    float *values = FM_NEW(arena, float, count);
    if (!values)
        return FM_ERROR_MEMORY;
    fill(picture, input, values);
    const int64_t shapes[2][RANK] = {{1, input.channels, height, width},
                                     {1, height, width, input.channels}};
    return CALL(CreateTensorWithDataAsOrtValue, ort->memory, values, count * sizeof *values,
                shapes[input.interleaved], RANK, FM_ORT_FLOAT, tensor);
}

static fm_status_t measure_output(const fm_runtime *ort, const OrtTensorTypeAndShapeInfo *tensor,
                                  fm_tensor *output)
{
    unsigned element = 0;
    size_t rank = 0;
    int64_t shape[RANK] = {0};
    FM_TRY(CALL(GetTensorElementType, tensor, &element));
    if (element != FM_ORT_FLOAT)
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the network's output is not of 32-bit floats; export it so");
    FM_TRY(CALL(GetTensorShapeElementCount, tensor, &output->count));
    FM_TRY(CALL(GetDimensionsCount, tensor, &rank));
    FM_TRY(CALL(GetDimensions, tensor, shape, FM_MIN(rank, RANK)));
    output->is_vector = false;
    for (size_t i = 0; i < RANK; i++)
        output->is_vector |= (size_t)shape[i] == output->count;
    return FM_OK;
}

static fm_status_t read_output(const fm_runtime *ort, OrtValue *value, fm_tensor *output)
{
    OrtTensorTypeAndShapeInfo *tensor = NULL;
    FM_TRY(CALL(GetTensorTypeAndShape, value, &tensor));
    const fm_status_t status = measure_output(ort, tensor, output);
    ort->ReleaseTensorTypeAndShapeInfo(tensor);
    FM_TRY(status);
    void *values = NULL;
    FM_TRY(CALL(GetTensorMutableData, value, &values));
    output->values = values;
    return FM_OK;
}

static void release_tensors(void *object)
{
    const tensors *run = object;
    run->runtime->ReleaseValue(run->input);
    for (size_t i = 0; i < run->count; i++)
        run->runtime->ReleaseValue(run->outputs[i]);
}

fm_status_t fm_network_run(fm_network *network, const fm_network_picture *picture,
                           const char *const *names, size_t count, fm_arena *arena,
                           fm_tensor *outputs)
{
    FM_TRY(fm_network_open(network, NULL));
    const fm_runtime *ort = network->runtime;
    const tensors empty = {ort, NULL, FM_NEW(arena, OrtValue *, count), count};
    tensors *run = fm_arena_copy(arena, &empty, 1, sizeof empty);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_arena_adopt(arena, run, release_tensors));
    FM_TRY(make_input(network, picture, arena, &run->input));
    FM_TRY(CALL(Run, network->session, NULL, (const char *const *)&network->input_name,
                (const OrtValue *const *)&run->input, 1,
                names ? names : (const char *const *)&network->output_name, count, run->outputs));
    for (size_t i = 0; i < count; i++)
        FM_TRY(read_output(ort, run->outputs[i], &outputs[i]));
    return FM_OK;
}
