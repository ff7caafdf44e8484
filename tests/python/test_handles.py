"""Lifetimes, threads and processes."""

import multiprocessing
import os
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import facemetric as fm

PIXELS = np.arange(256, dtype=np.uint8).reshape(16, 16)
PATIENCE_SECONDS = 120


@pytest.mark.parametrize(
    ("make", "use"),
    [
        (lambda model: fm.Image(PIXELS), lambda image: image.width),
        (lambda model: fm.Options(), lambda options: options["seed"]),
        (lambda model: fm.Extractor(), lambda extractor: extractor.extract(PIXELS)),
        (lambda model: fm.Trainer(), lambda trainer: trainer.add_image(PIXELS)),
        (lambda model: fm.Model.from_bytes(model.to_bytes()), lambda model: model.embed(PIXELS)),
        (fm.Gallery, len),
        (lambda model: fm.Roc([1, 2], [1, 0]), lambda roc: roc.auc),
    ],
)
def test_use_after_close_raises(drawn_model, make, use):
    with make(drawn_model) as handle:
        use(handle)
        assert not handle.closed
    assert handle.closed
    handle.close()
    with pytest.raises(fm.ClosedError):
        use(handle)


def test_a_closed_argument_raises(drawn_model):
    with fm.Image(PIXELS) as image, fm.Trainer() as trainer:
        pass
    for attempt in (drawn_model.embed, lambda image: drawn_model.embed_batch([image])):
        with pytest.raises(fm.ClosedError):
            attempt(image)
    with pytest.raises(fm.ClosedError):
        trainer.train()


def test_an_unused_handle_closes_itself(drawn_model, tmp_path):
    for _ in range(2):
        fm.Gallery.open(tmp_path / "people.fmg", drawn_model, gallery_lock_timeout=0).save()


def test_a_gallery_outlives_its_model(drawn_model):
    with fm.Model.from_bytes(drawn_model.to_bytes()) as model:
        gallery = fm.Gallery(model)
    gallery.enroll(PIXELS, "ramp")
    assert gallery.match(PIXELS, rate=fm.CLOSED_SET).identity == "ramp"


def test_only_models_and_galleries_pickle():
    with pytest.raises(TypeError, match="Image"):
        pickle.dumps(fm.Image(PIXELS))


def test_closing_during_a_call_waits_for_it_and_python_runs_meanwhile(tmp_path):
    # The library reads a pipe, so its call lasts until this thread has written to it.
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    options = fm.Options()
    native = weakref.ref(options._pointer())
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(
            fm.Image.__new__(fm.Image)._create, "fm_image_load", bytes(pipe), options
        )
        with pipe.open("wb") as file:
            options.close()
            assert native() is not None
            file.write(b"P5 16 16 255\n" + PIXELS.tobytes())
        assert np.array_equal(loading.result().pixels(), PIXELS)
    assert native() is None


def test_closing_a_model_under_busy_threads(drawn_model):
    model = fm.Model.from_bytes(drawn_model.to_bytes())
    images, expected = [fm.Image(PIXELS)] * 20, drawn_model.embed(PIXELS)
    busy = threading.Barrier(4)

    def embed_until_closed():
        busy.wait()
        while (model.embed_batch(images) == expected).all():
            pass

    with ThreadPoolExecutor(3) as pool:
        workers = [pool.submit(embed_until_closed) for _ in range(3)]
        busy.wait()
        drawn_model.embed_batch(images)
        model.close()
    assert all(isinstance(worker.exception(), fm.ClosedError) for worker in workers)


def test_calls_release_the_interpreter(drawn_model):
    # Without forced switches, the other thread runs only if a call lets go of the lock.
    image, may_run, has_run = fm.Image(PIXELS), threading.Event(), threading.Event()
    interval = sys.getswitchinterval()
    drawn_model.embed(image)
    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    sys.setswitchinterval(PATIENCE_SECONDS)
    try:
        other.start()
        may_run.set()
        assert any(len(drawn_model.embed(image)) and has_run.is_set() for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_get_the_serial_results_during_enrolment(drawn_gallery, drawn):
    photos = list(drawn.probes.values())
    far_away = np.full(drawn_gallery.model.template_length, 1e3)

    def match(photo):
        drawn_gallery.enroll_template(far_away, photo.parent.name + " elsewhere")
        return drawn_gallery.match(photo, rate=fm.CLOSED_SET)

    expected = [drawn_gallery.match(photo, rate=fm.CLOSED_SET) for photo in photos]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(match, photos)) == expected


def test_threads_take_turns_at_a_trainer(drawn):
    photos, trainer = list(drawn.probes.values()), fm.Trainer()
    with ThreadPoolExecutor(4) as pool:
        samples = np.ravel(list(pool.map(trainer.add_images, [photos] * 4)))
    assert sorted(samples) == list(range(4 * len(photos)))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method, drawn_gallery, drawn_model, drawn):
    photos = list(drawn.probes.values())[:4]
    quick = {"features": "pixels@face", "face_size": (16, 16), "rbm_epochs": 2}
    expected = [drawn_gallery.match(photo) for photo in photos]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(drawn_gallery.match, photos).get(PATIENCE_SECONDS) == expected
        trained = pool.apply_async(fm.train, [drawn.folder], quick).get(PATIENCE_SECONDS)
        assert trained.info == fm.train(drawn.folder, **quick).info
        with pytest.raises(FileNotFoundError, match=r"absent\.jpg"):
            pool.apply_async(drawn_model.embed, ["absent.jpg"]).get(PATIENCE_SECONDS)


def test_a_forked_child_uses_inherited_handles(drawn_gallery, drawn):
    photo = next(iter(drawn.probes.values()))
    expected = drawn_gallery.match(photo)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(drawn_gallery.match(photo) != expected), daemon=True
    )
    child.start()
    child.join(PATIENCE_SECONDS)
    assert child.exitcode == 0
