"""Each of Debian's three builds of OpenBLAS."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

TRAINING = """
import os, threading, numpy as np, facemetric as fm
def train(results):
    trainer = fm.Trainer(metric="linear", reduce="pca", reduce_dimensions=150)
    vectors = np.random.default_rng(0).random((600, 300))
    trainer.add_vectors(vectors, np.arange(600) // 4)
    results.append(trainer.train().to_bytes())
train(results := [])
"""
FORK = """
if not (child := os.fork()):
    train(results)
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
"""
THREADS = """
for _ in range(15):
    threads = [threading.Thread(target=train, args=[results]) for _ in range(3)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
assert len(results) == 46 and len(set(results)) == 1
"""


@pytest.fixture(params=["pthread", "openmp", "serial"])
def environment(request):
    folders = list(Path("/usr/lib").glob(f"*/openblas-{request.param}"))
    if not folders:
        pytest.skip(f"no {request.param} build of OpenBLAS")
    threads = {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    return os.environ | threads | {"LD_LIBRARY_PATH": str(folders[0])}


def test_a_forked_child_trains(run, environment):
    run(sys.executable, "-Wignore", "-c", TRAINING + FORK, env=environment, timeout=120)


def test_trainers_on_several_threads_agree(run, environment):
    one = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run(sys.executable, "-Wignore", "-c", TRAINING + THREADS, env=environment | one, timeout=300)


@pytest.mark.parametrize("megabytes", [160, 300])
def test_the_command_ends_under_a_limit_on_memory(command, environment, drawn, tmp_path, megabytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 1_024_000,) * 2)

    photo = next(iter(drawn.probes.values()))
    for words in ["verify", photo, photo], ["train", drawn.folder, "-o", tmp_path / "m"]:
        done = subprocess.run(
            [command, *words],
            env=environment,
            preexec_fn=limit,
            capture_output=True,
            timeout=60,
            check=False,
        )
        if done.returncode != 0:
            assert done.returncode == 2
            assert re.search(
                rb"^facemetric: out of memory: .*OpenBLAS needs \d+ MB", done.stderr, re.M
            )
