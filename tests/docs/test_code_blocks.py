"""The manual's code blocks run as they are written, in order, in one folder for each page.

| Block | Treatment |
|---|---|
| sh | Run by bash, with the library installed. One that builds runs in a copy of the checkout |
| python | Run in one interpreter with the page's earlier blocks |
| c | Saved under the name in its opening comment, for a later sh block to compile |
| text | Output or a diagram; not run |

Nothing outside the folder changes: see PRELUDE.
"""

import re
import shutil

import PIL.Image
import pytest

import facemetric

# Packages are only looked up, and an installation is staged. The scripts that install packages and
# start these very tests cannot run inside them, and have tests of their own. So have pip
# and `fetch`, which would download.
PRELUDE = """\
set -euo pipefail
sudo() { "$@"; }
ldconfig() { :; }
apt-get() {
    for word in "${@:2}"; do [[ $word == -* ]] || dpkg-query --status "$word" > /dev/null; done
}
examples/quickstart() { test -x "$CHECKOUT/examples/quickstart"; }
pip() { grep -q "^$(sed -E 's/.*\\[(.*)]/\\1/' <<<"$2") = " "$CHECKOUT/pyproject.toml"; }
facemetric() { [[ $1 == fetch ]] || command facemetric "$@"; }
tests/run() { test -x "$CHECKOUT/tests/run"; }
"""


def blocks(page):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", page.read_text(), re.MULTILINE | re.DOTALL)
    assert 2 * len(found) == page.read_text().count("```") > 0
    return found


@pytest.fixture
def folder(run, build, tmp_path):
    """The files that the pages name. b.jpg mirrors a.jpg: accuracy is tested elsewhere."""
    photos = tmp_path / "photos"
    run(build / "examples" / "generate" / "generate", photos, "--whole", "--photos", "5")
    (photos / "person02").rename(photos / "ada")
    photo = facemetric.Image(photos / "person01" / "01.pgm").pixels()
    for name, pixels in (("visitor.jpg", photo), ("a.jpg", photo), ("b.jpg", photo[:, ::-1])):
        PIL.Image.fromarray(pixels).save(tmp_path / name, quality=95)
    return tmp_path


@pytest.fixture
def run_shell(run, installed, repository, folder):
    checkout = shutil.copytree(repository, folder / "facemetric")
    environment = installed | {
        "CHECKOUT": str(checkout),
        "DESTDIR": str(folder / "staged"),
    }

    def run_shell(code):
        builds = re.search(r"^meson ", code, re.MULTILINE)
        run("bash", "-c", PRELUDE + code, cwd=checkout if builds else folder, env=environment)

    return run_shell


@pytest.mark.usefixtures("builtin_model")
@pytest.mark.parametrize("page", ["README.md", "docs/c-api.md", "docs/python.md"])
def test_every_block_runs(page, root, folder, run_shell, monkeypatch):
    monkeypatch.chdir(folder)
    variables, uncompiled = {}, set()
    for language, code in blocks(root / page):
        if language == "sh":
            run_shell(code)
            uncompiled -= set(code.split())
        elif language == "python":
            exec(compile(code, page, "exec"), variables)
        elif language == "c":
            name = re.match(r"/\* (\w+\.c)", code)[1]
            (folder / name).write_text(code)
            uncompiled.add(name)
        else:
            assert language == "text", f"tag this block sh, python, c or text:\n{code}"
    assert not uncompiled


def test_a_failing_line_fails_its_block(run_shell):
    with pytest.raises(AssertionError):
        run_shell("facemetric info absent.fmm\ntrue\n")
