#include "tiny.h"

#include "model/model.h"

#include "core/options.h"
#include "core/random.h"
#include "model/builtin.h"

#include <stdio.h>
#include <string.h>

#define SHARED                                                                                     \
    "mirror=false\nthreads=1\nvalidation.refit=false\nface.size=16\nreduce.dimensions=3\nrbm."     \
    "hidden=4\nunits="                                                                             \
    "4\n"

static const struct {
    const char *name, *settings;
} KINDS[TINY_KINDS] = {
    {"rbm",
     SHARED "features=pixels@face,pixels@mouth\nscales=0.25\nrbm.epochs=2\ndegraded.copies=13\n"},
    {"linear",
     SHARED "input=vector\nmetric=linear\nweights=int8\nvector.blocks=6\nvalidation.refit=true\n"
            "baseline=off\n"},
    {"isa",
     SHARED "input=vector\nmetric=isa\nvector.blocks=3\nvector.columns=2\nlayers=2\n"
            "layer.0.join=row\nisa.pretrain_steps=2\nisa.steps=3\nisa.batch=8\nisa.pairs=40\n"},
    {"fused", SHARED "input=vector\nbranches=2\nbranch.0.reduce=lda\nbranch.0.metric=none\n"
                     "branch.1.distance=chi-square\nrbm.epochs=2\n"},
    {"descriptors",
     SHARED "features=lbp@face,hlbp@nose,poem@rect,sift@points,gabor@blocks\nmetric=none\n"
            "reduce.dimensions=1\ncells=1\nblocks=1\npoints=nose_tip\ngabor.bands=1\ngabor.step=8\n"
            "set.0.illumination=tan-triggs\nmirror=true\nface.align=similarity\nweights=int8\n"
            "degraded.copies=1\n"},
    {"photo", SHARED
     "input=photo\nbase=none\nfeatures=pixels@face\nscales=0.25\nmetric=none\ndegraded.copies=2\n"},
};

const char *tiny_name(tiny_kind kind)
{
    return KINDS[kind].name;
}

bool tiny_takes_vectors(tiny_kind kind)
{
    return strstr(KINDS[kind].settings, "input=vector") != NULL;
}

const char *tiny_label(size_t sample)
{
    static char labels[TINY_PEOPLE][16];
    const size_t person = sample / TINY_SHOTS % TINY_PEOPLE;
    snprintf(labels[person], sizeof labels[person], "person %zu", person);
    return labels[person];
}

/* From 0 to 1: mostly the person's, and partly the sample's own. */
void tiny_values(size_t sample, float *values, size_t count)
{
    fm_random person = {sample / TINY_SHOTS};
    fm_random shot = {~(uint64_t)sample};
    for (size_t i = 0; i < count; i++)
        values[i] = 0.8F * fm_random_uniform(&person) + 0.2F * fm_random_uniform(&shot);
}

fm_status_t tiny_picture(size_t sample, fm_image_t **image)
{
    static const float EYES[] = {7, 7, 17, 7.5F};
    float values[TINY_SIDE * TINY_SIDE];
    uint8_t pixels[TINY_SIDE * TINY_SIDE];
    tiny_values(sample, values, sizeof pixels);
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)(values[i] * UINT8_MAX);
    FM_TRY(fm_image_create(pixels, sizeof pixels, TINY_SIDE, TINY_SIDE, 0, FM_PIXELS_GRAY, NULL,
                           image));
    return fm_image_set_landmarks(*image, EYES, 2);
}

fm_status_t tiny_options(tiny_kind kind, fm_options_t **options)
{
    return fm_options_parse(KINDS[kind].settings, options);
}

static fm_status_t add_sample(fm_trainer_t *trainer, tiny_kind kind, size_t sample)
{
    if (tiny_takes_vectors(kind)) {
        float vector[TINY_LENGTH];
        tiny_values(sample, vector, TINY_LENGTH);
        return fm_trainer_add_vector(trainer, vector, TINY_LENGTH, tiny_label(sample), NULL);
    }
    fm_image_t *image = NULL;
    FM_TRY(tiny_picture(sample, &image));
    const fm_status_t status = fm_trainer_add_image(trainer, image, tiny_label(sample), NULL);
    fm_image_destroy(image);
    return status;
}

