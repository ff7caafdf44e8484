"""Programs written against a release keep working, and the files that it stored keep opening."""

import json
import re
import shutil
from pathlib import Path

import pytest

from abi import names, stored

RELEASES = {
    path.parent: json.loads(path.read_text())
    for path in sorted(Path(__file__).parent.glob("*/promises.json"))
}
STORED = [(folder, kind) for folder, promises in RELEASES.items() for kind in promises["scores"]]
each_release = pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)


def test_each_release_is_recorded(root):
    released = re.findall(r"^## (\d+\.\d+)\.0$", (root / "CHANGELOG.md").read_text(), re.MULTILINE)
    assert "1.0" in released
    assert {folder.name for folder in RELEASES if (folder / "facemetric.abi").exists()} == {
        *released
    }


@pytest.mark.parametrize(("folder", "kind"), STORED, ids=[f"{f.name}-{k}" for f, k in STORED])
def test_stored_files_give_their_scores(folder, kind, request, tmp_path, needs):
    needs(stored.gallery_of(kind))
    if kind == "network":
        request.getfixturevalue("onnxruntime")
    # A migration may write into a database.
    copy = shutil.copytree(folder, tmp_path / folder.name)
    expected, observed = dict(RELEASES[folder]["scores"][kind]), stored.observe(copy, kind)
    assert observed.pop("names") == expected.pop("names")
    # Another CPU rounds differently, which can move a pixel of the working picture by one level.
    for name, values in expected.items():
        assert observed[name] == pytest.approx(values, rel=2e-3, abs=2e-3), name


@pytest.mark.parametrize("folder", [each for each in RELEASES if "album" in RELEASES[each]])
def test_a_stored_photo_index_keeps_its_faces_and_corrections(folder, tmp_path, needs):
    needs("sqlite")
    shutil.copy(folder / "library.db", tmp_path)
    assert stored.observe_album(tmp_path) == RELEASES[folder]["album"]


@each_release
def test_no_option_is_lost_or_narrowed(folder):
    today = names.option_rows()
    for key, (kind, scope, allowed) in RELEASES[folder]["options"].items():
        assert today[key][:2] == [kind, scope], key
        if kind == "choice":
            assert set(allowed.split("|")) <= set(today[key][2].split("|")), key
        elif allowed:
            (low, high), (now_low, now_high) = (
                map(float, text.split("..")) for text in (allowed, today[key][2])
            )
            assert now_low <= low <= high <= now_high, key


@each_release
def test_no_python_name_is_lost(folder):
    assert not set(RELEASES[folder]["python"]) - set(names.python_names())


@each_release
def test_no_command_flag_is_lost(folder, command):
    assert not set(RELEASES[folder]["flags"]) - set(names.command_flags(command))
