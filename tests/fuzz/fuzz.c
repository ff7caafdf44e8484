#include "fuzz.h"

#include "core/options.h"
#include "support/reseal.h"
#include "support/tiny.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void break_promise(const char *condition, const char *file, int line)
{
    printf("%s:%d: %s does not hold; the last error: %s\n", file, line, condition, fm_last_error());
    fflush(stdout);
    abort();
}

bool succeeds(fm_status_t status)
{
    PROMISE((status == FM_OK) == (fm_last_error()[0] == '\0'));
    return status == FM_OK;
}

const fm_options_t *low_limits(void)
{
    static fm_options_t *limits;
    if (!limits)
        PROMISE(fm_options_parse("limit.pixels=1e6\nlimit.dimensions=1e5\ngallery.index_bytes=0",
                                 &limits) == FM_OK);
    return limits;
}

static void *allocate(size_t count, size_t size)
{
    void *block = fm_alloc(count, size);
    PROMISE(block);
    return block;
}

uint8_t *resealed_copy(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = memcpy(allocate(size, 1), bytes, size);
    reseal(copy, size);
    return copy;
}

char *text_copy(const uint8_t *bytes, size_t size)
{
    return memcpy(allocate(size + 1, 1), bytes, size);
}

const fm_image_t *marked_picture(void)
{
    static fm_image_t *picture;
    if (!picture)
        PROMISE(tiny_picture(0, &picture) == FM_OK);
    return picture;
}

/* Frees the values unless the call that wrote them succeeded. If it did, they must be finite. */
static float *keep_if(bool written, float *values, size_t count)
{
    if (!written) {
        free(values);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        PROMISE(isfinite(values[i]));
    return values;
}

float *use_extractor(const fm_extractor_t *extractor)
{
    const size_t length = fm_extractor_length(extractor);
    size_t in_blocks = 0;
    for (size_t block = 0; block < fm_extractor_block_count(extractor); block++)
        in_blocks += fm_extractor_block_length(extractor, block);
    PROMISE(length > 0 && in_blocks == length);
    float *features = allocate(length, sizeof *features);
    return keep_if(succeeds(fm_extractor_extract(extractor, marked_picture(), features, length)),
                   features, length);
}

static void decide_with(const fm_model_t *model, const float *face_template)
{
    const size_t length = fm_model_template_length(model);
    double distance = NAN;
    double threshold = NAN;
    PROMISE(succeeds(fm_model_compare(model, face_template, face_template, length, &distance)));
    PROMISE(distance == 0);
    const double probability = fm_model_probability(model, 1);
    PROMISE(isnan(probability) || (probability >= 0 && probability <= 1));
    if (succeeds(fm_model_threshold(model, FM_DEFAULT_RATE, &threshold)))
        PROMISE(!isnan(threshold));
    uint8_t *code = allocate((length + 7) / 8, 1);
    PROMISE(succeeds(fm_model_binarize(model, face_template, length, code, (length + 7) / 8)));
    free(code);
}

static float *embed_something(const fm_model_t *model)
{
    const size_t length = fm_model_template_length(model);
    const size_t feature_length = fm_model_feature_length(model);
    float *face_template = allocate(length, sizeof *face_template);
    float *vector = allocate(feature_length, sizeof *vector);
    float *rebuilt = allocate(feature_length, sizeof *rebuilt);
    tiny_values(0, vector, feature_length);
    succeeds(fm_model_reconstruct(model, vector, feature_length, rebuilt, feature_length));
    const bool embedded =
        succeeds(fm_model_embed(model, marked_picture(), face_template, length)) ||
        succeeds(fm_model_embed_vectors(model, vector, 1, feature_length, face_template, length));
    free(vector);
    free(rebuilt);
    return keep_if(embedded, face_template, length);
}

float *use_model(const fm_model_t *model)
{
    for (size_t i = 0; fm_model_info_key(i); i++)
        PROMISE(fm_model_info(model, fm_model_info_key(i)));
    if (strcmp(fm_model_info(model, "input"), "photo") == 0) {
        fm_faces_t *faces = NULL;
        succeeds(fm_model_detect(model, marked_picture(), NULL, &faces));
        fm_faces_destroy(faces);
    }
    float *face_template = embed_something(model);
    if (face_template)
        decide_with(model, face_template);
    return face_template;
}
