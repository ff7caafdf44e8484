/*
 * The references are centred, quantised to one byte for each value, and scanned in integers. So a
 * normaliser is the same on every CPU.
 */
#include "decide/reference.h"

#include "core/hash.h"
#include "core/sort.h"
#include "kernels/dense.h"
#include "kernels/quantize.h"
#include "kernels/scan.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    REFERENCES_PER_NEIGHBOUR = 64,
    FEWEST_NEIGHBOURS = 16,
    MOST_NEIGHBOURS = 100,
    SKIPPED = 4, /* The very nearest do not count, since they may show the face's own person. */
    BLOCK_ROWS = 256,
    CACHE_SLOTS = 1 << 14
};

static const float STEEPEST = 4; /* w lies between this and its reciprocal */

/*
 * `check` is the template's hash XOR `normalizer`. A slot that two threads have written at once
 * then matches no template, so the cache needs no lock (Hyatt and Mann, 2002). Slots come in pairs,
 * so that two templates of a gallery's cohort do not push each other out in every search.
 */
typedef struct {
    _Atomic uint64_t check, normalizer;
} cache_slot;

typedef struct {
    float mean, deviation;
} neighbourhood;

struct fm_reference {
    size_t count, people, length;
    size_t pitch;  /* of a row of codes: the length, padded with zeros to FM_SCAN_STEP */
    size_t offset; /* of its values within a template */
    bool is_public;
    neighbourhood typical;
    float *centre;
    fm_scale *scales;
    int8_t *codes;
    cache_slot *cache;
};

/* Puts a value in place of the greatest of a max-heap. */
static void replace_greatest(float *heap, size_t size, float value)
{
    size_t place = 0;
    for (size_t child = 1; child < size; place = child, child = 2 * place + 1) {
        child += child + 1 < size && heap[child + 1] > heap[child];
        if (heap[child] <= value)
            break;
        heap[place] = heap[child];
    }
    heap[place] = value;
}

/* Writes the `wanted` least of the values that are at most `bound`, as a max-heap. */
static void keep_least(const float *values, size_t count, float bound, float *heap, size_t wanted)
{
    for (size_t i = 0; i < wanted; i++)
        heap[i] = bound;
    for (size_t i = 0; i < count; i++)
        if (values[i] < heap[0])
            replace_greatest(heap, wanted, values[i]);
}

/* `minima` receives the least distance at each place of a block. */
static void measure_all(const fm_reference *reference, const float *face_template, float *distances,
                        float *minima)
{
    float centred[FM_LONGEST_REFERENCE];
    int16_t query[FM_LONGEST_REFERENCE];
    for (size_t i = 0; i < reference->pitch; i++)
        centred[i] = i < reference->length ? face_template[i] - reference->centre[i] : 0;
    const fm_scale scale = fm_quantize_query(centred, reference->pitch, query);
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        minima[i] = FLT_MAX;
    for (size_t first = 0; first < reference->count; first += BLOCK_ROWS) {
        const size_t rows = FM_MIN(reference->count - first, BLOCK_ROWS);
        int32_t products[BLOCK_ROWS];
        fm_scan()->products(reference->codes + first * reference->pitch, rows, reference->pitch,
                            query, products);
        for (size_t i = 0; i < rows; i++) {
            const fm_scale row = reference->scales[first + i];
            const float distance = scale.squared_norm + row.squared_norm -
                                   2 * scale.step * row.step * (float)products[i];
            distances[first + i] = distance;
            minima[i] = distance < minima[i] ? distance : minima[i];
        }
    }
}

/*
 * Writes the `wanted` least distances from a template to the references, rising. So many of the
 * minima bound them from above, which keeps nearly all other distances out of the heap.
 */
static void find_nearest(const fm_reference *reference, const float *face_template, float *nearest,
                         size_t wanted)
{
    float distances[FM_MOST_REFERENCES], minima[BLOCK_ROWS];
    measure_all(reference, face_template, distances, minima);
    keep_least(minima, BLOCK_ROWS, FLT_MAX, nearest, wanted);
    keep_least(distances, reference->count, nearest[0], nearest, wanted);
    for (size_t size = wanted - 1; size > 0; size--) {
        const float greatest = nearest[0];
        replace_greatest(nearest, size, nearest[size]);
        nearest[size] = greatest;
    }
}

static neighbourhood look_around(const fm_reference *reference, const float *face_template,
                                 bool is_member)
{
    const size_t count =
        FM_CLAMP(reference->count / REFERENCES_PER_NEIGHBOUR, FEWEST_NEIGHBOURS, MOST_NEIGHBOURS);
    const size_t first = SKIPPED + is_member;
    float nearest[SKIPPED + 1 + MOST_NEIGHBOURS];
    find_nearest(reference, face_template, nearest, first + count);
    double sum = 0, squares = 0;
    for (size_t i = first; i < first + count; i++) {
        sum += nearest[i];
        squares += (double)nearest[i] * nearest[i];
    }
    const double mean = sum / (double)count;
    return (neighbourhood){(float)mean,
                           (float)sqrt(fmax(squares / (double)count - mean * mean, 0))};
}

