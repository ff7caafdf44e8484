/* Grey levels from 0 to 1, row by row. */
#include "features/descriptor.h"

static fm_status_t configure(fm_parameters *source, fm_arena *arena, const void **settings)
{
    (void)source, (void)arena;
    *settings = NULL;
    return FM_OK;
}

static fm_demand demand(const void *settings, fm_patch_shape shape)
{
    (void)settings;
    return (fm_demand){.length = fm_size_area(shape.size),
                       .work_per_patch = fm_size_area(shape.size)};
}

static fm_status_t describe(const void *settings, const fm_patches *patches, fm_arena *scratch)
{
    (void)settings, (void)scratch;
    const fm_size size = patches->shape.size;
    for (size_t i = 0; i < patches->count; i++) {
        const uint8_t *row = fm_patch_pixels(patches->area, patches->items[i]);
        float *values = patches->items[i].values;
        for (int y = 0; y < size.height; y++, values += size.width)
            for (int x = 0; x < size.width; x++)
                values[x] = (float)row[y * patches->area.stride + x] / UINT8_MAX;
    }
    return FM_OK;
}

const fm_descriptor_type fm_pixels = {{"pixels", 1}, false, configure, demand, describe};
