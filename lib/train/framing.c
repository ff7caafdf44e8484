#include "train/framing.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LOOKS = 15 };

/* A model for photos takes most crops too, while one for crops refuses whole photos. */
static const double WHOLE_SHARE = 0.2, HEAD_SHARE = 0.75;

/* Of the picture's mean side. Portraits stay below this, and the tight crops of research sets
 * above.
 */
static const float WIDEST_HEAD = 0.88F;

/* The width of the marked face, or of the largest; 0 for none. */
static fm_status_t measure_face(const fm_locator *crops, const fm_image_t *image, float *width)
{
    fm_locator photos = *crops;
    photos.input = FM_INPUT_PHOTO;
    photos.aligns = true;
    photos.relocates = false;
    fm_faces_t *faces = NULL;
    const fm_status_t status = fm_locator_find(
        &photos, image, (fm_face_query){FM_FACE_LARGEST, .detect = crops->detect}, &faces);
    *width = status == FM_OK ? faces->faces->box.width : 0;
    free(faces);
    return status == FM_ERROR_MEMORY ? status : FM_OK;
}

static fm_status_t count_picture(const fm_locator *crops, const fm_image_t *image, double *counts)
{
    float width = 0;
    FM_TRY(measure_face(crops, image, &width));
    const float side = sqrtf((float)image->plane.width * (float)image->plane.height);
    if (width > 0 && fm_is_whole_photo(crops, image->plane, width))
        counts[FM_FRAMING_WHOLE]++;
    else
        counts[width > 0 && width < WIDEST_HEAD * side ? FM_FRAMING_HEAD : FM_FRAMING_TIGHT]++;
    return FM_OK;
}

static fm_status_t look_at(const fm_locator *crops, const fm_picture *picture,
                           const fm_options_t *options, double *counts)
{
    if (picture->image)
        return count_picture(crops, picture->image, counts);
    fm_image_t *image = NULL;
    fm_status_t status = fm_picture_decode(picture, options, &image);
    if (status == FM_OK)
        status = count_picture(crops, image, counts);
    fm_image_destroy(image);
    return status == FM_ERROR_MEMORY ? status : FM_OK;
}

fm_status_t fm_judge_framing(const fm_locator *crops, const fm_pictures_t *pictures,
                             const fm_options_t *options, fm_framing *framing)
{
    /* Whatever is wrong with a picture is said once, when it is added. */
    const fm_messages kept = *fm_thread_messages();
    const size_t looks = FM_MIN(pictures->count, MOST_LOOKS);
    double counts[FM_FRAMING_WHOLE + 1] = {0};
    for (size_t look = 0; look < looks; look++)
        FM_TRY(look_at(crops, &pictures->items[look * pictures->count / looks], options, counts));
    *fm_thread_messages() = kept;

    const double roomy = counts[FM_FRAMING_WHOLE] + counts[FM_FRAMING_HEAD];
    const double seen = fmax(roomy + counts[FM_FRAMING_TIGHT], 1);
    *framing = counts[FM_FRAMING_WHOLE] >= WHOLE_SHARE * seen ? FM_FRAMING_WHOLE
               : roomy >= HEAD_SHARE * seen                   ? FM_FRAMING_HEAD
                                                              : FM_FRAMING_TIGHT;
    return FM_OK;
}
