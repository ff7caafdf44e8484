#include "batch/pictures.h"

#include <stdlib.h>

fm_status_t fm_pictures_create(fm_pictures_t **pictures)
{
    FM_ENTER_MAKING(pictures);
    *pictures = fm_alloc(1, sizeof **pictures);
    return *pictures ? FM_OK : FM_ERROR_MEMORY;
}

void fm_pictures_destroy(fm_pictures_t *pictures)
{
    if (!pictures)
        return;
    for (size_t i = 0; i < pictures->count; i++)
        fm_image_destroy(pictures->items[i].image);
    free(pictures->items);
    fm_arena_free(&pictures->arena);
    free(pictures);
}

fm_status_t fm_pictures_append(fm_pictures_t *pictures, const char *path, const char *label)
{
    fm_picture *items =
        fm_grow(pictures->items, &pictures->capacity, pictures->count + 1, sizeof *items);
    if (!items)
        return FM_ERROR_MEMORY;
    pictures->items = items;
    const fm_picture added = {path ? fm_arena_string(&pictures->arena, path) : NULL,
                              label ? fm_arena_string(&pictures->arena, label) : NULL};
    if ((path && !added.path) || (label && !added.label))
        return FM_ERROR_MEMORY;
    items[pictures->count++] = added;
    return FM_OK;
}

fm_status_t fm_pictures_add_file(fm_pictures_t *pictures, const char *path, const char *label)
{
    fm_enter();
    FM_REQUIRE(pictures);
    FM_REQUIRE(path);
    return fm_pictures_append(pictures, path, label);
}

fm_status_t fm_pictures_add_image(fm_pictures_t *pictures, const fm_image_t *image,
                                  const char *label)
{
    fm_enter();
    FM_REQUIRE(pictures);
    FM_REQUIRE(image);
    fm_image_t *own = fm_image_share(image);
    const fm_status_t status = own ? fm_pictures_append(pictures, NULL, label) : FM_ERROR_MEMORY;
    if (status == FM_OK)
        pictures->items[pictures->count - 1].image = own;
    else
        fm_image_destroy(own);
    return status;
}

fm_status_t fm_pictures_borrow(const fm_image_t *const *images, const char *const *labels,
                               size_t count, fm_arena *arena, fm_pictures_t *pictures)
{
    *pictures = (fm_pictures_t){FM_NEW(arena, fm_picture, count), count};
    if (!pictures->items)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        pictures->items[i] = (fm_picture){NULL, labels ? labels[i] : NULL, (fm_image_t *)images[i]};
    return FM_OK;
}

fm_status_t fm_pictures_set_landmarks(fm_pictures_t *pictures, size_t index, const float *points,
                                      size_t point_count)
{
    fm_enter();
    FM_REQUIRE(pictures);
    if (index >= pictures->count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no picture %zu in a list of %zu", index,
                       pictures->count);
    fm_picture *picture = &pictures->items[index];
    fm_marks marks;
    FM_TRY(fm_marks_of_points(points, point_count, &marks));
    if (picture->image)
        return fm_image_mark(picture->image, &marks);
    const fm_marks *kept = fm_arena_copy(&pictures->arena, &marks, 1, sizeof marks);
    if (!kept)
        return FM_ERROR_MEMORY;
    picture->marks = kept;
    return FM_OK;
}

fm_status_t fm_picture_decode(const fm_picture *file, const fm_options_t *options,
                              fm_image_t **image)
{
    FM_TRY(fm_image_read(file->path, options, image));
    if (!file->marks)
        return FM_OK;
    fm_marks marks = *file->marks;
    for (size_t i = 0; i < marks.point_count; i++)
        marks.points[i] =
            fm_point_rescale(marks.points[i], (*image)->full_size, fm_plane_size((*image)->plane));
    return fm_error_context(fm_image_mark(*image, &marks), file->path);
}

size_t fm_pictures_count(const fm_pictures_t *pictures)
{
    return pictures ? pictures->count : 0;
}

const char *fm_pictures_path(const fm_pictures_t *pictures, size_t index)
{
    return index < fm_pictures_count(pictures) ? pictures->items[index].path : NULL;
}

const char *fm_pictures_label(const fm_pictures_t *pictures, size_t index)
{
    return index < fm_pictures_count(pictures) ? pictures->items[index].label : NULL;
}
