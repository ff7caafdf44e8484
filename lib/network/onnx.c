/*
 * A tensor of an ONNX file may keep its values in another file, which the runtime would then read.
 * A stored model must never cause that, and the runtime has no switch for it. So every message that
 * can lead to a tensor is walked. The numbers are those of onnx.proto.
 *
 * In Protocol Buffers a message is a list of fields. Each starts with the varint 8 x number + type.
 */
#include "network/onnx.h"

#include <string.h>

typedef enum { MODEL, GRAPH, NODE, ATTRIBUTE, FUNCTION, TRAINING, SPARSE, TENSOR } message;

enum { VARINT = 0, EIGHT_BYTES = 1, SIZED = 2, FOUR_BYTES = 5 };
enum { MODEL_GRAPH = 7, OPERATOR = 4, EXTERNAL_DATA = 13, DATA_LOCATION = 14, DEEPEST = 100 };

static const uint64_t FIXED_SIZES[8] = {[EIGHT_BYTES] = 8, [FOUR_BYTES] = 4};

static const struct {
    message outer;
    uint32_t number;
    message inner;
} NESTINGS[] = {
    {MODEL, MODEL_GRAPH, GRAPH}, {MODEL, 20, TRAINING},
    {MODEL, 25, FUNCTION},       {GRAPH, 1, NODE},
    {GRAPH, 5, TENSOR},          {GRAPH, 15, SPARSE},
    {NODE, 5, ATTRIBUTE},        {ATTRIBUTE, 5, TENSOR},
    {ATTRIBUTE, 6, GRAPH},       {ATTRIBUTE, 10, TENSOR},
    {ATTRIBUTE, 11, GRAPH},      {ATTRIBUTE, 22, SPARSE},
    {ATTRIBUTE, 23, SPARSE},     {FUNCTION, 7, NODE},
    {FUNCTION, 11, ATTRIBUTE},   {TRAINING, 1, GRAPH},
    {TRAINING, 2, GRAPH},        {SPARSE, 1, TENSOR},
    {SPARSE, 2, TENSOR},
};

typedef struct {
    bool damaged, has_graph, external;
    enum { UNTOUCHED, SUBTRACTED, SCALED, UNSCALED } input; /* by the nodes so far */
} findings;

static uint64_t read_varint(fm_reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0; fm_read_check(reader, shift < 64); shift += 7) {
        const uint8_t *byte = fm_read_bytes(reader, 1);
        value |= byte ? (uint64_t)(*byte & 0x7F) << shift : 0;
        if (!byte || *byte < 0x80)
            break;
    }
    return value;
}

static bool is_text(fm_reader field, const char *text)
{
    return field.size == strlen(text) && memcmp(field.bytes, text, field.size) == 0;
}

/* A graph lists its nodes in the order in which they can run. */
static void follow_input(fm_reader name, findings *found)
{
    if (found->input == SCALED || found->input == UNSCALED)
        return;
    if (is_text(name, "Sub"))
        found->input = SUBTRACTED;
    else if (found->input == SUBTRACTED && (is_text(name, "Mul") || is_text(name, "Div")))
        found->input = SCALED;
    else if (is_text(name, "Conv") || is_text(name, "MatMul") || is_text(name, "Gemm"))
        found->input = UNSCALED;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void walk(fm_reader reader, message kind, int depth, findings *found)
{
    while (reader.size > 0 && fm_read_check(&reader, depth < DEEPEST)) {
        const uint64_t key = read_varint(&reader), number = key / 8, type = key % 8;
        const uint64_t value = type == VARINT || type == SIZED ? read_varint(&reader) : 0;
        fm_read_check(&reader,
                      number > 0 && key <= UINT32_MAX && (type <= SIZED || type == FOUR_BYTES));
        const uint64_t size = type == SIZED ? value : FIXED_SIZES[type];
        const fm_reader inner = {fm_read_bytes(&reader, (size_t)FM_MIN(size, SIZE_MAX)),
                                 (size_t)size};
        if (reader.failed)
            break;
        found->has_graph |= kind == MODEL && number == MODEL_GRAPH;
        found->external |=
            kind == TENSOR && (number == EXTERNAL_DATA || (number == DATA_LOCATION && value != 0));
        if (kind == NODE && number == OPERATOR && type == SIZED)
            follow_input(inner, found);
        for (size_t i = 0; type == SIZED && i < FM_COUNT_OF(NESTINGS); i++)
            if (NESTINGS[i].outer == kind && NESTINGS[i].number == number)
                walk(inner, NESTINGS[i].inner, depth + 1, found);
    }
    found->damaged |= reader.failed;
}

fm_status_t fm_onnx_check(fm_blob file)
{
    findings found = {0};
    walk((fm_reader){file.bytes, file.size}, MODEL, 0, &found);
    if (found.damaged || !found.has_graph)
        return FM_FAIL(FM_ERROR_FORMAT,
                       "it is not an ONNX network, or is cut off or damaged; download it again");
    if (found.external)
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the network keeps its weights in another file (external data); make it one "
                       "file, in Python with onnx.save(onnx.load(OLD), NEW)");
    return FM_OK;
}

bool fm_onnx_scales_input(fm_blob file)
{
    findings found = {0};
    walk((fm_reader){file.bytes, file.size}, MODEL, 0, &found);
    return found.input == SCALED;
}
