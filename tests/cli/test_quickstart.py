"""examples/quickstart, and the generator that it falls back on."""

import os
import re
import shutil

import pytest


@pytest.fixture
def quickstart(run, root, build, tmp_path):
    def quickstart(*arguments, status=0):
        environment = {
            **os.environ,
            "FACEMETRIC_BUILD": str(build),
            "FACEMETRIC_DATA": str(tmp_path / "absent"),
        }
        with_warnings = ("sh", "-c", '"$@" 2>&1', "sh", root / "examples" / "quickstart")
        return run(*with_warnings, *arguments, env=environment, status=status, cwd=tmp_path)

    return quickstart


def test_without_data_it_draws_faces(quickstart):
    shown = quickstart()
    assert "drawn, not real" in shown
    commands = re.findall(r"^\$ facemetric (\w+)", shown, re.MULTILINE)
    assert commands == ["train", "enroll", *["match"] * 4, "verify", "verify"]
    assert re.findall(r"^new/(\w+)/\S+ +\S+ +(\w+)", shown, re.MULTILINE) == [
        (f"person0{i}",) * 2 for i in range(1, 5)
    ]
    assert re.findall(r"^result +(\w+)", shown, re.MULTILINE) == ["same", "different"]
    assert shown.count("--far 0.02") == shown.count("--far 0.05") == 2
    assert "warning" not in shown
    tallies = re.findall(r"Of all (\d+) new photos: (\d+) named rightly, (\d+) wrongly", shown)
    (total, right, wrong), (open_total, open_right, _) = (map(int, row) for row in tallies)
    assert right + wrong == total == open_total > 4
    assert right >= open_right > total / 2


def test_small_folder_of_whole_photos(quickstart, photos, tmp_path, needs):
    needs("builtin_model")
    for number, name in enumerate(["Ann Lee", "Zoë"], 1):
        shutil.copytree(photos / f"person0{number}", tmp_path / "my photos" / name)
    shown = quickstart("my photos")
    assert "kept the base model; it takes photos" in shown
    assert re.search(r"^new/Ann Lee/04.pgm .* Ann Lee ", shown, re.MULTILINE)
    assert "Of all 2 new photos: 2 named rightly" in shown
    assert len(re.findall(r"^result ", shown, re.MULTILINE)) == 2


def test_unfit_folder_is_an_error(quickstart):
    quickstart("absent", status=2)
    quickstart(".", status=2)


def test_generator_follows_its_seed(draw):
    def pictures(*flags):
        return [
            path.read_bytes()
            for path in sorted(draw("--people", 2, "--photos", 2, *flags).glob("*/*"))
        ]

    assert pictures() == pictures()
    assert len({*pictures(), *pictures("--seed", 1)}) == 8
