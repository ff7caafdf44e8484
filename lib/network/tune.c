/*
 * The runtime is fast where it can keep channels in blocks from one convolution to the next. Two
 * things that face networks are full of prevent that, and both are rewritten here.
 *
 * PReLU has no blocked kernel, and took more of MobileFaceNet's time than all its convolutions. But
 *
 *     prelu(x) = x + (1 - slope) relu(-x)
 *
 * and each product is a depthwise convolution of 1 x 1, which absorbs the operation after it.
 *
 * Weights that are also listed among the graph's inputs, as in exports from MXNet, could be
 * replaced in each run, so the runtime does not reorder them. They are taken off that list.
 *
 * The fields' numbers are those of onnx.proto.
 */
#include "network/tune.h"

#include "network/protobuf.h"

#include <stdlib.h>
#include <string.h>

enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7 };
enum { GRAPH_NODE = 1, GRAPH_WEIGHTS = 5, GRAPH_INPUT = 11, INPUT_NAME = 1 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OPERATOR = 4, NODE_ATTRIBUTE = 5, NODE_DOMAIN = 7 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_INT = 3, ATTRIBUTE_TENSOR = 5, ATTRIBUTE_TYPE = 20 };
enum { TENSOR_SIDE = 1, TENSOR_TYPE = 2, TENSOR_FLOATS = 4, TENSOR_NAME = 8, TENSOR_BYTES = 9 };
enum { TYPE_FLOAT = 1, TYPE_INT = 2, TYPE_TENSOR = 4 };

/* Before this version, the format demands that weights be listed as inputs. */
enum { FIRST_IR_WITH_CONSTANTS = 4 };

enum { RANK = 4, LONGEST_NAME = 48 };

typedef struct {
    fm_reader name, message;
} weights;

typedef struct {
    weights *table; /* sorted by name */
    size_t count;
    size_t values; /* those that have been given a new name */
    fm_writer graph;
} rewriting;

/* The field of this number that follows `skipped` others of it; or a zeroed one. */
static fm_field field_of(fm_reader message, uint32_t number, size_t skipped)
{
    for (fm_field field; fm_next_field(&message, &field);)
        if (field.number == number && skipped-- == 0)
            return field;
    return (fm_field){0};
}

static fm_blob blob_of(fm_field field)
{
    return (fm_blob){field.inner.bytes, field.inner.size};
}

static int by_name(const void *first, const void *second)
{
    const fm_reader a = ((const weights *)first)->name, b = ((const weights *)second)->name;
    if (a.size != b.size)
        return a.size < b.size ? -1 : 1;
    return a.size ? memcmp(a.bytes, b.bytes, a.size) : 0;
}

static const weights *find(const rewriting *job, fm_field name)
{
    return bsearch(&(weights){name.inner}, job->table, job->count, sizeof *job->table, by_name);
}

/* The values of a tensor of floats whose shape is C x 1 x 1 or 1 x C x 1 x 1; or else none. */
static fm_reader slopes_of(const weights *tensor)
{
    uint64_t sides[RANK + 1];
    size_t rank = 0;
    fm_reader message = tensor->message, values = {0};
    for (fm_field field; fm_next_field(&message, &field);) {
        if (field.number == TENSOR_SIDE && !field.is_sized && rank <= RANK)
            sides[rank++] = field.value;
        while (field.number == TENSOR_SIDE && field.inner.size && !field.inner.failed &&
               rank <= RANK)
            sides[rank++] = fm_read_varint(&field.inner);
        if (field.number == TENSOR_BYTES || field.number == TENSOR_FLOATS)
            values = field.inner;
    }
    const bool suits = (rank == RANK - 1 || rank == RANK) && sides[rank - 3] > 1 &&
                       sides[rank - 2] == 1 && sides[rank - 1] == 1 &&
                       sides[rank - 3] == values.size / sizeof(float) &&
                       field_of(tensor->message, TENSOR_TYPE, 0).value == TYPE_FLOAT;
    return suits ? values : (fm_reader){0};
}

/* Starts a node, and writes the new name of its output. */
static fm_writer new_node(rewriting *job, const char *operation, char name[LONGEST_NAME])
{
    fm_writer node = {0};
    fm_format(name, LONGEST_NAME, "facemetric.%zu", job->values++);
    fm_put_text(&node, NODE_OPERATOR, operation);
    fm_put_text(&node, NODE_OUTPUT, name);
    return node;
}

