/*
 * A tensor of an ONNX file may keep its values in another file, which the runtime would then read.
 * A stored model must never cause that, and the runtime has no switch for it. So every message that
 * can lead to a tensor is walked. The numbers are those of onnx.proto.
 */
#include "network/onnx.h"

#include "network/protobuf.h"

typedef enum { MODEL, GRAPH, NODE, ATTRIBUTE, FUNCTION, TRAINING, SPARSE, TENSOR } message;

enum { MODEL_GRAPH = 7, OPERATOR = 4, EXTERNAL_DATA = 13, DATA_LOCATION = 14, DEEPEST = 100 };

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

/* A graph lists its nodes in the order in which they can run. */
static void follow_input(fm_field name, findings *found)
{
    if (found->input == SCALED || found->input == UNSCALED)
        return;
    if (fm_field_is_text(name, "Sub"))
        found->input = SUBTRACTED;
    else if (found->input == SUBTRACTED &&
             (fm_field_is_text(name, "Mul") || fm_field_is_text(name, "Div")))
        found->input = SCALED;
    else if (fm_field_is_text(name, "Conv") || fm_field_is_text(name, "MatMul") ||
             fm_field_is_text(name, "Gemm"))
        found->input = UNSCALED;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void walk(fm_reader reader, message kind, int depth, findings *found)
{
    fm_field field;
    while (fm_next_field(&reader, &field) && fm_read_check(&reader, depth < DEEPEST)) {
        const uint32_t number = field.number;
        found->has_graph |= kind == MODEL && number == MODEL_GRAPH;
        found->external |= kind == TENSOR && (number == EXTERNAL_DATA ||
                                              (number == DATA_LOCATION && field.value != 0));
        if (kind == NODE && number == OPERATOR)
            follow_input(field, found);
        for (size_t i = 0; field.is_sized && i < FM_COUNT_OF(NESTINGS); i++)
            if (NESTINGS[i].outer == kind && NESTINGS[i].number == number)
                walk(field.inner, NESTINGS[i].inner, depth + 1, found);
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
