"""Measures the built-in model.

builtin.py lfw      its recipe, trained afresh for each of LFW's ten folds; a stopped run resumes
builtin.py others   the shipped weights on ORL and Yale B, which they have never seen
"""

import argparse
import subprocess
import sys

from harness import BUILTIN_RECIPE, CACHE, COMMAND, FACES


def evaluate(*arguments: object) -> None:
    """Pictures without a face are named, and make the status 2; the table follows all the same."""
    command = [str(word) for word in (COMMAND, "eval", *arguments)]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if "EER" not in result.stdout:
        sys.exit(f"failed: {' '.join(command)}")
    print(result.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", choices=["lfw", "others"])
    if parser.parse_args().data == "lfw":
        evaluate(
            "lfw",
            FACES / "lfw-a",
            "--unrestricted",
            "--threads",
            1,
            "--cache",
            CACHE,
            *BUILTIN_RECIPE,
        )
    else:
        for name in ("orl", "yale-b"):
            evaluate("verify", "-m", "builtin", FACES / name)


if __name__ == "__main__":
    main()
