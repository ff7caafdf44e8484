/* What a model's file holds, what a reader makes of more, and the migration from format 1. */
#include "support/reseal.h"
#include "support/support.h"
#include "support/tiny.h"

#include "core/container.h"

#include <stdlib.h>

enum { CHECKSUM_SIZE = 4 };

/* Takes over the bytes of a file, and gives those of one with a further section. */
static fm_writer with_section(void *bytes, size_t size, const char tag[4])
{
    fm_writer file = {bytes, size - CHECKSUM_SIZE, size};
    fm_write_whole_section(&file, tag, (fm_blob){"news", 4});
    fm_write_u32(&file, 0);
    reseal(file.bytes, file.size);
    return file;
}

START_TEST(an_unknown_section_is_refused_if_it_is_needed)
{
    const bool needed = _i;
    fm_gallery_t *gallery = NULL, *loaded_gallery = NULL;
    fm_model_t *model = NULL, *loaded = NULL;
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(tiny_gallery(TINY_RBM, 3, &gallery));
    ASSERT_OK(fm_gallery_model(gallery, &model));
    ASSERT_OK(fm_model_save_memory(model, &bytes, &size));
    const fm_writer model_file = with_section(bytes, size, needed ? "NEWS" : "news");
    ASSERT_OK(fm_gallery_save_memory(gallery, &bytes, &size));
    const fm_writer gallery_file = with_section(bytes, size, needed ? "NEWS" : "news");

    const fm_status_t expected = needed ? FM_ERROR_VERSION : FM_OK;
    const char *words = needed ? "section 'NEWS'" : "";
    ASSERT_FAILS(fm_model_load_memory(model_file.bytes, model_file.size, NULL, &loaded), expected,
                 words);
    ASSERT_FAILS(
        fm_gallery_load_memory(gallery_file.bytes, gallery_file.size, NULL, &loaded_gallery),
        expected, words);
    free(model_file.bytes);
    free(gallery_file.bytes);
    fm_model_destroy(loaded);
    fm_model_destroy(model);
    fm_gallery_destroy(loaded_gallery);
    fm_gallery_destroy(gallery);
}
END_TEST

/* Loads a tiny model, with other bytes after the first `offset` bytes of `text` in its file. */
static fm_status_t load_edited(const char *text, size_t offset, const void *replacement,
                               size_t size, fm_model_t **loaded)
{
    fm_model_t *model = NULL;
    void *saved = NULL;
    size_t file_size = 0, at = 0;
    ASSERT_OK(tiny_model(TINY_DESCRIPTORS, &model));
    ASSERT_OK(fm_model_save_memory(model, &saved, &file_size));
    char *bytes = saved;
    while (memcmp(bytes + at, text, offset) != 0)
        ck_assert_uint_lt(++at + offset, file_size);
    memcpy(bytes + at + offset, replacement, size);
    reseal(saved, file_size);
    const fm_status_t status = fm_model_load_memory(saved, file_size, NULL, loaded);
    fm_free(saved);
    fm_model_destroy(model);
    return status;
}

#define AFTER(text) text, sizeof(text) - 1

START_TEST(options_are_provenance_and_parameters_are_checked)
{
    fm_model_t *model = NULL;
    ASSERT_OK(load_edited(AFTER("\nisa.dropout"), AFTER("_new=1"), &model));
    ck_assert_ptr_nonnull(strstr(fm_model_info(model, "options"), "isa.dropout_new="));
    fm_model_destroy(model);

    const double too_wide = 5000;
    ASSERT_FAILS(load_edited(AFTER("face.size\0\2\0\0\0"), &too_wide, sizeof too_wide, &model),
                 FM_ERROR_VERSION, "face.size");
    ASSERT_FAILS(load_edited(AFTER("\11\0\0\0face.siz"), AFTER("x"), &model), FM_ERROR_FORMAT,
                 "damaged in its front ends");
}
END_TEST

static const char *const RELEASED[] = {
    "abi/1.0/fused.fmm", "abi/1.0/isa.fmm",       "abi/1.0/isa-paper.fmm", "abi/1.0/photo.fmm",
    "abi/1.0/rbm.fmm",   "abi/1.0/rbm-paper.fmm", "abi/1.0/vector.fmm"};

static void embed_probe(const fm_model_t *model, float values[TINY_ROOM])
{
    static const float VECTOR[64] = {1, 2, 3};
    fm_image_t *image = NULL;
    const char *input = fm_model_info(model, "input");
    ASSERT_OK(fm_image_load(tests_path(*input == 'p' ? "abi/1.0/photo.pgm" : "abi/1.0/crop.pgm"),
                            NULL, &image));
    ASSERT_OK(*input == 'v'
                  ? fm_model_embed_vectors(model, VECTOR, 1, FM_COUNT_OF(VECTOR), values, TINY_ROOM)
                  : fm_model_embed(model, image, values, TINY_ROOM));
    fm_image_destroy(image);
}

START_TEST(a_model_of_format_1_is_saved_whole_in_format_2)
{
    fm_model_t *released = NULL, *migrated = NULL;
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_model_load(tests_path(RELEASED[_i]), NULL, &released));
    ASSERT_OK(fm_model_save_memory(released, &bytes, &size));
    ck_assert_uint_eq(fm_file_version(bytes), 2);
    ASSERT_OK(fm_model_load_memory(bytes, size, NULL, &migrated));
    for (size_t i = 0; fm_model_info_key(i); i++)
        ck_assert_str_eq(fm_model_info(migrated, fm_model_info_key(i)),
                         fm_model_info(released, fm_model_info_key(i)));
    float before[TINY_ROOM] = {0}, after[TINY_ROOM] = {0};
    embed_probe(released, before);
    embed_probe(migrated, after);
    ck_assert_mem_eq(before, after, sizeof before);
    ck_assert(fm_model_probability(released, 0.5) == fm_model_probability(migrated, 0.5));
    fm_free(bytes);
    fm_model_destroy(released);
    fm_model_destroy(migrated);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_unknown_section_is_refused_if_it_is_needed, 0, 2);
    tcase_add_test(tests, options_are_provenance_and_parameters_are_checked);
    tcase_add_loop_test(tests, a_model_of_format_1_is_saved_whole_in_format_2, 0,
                        FM_COUNT_OF(RELEASED));
}
