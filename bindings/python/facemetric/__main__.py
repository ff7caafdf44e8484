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
from .gallery import Gallery
from .model import chosen_model

_PROGRAM = Path(__file__).with_name("facemetric-command")
_EXIT_ERROR = 2


def _fail(message: object) -> NoReturn:
    print(f"facemetric: {message}", file=sys.stderr)
    sys.exit(_EXIT_ERROR)


def _parse_fetch(words: list[str]) -> argparse.Namespace:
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
        choices=[*networks.NAMES, "liveness"],
        help="by default sface, a download of 106 MB; dlib is 26 MB. Both include the liveness "
        "check, which is 4 MB, and can be added alone to a model or a gallery",
    )
    parser.add_argument(
        "--from", dest="folder", help="take the publishers' files from here, and download nothing"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="the model file to write")
    target = parser.add_mutually_exclusive_group()
    target.add_argument("-m", "--model", help="for liveness: the model file, or 'builtin' with -o")
    target.add_argument("-g", "--gallery", help="for liveness: the gallery, whose people stay")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    asked = parser.parse_args(words)
    if asked.name != "liveness" and (asked.model or asked.gallery):
        parser.error("-m and -g go with 'fetch liveness'")
    if asked.gallery and asked.output:
        parser.error("-g and -o do not go together; choose one")
    return asked


def _fetch_model(asked: argparse.Namespace) -> tuple[dict[str, object], str]:
    name = networks.fetch(asked.name, folder=asked.folder, output=asked.output).name
    if asked.output is None:
        sentence = f"{name} is the default model now. Existing galleries keep their own."
    else:
        sentence = f"{name} is ready. Give it with -m."
    return {"model": name, "default": asked.output is None}, sentence


def _fetch_liveness(asked: argparse.Namespace) -> tuple[dict[str, object], str]:
    if path := asked.gallery:
        # The gallery is not locked during the download.
        checking = networks.fetch_liveness(Gallery.load(path).model, folder=asked.folder)
        with Gallery.open(path) as gallery:
            gallery.model = gallery.model.with_liveness(checking)
            gallery.save()
    else:
        model = chosen_model(asked.model)
        path = asked.output or model.name
        if not asked.output and not Path(path).is_file():
            _fail(
                "name what gets the check: -g GALLERY, -m MODEL, or -o FILE for a copy of the "
                "built-in model"
            )
        networks.fetch_liveness(model, folder=asked.folder).save(path)
    networks.keep_runtime()
    return {"gallery" if asked.gallery else "model": path}, f"{path} has a liveness check now."


def _fetch(words: list[str]) -> None:
    asked = _parse_fetch(words)
    warnings.showwarning = lambda text, *_: print(f"facemetric: warning: {text}", file=sys.stderr)
    # By default it would end the process at once, and leave the photos behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        facts, sentence = (_fetch_liveness if asked.name == "liveness" else _fetch_model)(asked)
    except (errors.Error, OSError) as error:
        _fail(error)
    except KeyboardInterrupt:
        _fail("interrupted")
    print(json.dumps(facts) if asked.json else sentence)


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
