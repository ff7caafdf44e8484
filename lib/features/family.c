#include "features/family.h"

#include "core/text.h"
#include "face/shape.h"

enum { DLIB_SIDE = 150, SHORT_EMBEDDING = 128, MOST_OUTPUTS = 2 };

/* ArcFace's settings are the fallbacks in keys.def. dlib's points are the medians of YuNet's on
 * dlib's own crops, and its network is that of the Python package's converter, which scales its
 * input itself. */
static const struct {
    const char *name, *lines;
} FAMILIES[] = {
    [FM_FAMILY_SFACE] = {"sface", "network.mean=0\nnetwork.scale=1\n"},
    [FM_FAMILY_ARCFACE] = {"arcface", ""},
    [FM_FAMILY_DLIB] = {"dlib",
                        "network.size=150\nnetwork.mean=0\nnetwork.scale=1\n"
                        "network.points=47.1,46.5,104.2,45.4,75,78.9,51.9,104.1,102.2,103.2\n"
                        "network.border=edge\nnetwork.normalize=false\n"},
};

fm_status_t fm_embedding_length(fm_network *network, fm_size size, size_t *length)
{
    fm_network_shape shape;
    FM_TRY(fm_network_open(network, &shape));
    if (shape.output_count > MOST_OUTPUTS)
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the network has %zu outputs, and not one vector for a face. If it is a "
                       "detector, give it as the finder",
                       shape.output_count);
    if ((shape.size.width && shape.size.width != size.width) ||
        (shape.size.height && shape.size.height != size.height))
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the network takes %d x %d pixels, and not the %d x %d of "
                       "network.size",
                       shape.size.width, shape.size.height, size.width, size.height);
    fm_arena scratch = {0};
    fm_tensor output = {0};
    const fm_status_t status =
        fm_network_run(network, &(fm_network_picture){.size = size}, NULL, 1, &scratch, &output);
    fm_arena_free(&scratch);
    FM_TRY(status);
    if (!output.is_vector || output.count < 2)
        return FM_FAIL(FM_ERROR_FORMAT, "the network's output is not one vector for a face");
    *length = output.count;
    return FM_OK;
}

static fm_size size_for(fm_network_shape shape, const fm_options_t *callers, fm_size usual)
{
    if (!fm_option_is_empty(callers, FM_KEY_NETWORK_SIZE))
        return fm_option_size(callers, FM_KEY_NETWORK_SIZE, FM_WHOLE_MODEL);
    return (fm_size){shape.size.width ? shape.size.width : usual.width,
                     shape.size.height ? shape.size.height : usual.height};
}

static fm_status_t guess_family(fm_network *network, fm_size size, fm_family_choice *family)
{
    size_t length = 0;
    FM_TRY(fm_embedding_length(network, size, &length));
    *family =
        length == SHORT_EMBEDDING && size.width == DLIB_SIDE ? FM_FAMILY_DLIB : FM_FAMILY_ARCFACE;
    return FM_OK;
}

/* The face keeps its share of the height, and stays in the middle: 96 x 112 cuts 112 x 112. */
static fm_status_t resize(fm_options_t *options, fm_size size)
{
    const fm_size own = fm_option_size(options, FM_KEY_NETWORK_SIZE, FM_WHOLE_MODEL);
    const double scale = (double)size.height / own.height;
    const double shift = (size.width - scale * own.width) / 2;
    double points[2 * FM_KEY_POINT_COUNT];
    fm_option_numbers(options, FM_KEY_NETWORK_POINTS, FM_WHOLE_MODEL, points, FM_COUNT_OF(points));
    char text[FM_WARNING_SIZE];
    for (size_t i = 0, length = 0; i < FM_COUNT_OF(points); i++)
        length += fm_format(text + length, sizeof text - length, "%s%.6g", i ? "," : "",
                            FM_MAX(scale * points[i] + (i % 2 ? 0 : shift), 0));
    FM_TRY(fm_options_assign(options, "network.points", text));
    fm_format(text, sizeof text, "%dx%d", size.width, size.height);
    return fm_options_assign(options, "network.size", text);
}

fm_status_t fm_family_options(fm_network *network, const fm_options_t *callers,
                              fm_options_t **options, const char **guess)
{
    fm_network_shape shape;
    FM_TRY(fm_network_open(network, &shape));
    fm_family_choice family = fm_option_choice(callers, FM_KEY_NETWORK_FAMILY, FM_WHOLE_MODEL);
    const bool unsure =
        family == FM_FAMILY_AUTO && (fm_option_is_empty(callers, FM_KEY_NETWORK_MEAN) ||
                                     fm_option_is_empty(callers, FM_KEY_NETWORK_SCALE));
    const fm_size usual = fm_option_size(NULL, FM_KEY_NETWORK_SIZE, FM_WHOLE_MODEL);
    if (unsure)
        FM_TRY(guess_family(network, size_for(shape, callers, usual), &family));
    else if (family == FM_FAMILY_AUTO)
        family = FM_FAMILY_ARCFACE;
    else if (shape.size.width == DLIB_SIDE && family != FM_FAMILY_DLIB)
        fm_warn("the network takes dlib's %d pixels, and not the 112 of the family %s; if it is "
                "dlib's, its templates are poor without network.family=dlib",
                DLIB_SIDE, FAMILIES[family].name);
    const bool scales_inside = fm_network_scales_input(network);
    *guess = unsure && !scales_inside ? FAMILIES[family].name : NULL;
    FM_TRY(fm_options_parse(FAMILIES[family].lines, options));
    if (scales_inside) {
        FM_TRY(fm_options_assign(*options, "network.mean", "0"));
        FM_TRY(fm_options_assign(*options, "network.scale", "1"));
    }
    const fm_size own = fm_option_size(*options, FM_KEY_NETWORK_SIZE, FM_WHOLE_MODEL);
    FM_TRY(resize(*options, size_for(shape, callers, own)));
    return fm_options_take(*options, callers, "import");
}
