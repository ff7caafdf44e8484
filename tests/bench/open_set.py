"""Measures how well requested false-accept rates hold on real people.

tests/bench/run open_set [PART]...        all parts, unless some are named

cameras    the built-in model on other cameras, and its recipe on LFW people that it never saw
degraded   strangers who are degraded alike, in pairs and in searches
quality    warnings on ordinary photos, and how well the quality foretells false rejections
trained    the `rbm` preset on ORL and Yale B, with its own people enrolled
cost       the time of a search, over that of release 1.0
"""

import importlib
import sys
import warnings

PARTS = ["cameras", "degraded", "quality", "trained", "cost"]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"there is no part {unknown.pop()!r}\n\n{__doc__}")
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"rates.{part}").measure()
