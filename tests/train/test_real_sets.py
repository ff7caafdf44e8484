"""The default preset on real faces, and training's use of memory."""

import json
import sys

import pytest


@pytest.mark.parametrize(
    ("name", "every", "floor"), [("orl", 2, 0.97), ("yale-b", 3, 0.994), ("pie", 8, 0.985)]
)
def test_the_default_preset_names_people(run, command, data, name, every, floor):
    flags = ["--every", every, "--repeats", 1, "--json"]
    output = run(command, "eval", "identify", data / "faces" / name, *flags)
    assert json.loads(output.splitlines()[-1])["rank1"] >= floor


def test_the_penalty_helps_on_yale_b_pixels(run, command, data):
    def accuracy(beta):
        settings = ["features=pixels@face", "face.size=32", "validation=0", "rbm.average=true"]
        flags = [word for each in [*settings, f"rbm.beta={beta}"] for word in ("--set", each)]
        split = ["--every", 3, "--repeats", 1, "--preset", "rbm-paper", "--json"]
        output = run(command, "eval", "identify", data / "faces" / "yale-b", *split, *flags)
        return json.loads(output.splitlines()[-1])["rank1"]

    assert accuracy(3) > accuracy(0) + 0.01


WIDE_TRAINING = """
import resource, sys, numpy, facemetric
trainer = facemetric.Trainer(sys.argv[1])
vectors = numpy.random.default_rng(0).random((500, 20000), dtype="float32")
trainer.add_vectors(vectors, [str(row // 5) for row in range(500)])
trainer.train()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.parametrize("preset", ["rbm", "isa"])
def test_500_samples_of_20000_dimensions_take_under_a_gigabyte(run, preset):
    assert int(run(sys.executable, "-c", WIDE_TRAINING, preset)) < 1_000_000
