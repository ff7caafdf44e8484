"""Measures the built-in model on ORL and Yale B, which it has never seen."""

import subprocess
import sys

from harness import COMMAND, FACES


def main() -> None:
    """Pictures without a face are named, and make the status 2; the table follows all the same."""
    for name in ("orl", "yale-b"):
        command = [str(COMMAND), "eval", "verify", "-m", "builtin", str(FACES / name)]
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if "EER" not in result.stdout:
            sys.exit(f"failed: {' '.join(command)}")
        print(result.stdout)


if __name__ == "__main__":
    main()