static fm_normalizer normalizer_in(neighbourhood own, const fm_reference *reference)
{
    const neighbourhood typical = reference->typical;
    const float slope = sqrtf(typical.deviation / fmaxf(own.deviation, FLT_MIN));
    const float bounded = reference->offset > 0 ? 1 : FM_CLAMP(slope, 1 / STEEPEST, STEEPEST);
    return (fm_normalizer){bounded, typical.mean - bounded * own.mean};
}

fm_normalizer fm_normalizer_of(const fm_reference *reference, const float *face_template)
{
    fm_normalizer found = {1, 0};
    if (!reference)
        return found;
    face_template += reference->offset;
    const uint64_t hash = fm_hash_bytes(0, face_template, reference->length * sizeof(float));
    cache_slot *slots = &reference->cache[hash % (CACHE_SLOTS / 2) * 2];
    for (const cache_slot *slot = slots; slot < slots + 2; slot++) {
        const uint64_t bits = slot->normalizer;
        if (bits != 0 && (slot->check ^ bits) == hash) {
            memcpy(&found, &bits, sizeof found);
            return found;
        }
    }
    found = normalizer_in(look_around(reference, face_template, false), reference);
    uint64_t bits = 0;
    memcpy(&bits, &found, sizeof bits);
    slots[1].normalizer = slots[0].normalizer;
    slots[1].check = slots[0].check;
    slots[0].normalizer = bits;
    slots[0].check = hash ^ bits;
    return found;
}

/* NULL if the arena fails. */
static fm_reference *allocate(size_t count, size_t people, size_t length, fm_arena *arena)
{
    const size_t pitch = (length + FM_SCAN_STEP - 1) / FM_SCAN_STEP * FM_SCAN_STEP;
    const fm_reference empty = {count,
                                people,
                                length,
                                pitch,
                                .centre = FM_NEW(arena, float, length),
                                .scales = FM_NEW(arena, fm_scale, count),
                                .codes = FM_NEW_MATRIX(arena, int8_t, count, pitch),
                                .cache = FM_NEW(arena, cache_slot, CACHE_SLOTS)};
    fm_reference *made = fm_arena_copy(arena, &empty, 1, sizeof empty);
    return arena->failed ? NULL : made;
}

static void quantize(fm_matrix templates, fm_reference *made)
{
    for (size_t row = 0; row < made->people; row++)
        for (size_t i = 0; i < made->length; i++)
            made->centre[i] += fm_row(templates, row)[i] / (float)made->people;
    float centred[FM_LONGEST_REFERENCE];
    for (size_t row = 0; row < made->count; row++) {
        for (size_t i = 0; i < made->length; i++)
            centred[i] = fm_row(templates, row)[i] - made->centre[i];
        made->scales[row] =
            fm_quantize_bytes(centred, made->length, INT8_MAX, made->codes + row * made->pitch);
    }
}

static fm_status_t survey(fm_matrix templates, fm_reference *made, fm_normalizer *normalizers,
                          fm_arena *scratch)
{
    const size_t people = made->people;
    neighbourhood *own = FM_NEW(scratch, neighbourhood, people);
    float *means = FM_NEW(scratch, float, people), *deviations = FM_NEW(scratch, float, people);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < people; row++) {
        own[row] = look_around(made, fm_row(templates, row), true);
        means[row] = own[row].mean;
        deviations[row] = own[row].deviation;
    }
    made->typical =
        (neighbourhood){fm_quantile(means, people, 0.5), fm_quantile(deviations, people, 0.5)};
    if (!isnormal(made->typical.deviation))
        return FM_FAIL(FM_ERROR_DATA, "the reference photos all give the same template; give "
                                      "photos of different people");
    for (size_t row = 0; normalizers && row < people; row++)
        normalizers[row] = normalizer_in(own[row], made);
    return FM_OK;
}

/* `like` gives the people, the offset and whether it is public. */
static fm_status_t make(fm_matrix templates, fm_reference like, fm_arena *arena,
                        fm_normalizer *normalizers, const fm_reference **reference)
{
    fm_reference *made = allocate(templates.rows, like.people, templates.columns, arena);
    if (!made)
        return FM_ERROR_MEMORY;
    made->offset = like.offset;
    made->is_public = like.is_public;
    quantize(templates, made);
    fm_arena scratch = {0};
    const fm_status_t status = survey(templates, made, normalizers, &scratch);
    fm_arena_free(&scratch);
    *reference = made;
    return status;
}

