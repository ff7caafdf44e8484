"""Measures how well requested false-accept rates hold on real people.

tests/bench/run open_set [PART]...        all parts, unless some are named

pairs      verification on four sets, and within each of FairFace's groups
curves     those groups at other rates, as the picture docs/rates.png
galleries  searches of one person and of many, and the spread between galleries
degraded   strangers who are degraded alike, in pairs and in searches
ablation   what the reference set, the degradation and the gallery's people each add
quality    warnings on ordinary photos, and how well the quality foretells false rejections
trained    the `rbm` preset on ORL and Yale B, with its own people enrolled

The first five measure the built-in model, dlib's network, and MobileFaceNet with a reference set.
"""

import importlib
import sys
import warnings

PARTS = ["pairs", "curves", "galleries", "degraded", "ablation", "quality", "trained"]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"there is no part {unknown.pop()!r}\n\n{__doc__}")
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"rates.{part}").measure()