/* Multiplies each channel of a value by gain x slope + offset. */
static void put_product(rewriting *job, fm_blob input, fm_reader slopes, float gain, float offset,
                        char output[LONGEST_NAME])
{
    const size_t channels = slopes.size / sizeof(float);
    fm_writer factors = {0}, tensor = {0}, value = {0}, group = {0};
    for (size_t c = 0; c < channels; c++) {
        float slope = 0;
        memcpy(&slope, slopes.bytes + c * sizeof slope, sizeof slope);
        fm_write_floats(&factors, &(float){gain * slope + offset}, 1);
    }
    for (size_t axis = 0; axis < RANK; axis++)
        fm_put_number(&tensor, TENSOR_SIDE, axis == 0 ? channels : 1);
    fm_put_number(&tensor, TENSOR_TYPE, TYPE_FLOAT);
    fm_put_message(&tensor, TENSOR_BYTES, factors);
    fm_put_text(&value, ATTRIBUTE_NAME, "value");
    fm_put_number(&value, ATTRIBUTE_TYPE, TYPE_TENSOR);
    fm_put_message(&value, ATTRIBUTE_TENSOR, tensor);
    char filters[LONGEST_NAME];
    fm_writer constant = new_node(job, "Constant", filters);
    fm_put_message(&constant, NODE_ATTRIBUTE, value);
    fm_put_message(&job->graph, GRAPH_NODE, constant);

    fm_put_text(&group, ATTRIBUTE_NAME, "group");
    fm_put_number(&group, ATTRIBUTE_TYPE, TYPE_INT);
    fm_put_number(&group, ATTRIBUTE_INT, channels);
    fm_writer convolution = new_node(job, "Conv", output);
    fm_put_bytes(&convolution, NODE_INPUT, input);
    fm_put_text(&convolution, NODE_INPUT, filters);
    fm_put_message(&convolution, NODE_ATTRIBUTE, group);
    fm_put_message(&job->graph, GRAPH_NODE, convolution);
}

/* False, with nothing written, for any node but a PReLU with a constant slope for each channel. */
static bool put_prelu(rewriting *job, fm_reader node)
{
    const bool is_prelu = fm_field_is_text(field_of(node, NODE_OPERATOR, 0), "PRelu") &&
                          field_of(node, NODE_DOMAIN, 0).inner.size == 0;
    const weights *tensor = is_prelu ? find(job, field_of(node, NODE_INPUT, 1)) : NULL;
    const fm_reader slopes = tensor ? slopes_of(tensor) : (fm_reader){0};
    if (slopes.size == 0)
        return false;
    const fm_blob input = blob_of(field_of(node, NODE_INPUT, 0));
    char negated[LONGEST_NAME], rectified[LONGEST_NAME], scaled[LONGEST_NAME];
    put_product(job, input, slopes, 0, -1, negated);
    fm_writer relu = new_node(job, "Relu", rectified), sum = {0};
    fm_put_text(&relu, NODE_INPUT, negated);
    fm_put_message(&job->graph, GRAPH_NODE, relu);
    put_product(job, (fm_blob){rectified, strlen(rectified)}, slopes, -1, 1, scaled);
    fm_put_text(&sum, NODE_OPERATOR, "Add");
    fm_put_text(&sum, NODE_INPUT, scaled);
    fm_put_bytes(&sum, NODE_INPUT, input);
    fm_put_bytes(&sum, NODE_OUTPUT, blob_of(field_of(node, NODE_OUTPUT, 0)));
    fm_put_message(&job->graph, GRAPH_NODE, sum);
    return true;
}

static fm_writer tune_graph(fm_reader graph, bool may_unlist)
{
    rewriting job = {0};
    fm_field field;
    for (fm_reader rest = graph; fm_next_field(&rest, &field);)
        job.count += field.number == GRAPH_WEIGHTS && field.is_sized;
    weights *next = job.table = fm_alloc(job.count, sizeof *job.table);
    if (!next)
        return (fm_writer){.failed = true};
    for (fm_reader rest = graph; fm_next_field(&rest, &field);)
        if (field.number == GRAPH_WEIGHTS && field.is_sized)
            *next++ = (weights){field_of(field.inner, TENSOR_NAME, 0).inner, field.inner};
    qsort(job.table, job.count, sizeof *job.table, by_name);

    while (fm_next_field(&graph, &field)) {
        const bool is_unlisted = field.number == GRAPH_INPUT && may_unlist &&
                                 find(&job, field_of(field.inner, INPUT_NAME, 0));
        if (!is_unlisted && !(field.number == GRAPH_NODE && put_prelu(&job, field.inner)))
            fm_write_bytes(&job.graph, field.whole.bytes, field.whole.size);
    }
    free(job.table);
    return job.graph;
}

fm_status_t fm_onnx_tune(fm_blob file, void **bytes, size_t *size)
{
    fm_reader model = {file.bytes, file.size};
    const bool may_unlist = field_of(model, MODEL_IR_VERSION, 0).value >= FIRST_IR_WITH_CONSTANTS;
    fm_writer tuned = {0};
    for (fm_field field; fm_next_field(&model, &field);) {
        if (field.number == MODEL_GRAPH && field.is_sized)
            fm_put_message(&tuned, MODEL_GRAPH, tune_graph(field.inner, may_unlist));
        else
            fm_write_bytes(&tuned, field.whole.bytes, field.whole.size);
    }
    if (tuned.failed)
        free(tuned.bytes);
    *bytes = tuned.failed ? NULL : tuned.bytes;
    *size = tuned.size;
    return tuned.failed ? FM_ERROR_MEMORY : FM_OK;
}