fm_status_t fm_reference_make(fm_matrix templates, size_t people, bool is_public, fm_arena *arena,
                              fm_normalizer *normalizers, const fm_reference **reference)
{
    return make(templates, (fm_reference){.people = people, .is_public = is_public}, arena,
                normalizers, reference);
}

fm_matrix fm_reference_rows(const fm_reference *reference, fm_arena *arena)
{
    const fm_matrix rows = fm_matrix_new(arena, reference->count, reference->length);
    for (size_t row = 0; rows.values && row < rows.rows; row++)
        for (size_t i = 0; i < rows.columns; i++)
            fm_row(rows, row)[i] =
                reference->centre[i] +
                reference->scales[row].step * (float)reference->codes[row * reference->pitch + i];
    return rows;
}

fm_status_t fm_reference_remake(const fm_reference *earlier, fm_matrix values, size_t offset,
                                fm_arena *arena, const fm_reference **reference)
{
    fm_reference like = *earlier;
    like.offset = offset;
    return make(values, like, arena, NULL, reference);
}

size_t fm_reference_offset(const fm_reference *reference)
{
    return reference ? reference->offset : 0;
}

size_t fm_reference_people(const fm_reference *reference)
{
    return reference ? reference->people : 0;
}

bool fm_reference_is_public(const fm_reference *reference)
{
    return !reference || reference->is_public;
}

/* Each row is a template, and then its normaliser's slope and offset. */
static float score_between(const void *context, const float *first, const float *second)
{
    const size_t length = *(const size_t *)context;
    return (float)fm_score((fm_normalizer){first[length], first[length + 1]},
                           (fm_normalizer){second[length], second[length + 1]},
                           fm_dense()->squared_distance(first, second, length));
}

fm_status_t fm_calibrate_scores(const fm_dataset *people, const fm_normalizer *normalizers,
                                const fm_calibration *earlier, fm_progress progress,
                                fm_arena *arena, const fm_calibration **calibration)
{
    const size_t length = people->table.columns;
    fm_arena scratch = {0};
    const fm_matrix rows = fm_matrix_new(&scratch, people->samples, length + 2);
    fm_calibration_fold fold = {*people, .measure = {score_between, &length}};
    fold.unseen.table = fm_table_of(rows, &scratch);
    for (size_t row = 0; !scratch.failed && row < rows.rows; row++) {
        float *values = memcpy(fm_row(rows, row), people->table.rows[row], length * sizeof(float));
        values[length] = normalizers[row].slope;
        values[length + 1] = normalizers[row].offset;
    }
    const fm_status_t status =
        scratch.failed
            ? FM_ERROR_MEMORY
            : fm_calibration_fit_quietly(&fold, 1, earlier, progress, arena, calibration);
    fm_arena_free(&scratch);
    return status;
}

void fm_reference_write(const fm_reference *reference, fm_writer *writer)
{
    fm_write_u32(writer, (uint32_t)reference->count);
    fm_write_u32(writer, (uint32_t)reference->people);
    fm_write_u32(writer, reference->is_public);
    fm_write_floats(writer, &reference->typical.mean, 1);
    fm_write_floats(writer, &reference->typical.deviation, 1);
    fm_write_floats(writer, reference->centre, reference->length);
    for (size_t row = 0; row < reference->count; row++) {
        fm_write_floats(writer, &reference->scales[row].step, 1);
        fm_write_bytes(writer, reference->codes + row * reference->pitch, reference->length);
    }
}

static void read_row(fm_reader *reader, fm_reference *made, size_t row)
{
    float step = 0;
    fm_read_floats(reader, &step, 1);
    const int8_t *stored = fm_read_bytes(reader, made->length);
    if (!stored || !fm_read_check(reader, !memchr(stored, INT8_MIN, made->length)))
        return;
    memcpy(made->codes + row * made->pitch, stored, made->length);
    made->scales[row] = fm_scale_of_codes(step, stored, made->length);
}

const fm_reference *fm_reference_read(fm_reader *reader, fm_span span, fm_arena *arena)
{
    const size_t length = span.length;
    const size_t count = fm_read_count(reader, sizeof(float) + length);
    const size_t people = fm_read_u32(reader);
    if (!fm_read_check(reader, length <= FM_LONGEST_REFERENCE && count <= FM_MOST_REFERENCES &&
                                   people <= count && people > SKIPPED + FEWEST_NEIGHBOURS))
        return NULL;
    fm_reference *made = allocate(count, people, length, arena);
    if (!made) {
        fm_read_check(reader, false);
        return NULL;
    }
    made->offset = span.offset;
    made->is_public = fm_read_below(reader, 2);
    fm_read_floats(reader, &made->typical.mean, 1);
    fm_read_floats(reader, &made->typical.deviation, 1);
    fm_read_floats(reader, made->centre, length);
    for (size_t row = 0; row < count; row++)
        read_row(reader, made, row);
    return fm_read_check(reader, made->typical.deviation > 0) ? made : NULL;
}