fm_status_t tiny_trainer(tiny_kind kind, fm_trainer_t **trainer)
{
    fm_options_t *options = NULL;
    FM_TRY(tiny_options(kind, &options));
    fm_status_t status = fm_trainer_create(options, trainer);
    fm_options_destroy(options);
    for (size_t sample = 0; sample < TINY_SAMPLES && status == FM_OK; sample++)
        status = add_sample(*trainer, kind, sample);
    return status;
}

fm_status_t tiny_model(tiny_kind kind, fm_model_t **model)
{
    fm_trainer_t *trainer = NULL;
    fm_status_t status = tiny_trainer(kind, &trainer);
    if (status == FM_OK)
        status = fm_trainer_train(trainer, NULL, NULL, model);
    fm_trainer_destroy(trainer);
    return status;
}

fm_status_t tiny_embed(const fm_model_t *model, size_t sample, float face_template[TINY_ROOM])
{
    if (strcmp(fm_model_info(model, "input"), "vector") == 0) {
        float vector[TINY_LENGTH];
        tiny_values(sample, vector, TINY_LENGTH);
        return fm_model_embed_vectors(model, vector, 1, TINY_LENGTH, face_template, TINY_ROOM);
    }
    fm_image_t *image = NULL;
    FM_TRY(tiny_picture(sample, &image));
    const fm_status_t status = fm_model_embed(model, image, face_template, TINY_ROOM);
    fm_image_destroy(image);
    return status;
}

fm_status_t tiny_gallery(tiny_kind kind, size_t count, fm_gallery_t **gallery)
{
    return tiny_gallery_with(kind, count, NULL, gallery);
}

fm_status_t tiny_gallery_with(tiny_kind kind, size_t count, const fm_options_t *options,
                              fm_gallery_t **gallery)
{
    fm_model_t *model = NULL;
    FM_TRY(tiny_model(kind, &model));
    fm_status_t status = fm_gallery_create(model, options, gallery);
    for (size_t sample = 0; sample < count && status == FM_OK; sample++) {
        float face_template[TINY_ROOM];
        status = tiny_embed(model, sample, face_template);
        if (status == FM_OK)
            status =
                fm_gallery_enroll_template(*gallery, face_template, fm_model_template_length(model),
                                           tiny_label(sample), sample % 2 ? "odd" : "even");
    }
    fm_model_destroy(model);
    return status;
}

bool tiny_is_supported(tiny_kind kind)
{
    return kind != TINY_PHOTO || fm_builtin_finder().size > 0;
}

fm_status_t tiny_pictures(fm_pictures_t **pictures)
{
    fm_status_t status = fm_pictures_create(pictures);
    for (size_t sample = 0; status == FM_OK && sample < TINY_SAMPLES; sample++) {
        fm_image_t *image = NULL;
        status = tiny_picture(sample, &image);
        if (status == FM_OK)
            status = fm_pictures_add_image(*pictures, image, tiny_label(sample));
        fm_image_destroy(image);
    }
    return status;
}

fm_status_t tiny_strangers(fm_pictures_t **pictures)
{
    fm_status_t status = fm_pictures_create(pictures);
    for (size_t person = TINY_PEOPLE; status == FM_OK && person < TINY_PEOPLE + 200; person++) {
        fm_image_t *image = NULL;
        status = tiny_picture(person * TINY_SHOTS, &image);
        if (status == FM_OK)
            status = fm_pictures_add_image(*pictures, image, NULL);
        fm_image_destroy(image);
    }
    return status;
}

fm_status_t tiny_checking(const fm_model_t *model, fm_model_t **copy)
{
    fm_enter();
    const fm_blob empty_graph = {"\x3a", 2};
    fm_model_t *made = fm_model_copy(model);
    if (!made)
        return FM_ERROR_MEMORY;
    const fm_status_t status = fm_liveness_make(&empty_graph, NULL, &made->arena, &made->liveness);
    return fm_model_hand_over(status == FM_OK ? fm_model_describe(made) : status, made, copy);
}
