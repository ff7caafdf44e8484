import shutil

import numpy as np

import facemetric as fm

SMALL = {"features": "lbp@face", "face_size": (40, 40), "metric": "linear", "validation": 0}


def test_a_flat_folder_trains_a_student_of_a_model_or_its_file(drawn_model, drawn, tmp_path):
    (tmp_path / "flat").mkdir()
    for number, path in enumerate(sorted(drawn.folder.glob("*/*"))):
        shutil.copy(path, tmp_path / "flat" / f"{number}.pgm")
    drawn_model.save(tmp_path / "teacher.fmm")
    first, second = (
        fm.train(tmp_path / "flat", teacher=teacher, preset="rbm-paper", normalize=True, **SMALL)
        for teacher in (drawn_model, tmp_path / "teacher.fmm")
    )
    assert first.to_bytes() == second.to_bytes()
    gallery = fm.Gallery(first, enroll_checks="off")
    gallery.enroll_folder(drawn.folder)
    named = [gallery.match(path, rate=fm.CLOSED_SET).identity for path in drawn.probes.values()]
    assert np.mean(np.array(named) == list(drawn.probes)) > 0.7


def test_a_student_of_photos_learns_the_face_that_it_took_itself(builtin_model, data):
    """Each photo has a larger stranger beside its central face, whom the teacher would prefer."""
    photos = sorted((data / "faces" / "lfw-photos").glob("*/*"))[:60]
    pixels = [np.asarray(fm.Image(path).pixels()) for path in photos]
    larger = np.kron(pixels.pop()[60:185, 62:187], np.ones((2, 2), np.uint8))
    scenes = [np.hstack([larger, each, 0 * each]) for each in pixels]
    student = fm.train(
        scenes,
        teacher=builtin_model,
        detect_choose="central",
        reduce_dimensions=4,
        metric="linear",
        validation=0,
    )
    assert student.info["input"] == "photo"
    taught, learned = (model.embed_batch(pixels) for model in (builtin_model, student))
    pairs = np.triu_indices(len(pixels), 1)
    assert np.corrcoef((taught @ taught.T)[pairs], (learned @ learned.T)[pairs])[0, 1] > 0.4
