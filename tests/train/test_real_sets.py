"""The default preset on real faces, and training's use of memory."""

import json
import sys

import pytest


def rank_one(run, command, folder, *flags):
    # One picture of Yale B is blank. It is reported, which makes the status 2, and counts as wrong.
    status = 2 if folder.name == "yale-b" else 0
    output = run(
        command, "eval", "identify", folder, "--repeats", 1, "--json", *flags, status=status
    )
    return json.loads(output.splitlines()[-1])["rank1"]


@pytest.mark.parametrize(
    ("name", "every", "floor"), [("orl", 2, 0.97), ("yale-b", 3, 0.994), ("pie", 8, 0.985)]
)
def test_the_default_preset_names_people(run, command, data, name, every, floor):
    assert rank_one(run, command, data / "faces" / name, "--every", every) >= floor


def test_the_penalty_helps_on_yale_b_pixels(run, command, data):
    def accuracy(beta):
        settings = ["features=pixels@face", "face.size=32", "validation=0", "rbm.average=true"]
        flags = [word for each in [*settings, f"rbm.beta={beta}"] for word in ("--set", each)]
        split = ["--every", 3, "--preset", "rbm-paper"]
        return rank_one(run, command, data / "faces" / "yale-b", *split, *flags)

    assert accuracy(3) > accuracy(0) + 0.01


# Unlike ru_maxrss, VmHWM leaves out what the parent process held.
WIDE_TRAINING = """
import sys, numpy, facemetric
trainer = facemetric.Trainer(sys.argv[1])
vectors = numpy.random.default_rng(0).random((500, 20000), dtype="float32")
trainer.add_vectors(vectors, [str(row // 5) for row in range(500)])
trainer.train()
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.parametrize("preset", ["rbm", "isa"])
def test_500_samples_of_20000_dimensions_take_under_a_gigabyte(run, preset):
    assert int(run(sys.executable, "-c", WIDE_TRAINING, preset)) < 1_000_000
