#include "core/presets.h"

#include <string.h>

/* clang-format off */
static const char RBM[] =
    "features=lbp@face,lbp@left_eye,lbp@right_eye,lbp@mouth,gabor@face,sift@face\n"
    "sqrt=true\n"
    "gabor.step=8\n"
    "set.4.illumination=tan-triggs\n"
    "sift.sigma=0\n"
    "sift.sqrt_gradients=true\n"
    "set.5.cells=8x8\n"
    "set.5.unit_sum=true\n"
    "reduce=lda\n"
    "rbm.hidden=512\n"
    "rbm.strength=3000,6000\n"
    "rbm.epochs=20\n"
    "rbm.orthogonal=true\n";

/* The rest of the paper's settings are the table's defaults. */
static const char RBM_PAPER[] =
    "base=none\n"
    "features=pixels@face,pixels@left_eye,pixels@right_eye,pixels@mouth\n"
    "mirror=false\n"
    "rbm.average=false\n"
    "rbm.early_stop=false\n"
    "normalize=false\n";

/* Three descriptors at 24 landmarks, a layer for each facial component, and one for the face. */
static const char ISA[] =
    "face.window=45,55,160,176\n"
    "face.size=160x176\n"
    "face.align=similarity\n"
    "face.landmarks=relocate\n"
    "features=sift@points,lbp@points,gabor@points\n"
    "points=all,-right_eye_top,-right_eye_bottom,-left_eye_top,-left_eye_bottom\n"
    "points.split=true\n"
    "points.cell=6\n"
    "scales=1.6,1.13,0.8,0.57\n"
    "unit_sum=true\n"
    "sqrt=true\n"
    "set.0.scales=1.6,1.13,0.8,0.57,0.4\n"
    "sift.sigma=0\n"
    "set.1.points.cell=7\n"
    "set.1.unit_sum=false\n"
    "lbp.interpolate=false\n"
    "gabor.bands=1\n"
    "gabor.wavelength=6\n"
    "gabor.sigma=0.6\n"
    "gabor.step=6\n"
    "reduce=pca\n"
    "reduce.dimensions=32\n"
    "set.1.reduce.dimensions=40\n"
    "set.2.reduce.dimensions=24\n"
    "reduce.vector_dimensions=512\n"
    "reduce.samples=2000\n"
    "reduce.whiten=0.5\n"
    "reduce.normalize=true\n"
    "metric=isa\n"
    "layers=2\n"
    "layer.0.join=component\n"
    "layer.0.units=128\n"
    "layer.1.units=320\n"
    "whiten.shrinkage=1\n"
    "whiten.samples=20000\n"
    "isa.loss=softmax\n"
    "validation=0.1\n"
    "validation.min_people=100\n"
    "validation.refit=false\n";

/* The paper's network on LBP. The blocks cover the central 80 x 150 of the reference frame. */
static const char ISA_PAPER[] =
    "base=none\n"
    "face.window=45,50,160,150\n"
    "face.size=160x150\n"
    "features=lbp@blocks\n"
    "mirror=false\n"
    "rect=0.25,0,0.5,1\n"
    "sqrt=true\n"
    "reduce=none\n"
    "reduce.whiten=0\n"
    "metric=isa\n"
    "normalize=false\n"
    "layers=3\n"
    "layer.0.join=block\n"
    "layer.1.join=neighbours\n"
    "units=250\n"
    "whiten.shrinkage=3\n"
    "whiten.dimensions=250\n"
    "layer.0.whiten.shrinkage=1\n"
    "layer.0.whiten.dimensions=1000\n"
    "isa.bias=20\n"
    "isa.optimizer=armijo\n"
    "isa.pretrain_steps=1\n"
    "isa.steps=3\n"
    "isa.patience=0\n"
    "isa.steepness=4\n"
    "isa.margin=0\n"
    "validation=0.1\n"
    "validation.min_people=100\n"
    "validation.refit=false\n";
/* clang-format on */

fm_status_t fm_preset_find(const char *name, const char **lines)
{
    static const struct {
        const char *name, *lines;
    } PRESETS[] = {{"rbm", RBM}, {"rbm-paper", RBM_PAPER}, {"isa", ISA}, {"isa-paper", ISA_PAPER}};

    for (size_t i = 0; i < FM_COUNT_OF(PRESETS); i++) {
        if (!name || strcmp(name, PRESETS[i].name) == 0) {
            *lines = PRESETS[i].lines;
            return FM_OK;
        }
    }
    return FM_FAIL(FM_ERROR_ARGUMENT,
                   "unknown preset '%.100s'; choose rbm, rbm-paper, isa or isa-paper", name);
}
