/*
 * The face finder that a model for photos carries. Its file is too large to mutate whole, so the
 * input is a list of changes to the built-in one: { offset:u32  bytes[4] }...
 */
#include "fuzz.h"

#include "core/container.h"
#include "support/reseal.h"
#include "support/tiny.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PATCH_SIZE = 4 };

/* Empty in a build without the finder. */
static fm_reader sound_model(void)
{
    static void *bytes;
    static size_t size;
    if (!bytes && tiny_is_supported(TINY_PHOTO)) {
        fm_model_t *model = NULL;
        PROMISE(tiny_model(TINY_PHOTO, &model) == FM_OK);
        PROMISE(fm_model_save_memory(model, &bytes, &size) == FM_OK);
        fm_model_destroy(model);
    }
    return (fm_reader){bytes, size, false};
}

static void find_faces(const fm_model_t *model)
{
    fm_options_t *eager = NULL;
    fm_faces_t *faces = NULL;
    float points[2 * FM_LANDMARK_COUNT];
    PROMISE(succeeds(fm_options_create(NULL, &eager)));
    PROMISE(succeeds(fm_options_set(eager, "detect.min_size", "20")));
    PROMISE(succeeds(fm_options_set(eager, "detect.threshold", "-100")));
    succeeds(fm_model_detect(model, marked_picture(), eager, &faces));
    for (size_t face = 0; face < fm_faces_count(faces); face++) {
        PROMISE(succeeds(fm_faces_landmarks(faces, face, points, FM_COUNT_OF(points))));
        for (size_t i = 0; i < FM_COUNT_OF(points); i++)
            PROMISE(isfinite(points[i]));
    }
    fm_faces_destroy(faces);
    fm_options_destroy(eager);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const fm_reader sound = sound_model();
    if (sound.size == 0)
        return 0;
    char *file = text_copy(sound.bytes, sound.size);
    for (fm_reader changes = {bytes, size, false}; changes.size >= 4 + PATCH_SIZE;) {
        const size_t offset = fm_read_u32(&changes) % (sound.size - PATCH_SIZE);
        memcpy(file + offset, fm_read_bytes(&changes, PATCH_SIZE), PATCH_SIZE);
    }
    reseal((uint8_t *)file, sound.size);
    fm_model_t *model = NULL;
    if (succeeds(fm_model_load_memory(file, sound.size, low_limits(), &model))) {
        find_faces(model);
        free(use_model(model));
    }
    fm_model_destroy(model);
    free(file);
    return 0;
}
