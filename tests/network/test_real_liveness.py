"""Minivision's networks, as `fetch` converts them, on NUAA's clips."""

import os
import pickle
import sys

import numpy as np
import pytest

import facemetric as fm


@pytest.fixture(scope="module")
def minifasnets(onnxruntime):
    pytest.importorskip("onnx")
    import minifasnets

    return minifasnets


def test_the_conversion_agrees_with_the_reference(minifasnets, data):
    assert max(minifasnets.largest_differences(data / "networks").values()) < 1e-3


def test_each_gate_scales_its_blocks_output(minifasnets, data):
    """A gate whose last normalisation gives 0 is a half, whatever it sees."""
    from facemetric._minifasnet import convert

    gated = minifasnets.weights_of(data / "networks", "v1se")
    halved = {name: value for name, value in gated.items() if "se_module" not in name}
    blocks = {name.partition(".se_module")[0] for name in gated if "se_module" in name}
    assert len(blocks) == 3
    for name in (f"{block}.{{}}.{part}" for block in blocks for part in ("weight", "bias")):
        gated[name.format("se_module.bn2")] = 0 * gated[name.format("se_module.bn2")]
        halved[name.format("project.bn")] = halved[name.format("project.bn")] / 2
    np.testing.assert_allclose(
        *(minifasnets.logits(convert(w)) for w in (gated, halved)), atol=1e-4
    )


def test_a_file_of_weights_runs_no_code():
    from facemetric._torch import read_weights

    with pytest.raises(pickle.UnpicklingError, match="getcwd"):
        read_weights(pickle.dumps(os.getcwd))


def test_a_gallery_fetches_the_check_and_no_print_gets_in(publishers, data, run, tmp_path):
    clips, gallery = data / "faces" / "nuaa", fm.Gallery(fm.Model.builtin())
    days = {path.parent.name: sorted(path.iterdir()) for path in clips.glob("live/*/day1")}
    for person, frames in days.items():
        gallery.enroll(frames[0], person)
    gallery.save(staff := tmp_path / "staff.fmg")
    words = "fetch", "liveness", "--from", publishers, "-g", staff
    run(
        sys.executable,
        "-m",
        "facemetric",
        *words,
        env=os.environ | {"XDG_DATA_HOME": str(tmp_path)},
    )

    def names(film):
        visit = fm.Visit(fm.Gallery.load(staff), live=True)
        return {each.identity for frame in film for each in visit.add_frame(frame)} - {None}

    assert np.mean([names(frames[1:]) == {person} for person, frames in days.items()]) >= 0.75
    assert not any(names(sorted(clip.iterdir())) for clip in clips.glob("print/*/day1"))


def test_strict_enrolment_takes_no_stranger_under_the_owners_name(builtin_model, data):
    clips = [sorted(path.iterdir()) for path in (data / "faces" / "nuaa").glob("live/*/day1")]
    taken = np.zeros((len(clips), len(clips)), bool)
    for owner, other in np.ndindex(taken.shape):
        gallery = fm.Gallery(builtin_model, enroll_checks="refuse")
        try:
            gallery.enroll(clips[owner][0], "owner")
            gallery.enroll(clips[other][5], "owner")
            taken[owner, other] = True
        except (fm.DuplicateError, fm.QualityError):
            continue
    assert taken.sum() - taken.trace() <= 1 < len(clips) / 2 <= taken.trace()
