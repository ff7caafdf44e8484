"""Training: folders, samples, progress and stopping."""

import io
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from tqdm import tqdm

import facemetric as fm

BLANK = np.zeros((64, 64), np.uint8)

# Far more training than any test could wait for.
ENDLESS = {"rbm_epochs": 1_000_000, "rbm_early_stop": False}

INTERRUPTED = f"""\
import signal, sys, facemetric
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    facemetric.train(sys.argv[1], progress=lambda *report: print(*report, flush=True), **{ENDLESS})
except KeyboardInterrupt:
    print("interrupted")
"""


def clusters(people=20, each=5):
    generator = np.random.default_rng(0)
    labels = np.repeat(np.arange(people), each)
    centres = generator.normal(size=(people, 16))
    return centres[labels] + generator.normal(0, 0.1, (len(labels), 16)), labels


def filled_trainer(**options):
    trainer = fm.Trainer(**options)
    trainer.add_vectors(*clusters())
    return trainer


def test_clutter_in_a_folder_is_passed_over(tmp_path):
    kept = ["Zoë, Jr/1.JPG", "Zoë, Jr/no suffix", "\udcff/2.heic"]
    clutter = [".DS_Store", "._1.JPG", "Thumbs.db", "README", "README.md", "notes.txt"]
    for name in [*kept, *(f"Zoë, Jr/{name}" for name in clutter), ".git/HEAD", "README"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / kept[1]).write_bytes(b"P5 1 1 255 x")
    (tmp_path / "empty").mkdir()
    photos, labels = fm.labelled_photos(tmp_path)
    assert photos == [tmp_path / name for name in kept]
    assert labels == ["Zoë, Jr", "Zoë, Jr", "\udcff"]
    with pytest.raises(fm.DataError):
        fm.train(tmp_path / "empty")
    with pytest.raises(FileNotFoundError):
        fm.train(tmp_path / "absent")


def test_a_tiny_folder_trains_with_a_warning(drawn, tmp_path):
    for person in list(drawn.probes)[:2]:
        shutil.copytree(drawn.folder / person, tmp_path / person)
    with pytest.warns(fm.FacemetricWarning, match="calibrat") as caught:
        model = fm.train(tmp_path)
    assert caught[0].filename == __file__
    assert model.probability(0.0) is None


def test_samples_are_numbered_past_failures(drawn):
    first, second, third, *_ = drawn.probes.values()
    trainer = fm.Trainer()
    assert trainer.add_image(first, "a") == 0
    with pytest.warns(fm.FacemetricWarning):
        samples = trainer.add_images([b"junk", second, BLANK, third], "wxyz", on_error="warn")
    assert samples == [None, 1, None, 2]
    with pytest.raises(fm.NoFaceError):
        trainer.add_images([BLANK, first])
    with pytest.raises(ValueError, match="labels"):
        trainer.add_images([first, second], ["a"])
    with pytest.raises(ValueError, match="labels"):
        trainer.add_images(iter([first, second]), ["a"])
    (latest,) = trainer.add_images([second])
    assert trainer.add_image(third) == latest + 1


def test_vectors_with_pairs_and_held_out_samples():
    vectors, labels = clusters()
    trainer = fm.Trainer(metric="linear")
    samples = trainer.add_vectors(vectors)
    for first in samples:
        for second in samples[first + 1 : first + 8]:
            trainer.add_pair(first, second, labels[first] == labels[second])
    trainer.exclude(np.arange(10))
    model = trainer.train()
    assert (model.info["input"], model.info["samples"]) == ("vector", str(len(samples) - 10))
    probe, same, other = trainer.embed(model, [0, 1, 5])
    assert model.compare(probe, same) < model.compare(probe, other)
    assert np.allclose(probe, model.embed_vectors(vectors[:1]))
    trainer.exclude([])
    assert trainer.train().info["samples"] == str(len(samples))


def test_one_person_is_not_enough():
    trainer = fm.Trainer()
    trainer.add_vectors(*clusters(people=1))
    with pytest.raises(fm.DataError):
        trainer.train()


def test_progress_rises_on_the_callers_thread():
    reports = []
    filled_trainer().train(
        progress=lambda *report: reports.append((*report, threading.get_ident()))
    )
    stages, fractions, threads = zip(*reports, strict=True)
    assert all(stages)
    assert list(fractions) == sorted(fractions)
    assert 0 <= fractions[0] < fractions[-1] == 1
    assert set(threads) == {threading.get_ident()}


@pytest.mark.parametrize("total", [None, 7])
def test_progress_drives_tqdm(total):
    screen = io.StringIO()
    with tqdm(total=total, file=screen) as bar:
        filled_trainer().train(progress=bar)
    assert "100%" in screen.getvalue()
    with pytest.raises(TypeError, match=r"tqdm\(\)"):
        filled_trainer().train(progress=tqdm)


def test_an_exception_from_progress_stops_training():
    with pytest.raises(ZeroDivisionError):
        filled_trainer(**ENDLESS).train(progress=lambda *_: 1 / 0)


def test_cancel_stops_training():
    trainer = filled_trainer(**ENDLESS)
    with pytest.raises(fm.CancelledError):
        trainer.train(progress=lambda *_: trainer.cancel())


def test_ctrl_c_stops_training(drawn):
    program = [sys.executable, "-c", INTERRUPTED, drawn.folder]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            for _ in range(5):
                child.stdout.readline()
            child.send_signal(signal.SIGINT)
            output, complaints = child.communicate(timeout=60)
        finally:
            child.kill()
    assert output.endswith(b"interrupted\n")
    assert (child.returncode, complaints) == (0, b"")


@pytest.mark.filterwarnings("ignore:.*rbm.beta")
@pytest.mark.parametrize("given", [{}, {"rbm_beta": 2}])
def test_the_recorded_penalty_trains_the_same_model_again(given):
    vectors = np.random.default_rng(0).standard_normal((40, 12))

    def train(**options):
        trainer = fm.Trainer(validation=0, rbm_hidden=8, **options)
        trainer.add_vectors(vectors, np.arange(40) // 4)
        return trainer.train().info

    first = train(**given)
    recorded = dict(line.split("=") for line in first["options"].splitlines())
    again = train(rbm_beta=recorded["rbm.beta"], rbm_strength=recorded["rbm.strength"])
    assert again["fingerprint"] == first["fingerprint"]
