"""The `facemetric` command of a pip installation. It does `fetch`, and passes all else on."""

import argparse
import json
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import NoReturn

from . import _home, errors, networks

_PROGRAM = Path(__file__).with_name("facemetric-command")
_EXIT_ERROR = 2


def _fail(message: object) -> NoReturn:
    print(f"facemetric: {message}", file=sys.stderr)
    sys.exit(_EXIT_ERROR)


def _fetch(words: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "facemetric fetch",
        description="Downloads a pretrained network, and makes a calibrated model of it. Without "
        "-o, that becomes the default model, in "
        "$XDG_DATA_HOME/facemetric or ~/.local/share/facemetric.",
    )
    parser.add_argument(
        "name",
        nargs="?",
        default="sface",
        choices=networks.NAMES,
        help="by default sface, a download of 102 MB; dlib is 22 MB",
    )
    parser.add_argument(
        "--from", dest="folder", help="take the publishers' files from here, and download nothing"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="the model file to write")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    asked = parser.parse_args(words)
    warnings.showwarning = lambda text, *_: print(f"facemetric: warning: {text}", file=sys.stderr)
    # By default it would end the process at once, and leave the photos behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        model = networks.fetch(asked.name, folder=asked.folder, output=asked.output)
    except (errors.Error, OSError) as error:
        _fail(error)
    except KeyboardInterrupt:
        _fail("interrupted")
    if asked.json:
        print(json.dumps({"model": model.name, "default": asked.output is None}))
    elif asked.output is None:
        print(f"{model.name} is the default model now. Existing galleries keep their own.")
    else:
        print(f"{model.name} is ready. Give it with -m.")


def _pass_on(words: list[str]) -> NoReturn:
    if not _PROGRAM.exists():
        _fail(
            "this package was built without the command, which needs utf8proc (on Debian, "
            "libutf8proc-dev); install that, and then the package again"
        )
    if runtime := _home.packaged_runtime():
        os.environ["FACEMETRIC_ONNXRUNTIME"] = os.environ.get("FACEMETRIC_ONNXRUNTIME") or str(
            runtime
        )
    # Python ignores these, and the program would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(_PROGRAM, ["facemetric", *words])


def main() -> None:
    """Runs the command with the process's arguments."""
    words = sys.argv[1:]
    if words[:1] == ["fetch"]:
        _fetch(words[1:])
    elif words == ["help", "fetch"]:
        _fetch(["--help"])
    else:
        _pass_on(words)


if __name__ == "__main__":
    main()
