/*
 * Adding kinds and revisions. This program has its own lists in place of those of lib/kinds.c, and
 * lengthens them as a later release would.
 */
#include "support/support.h"
#include "support/tiny.h"

#include "face/finder.h"
#include "features/descriptor.h"
#include "features/front_end.h"

static const fm_kind *finders[] = {&fm_cascade_finder_type.kind, NULL};
static const fm_kind *front_ends[] = {&fm_descriptor_front_end.kind, NULL, NULL};
static const fm_kind *descriptors[] = {&fm_pixels.kind, &fm_lbp.kind, &fm_sift.kind,
                                       &fm_gabor.kind,  NULL,         NULL};
static const fm_kind **const added_front_end = &front_ends[1];
static const fm_kind **const added_descriptor = &descriptors[4];

const fm_kind *const *const fm_finder_kinds = finders;
const fm_kind *const *const fm_front_end_kinds = front_ends;
const fm_kind *const *const fm_descriptor_kinds = descriptors;

/* Revision 2 of LBP: other values, and one more parameter. */
static fm_status_t configure_new_lbp(fm_parameters *source, fm_arena *arena, const void **settings)
{
    fm_parameter_number(source, FM_KEY_SIFT_SIGMA);
    return fm_lbp.configure(source, arena, settings);
}

static fm_status_t describe_new_lbp(const void *settings, const fm_patches *patches,
                                    fm_arena *scratch)
{
    FM_TRY(fm_lbp.describe(settings, patches, scratch));
    for (size_t i = 0; i < patches->count; i++)
        patches->items[i].values[0] *= 100;
    return FM_OK;
}

static void register_new_lbp(void)
{
    static fm_descriptor_type revised;
    revised =
        (fm_descriptor_type){{"lbp", 2}, true, configure_new_lbp, fm_lbp.demand, describe_new_lbp};
    *added_descriptor = &revised.kind;
}

/* A front end that gives the brightness of each row. */
static fm_status_t configure_rows(fm_parameters *source, fm_feature_sets sets, fm_arena *arena,
                                  fm_front_end *made)
{
    FM_TRY(fm_crop_read(source, &made->crop));
    return fm_front_end_one_block(made, (size_t)made->crop.size.height, sets.budget, arena);
}

static fm_status_t describe_rows(const void *state, const fm_face *face, float *values)
{
    (void)state;
    for (int y = 0; y < face->plane.height; y++) {
        values[y] = 0;
        for (int x = 0; x < face->plane.width; x++)
            values[y] += fm_plane_row(face->plane, y)[x];
    }
    return FM_OK;
}

static const fm_front_end_type rows_front_end = {{"rows", 1}, configure_rows, describe_rows};

static void train_and_save(const char *features, const char *path)
{
    fm_options_t *options =
        make_options(NULL, "face.size=24 cells=2 reduce=pca reduce.dimensions=4 metric=none");
    ASSERT_OK(fm_options_set(options, "features", features));
    fm_trainer_t *trainer = NULL;
    fm_model_t *model = NULL;
    ASSERT_OK(fm_trainer_create(options, &trainer));
    for (size_t sample = 0; sample < TINY_SAMPLES; sample++) {
        fm_image_t *image = NULL;
        ASSERT_OK(tiny_picture(sample, &image));
        ASSERT_OK(fm_trainer_add_image(trainer, image, tiny_label(sample), NULL));
        fm_image_destroy(image);
    }
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    ASSERT_OK(fm_model_save(model, path));
    fm_model_destroy(model);
    fm_trainer_destroy(trainer);
    fm_options_destroy(options);
}

typedef struct {
    float values[TINY_ROOM];
} template_room;

static template_room template_by(const char *path)
{
    template_room made = {{0}};
    fm_model_t *model = NULL;
    ASSERT_OK(fm_model_load(path, NULL, &model));
    ASSERT_OK(tiny_embed(model, 5, made.values));
    fm_model_destroy(model);
    return made;
}

static void assert_same(template_room first, template_room second, bool same)
{
    ck_assert((memcmp(&first, &second, sizeof first) == 0) == same); /* NOLINT: the very bits */
}

START_TEST(stored_models_keep_their_revision_and_new_ones_take_the_newest)
{
    train_and_save("lbp@face", "first.fmm");
    const template_room first = template_by("first.fmm");
    const template_room released = template_by(tests_path("abi/1.0/rbm.fmm"));

    register_new_lbp();
    assert_same(template_by("first.fmm"), first, true);
    assert_same(template_by(tests_path("abi/1.0/rbm.fmm")), released, true);
    train_and_save("lbp@face", "second.fmm");
    assert_same(template_by("second.fmm"), first, false);

    *added_descriptor = NULL;
    fm_model_t *model = NULL;
    ASSERT_FAILS(fm_model_load("second.fmm", NULL, &model), FM_ERROR_VERSION,
                 "revision 2 of the descriptor lbp");
}
END_TEST

START_TEST(a_front_end_is_one_row_and_mixes_with_descriptors)
{
    *added_front_end = &rows_front_end.kind;
    train_and_save("lbp@face,pixels@nose,rows,lbp@mouth", "mixed.fmm");
    fm_model_t *model = NULL;
    fm_extractor_t *extractor = NULL;
    ASSERT_OK(fm_model_load("mixed.fmm", NULL, &model));
    ASSERT_OK(fm_model_extractor(model, &extractor));
    ck_assert_uint_eq(fm_extractor_block_count(extractor), 4);
    ck_assert_uint_eq(fm_extractor_block_length(extractor, 2), 24);
    ck_assert_uint_eq(fm_model_template_length(model), 4 * 4);
    fm_extractor_destroy(extractor);
    fm_model_destroy(model);

    *added_front_end = NULL;
    ASSERT_FAILS(fm_model_load("mixed.fmm", NULL, &model), FM_ERROR_VERSION, "'rows'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, stored_models_keep_their_revision_and_new_ones_take_the_newest);
    tcase_add_test(tests, a_front_end_is_one_row_and_mixes_with_descriptors);
}
