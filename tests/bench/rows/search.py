"""Searching templates of the built-in model's length, for the nearest ten and a decision."""

import functools
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

import facemetric
from harness import Row, median_times

Vectors = NDArray[np.float32]

LENGTH, TOP = facemetric.Model.builtin().template_length, 10

# The built-in model's calibration supports no finer rates for galleries of these sizes.
AMONG_100_000, AMONG_A_MILLION = {"top": TOP, "rate": 0.05}, {"top": TOP, "rate": 0.3}

# Each prints its seconds from opening the file to the answer, and its peak memory in KB.
FIRST_ANSWER = """
import sys, time, numpy, {module}
query = numpy.full((1, {length}), {length}**-0.5, "float32")
start = time.perf_counter()
{work}
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
OUR_FIRST = (
    "(held := facemetric.Gallery.load(sys.argv[1])).match_template(query[0], top=10, rate=0.3)"
)
THEIR_FIRST = "(held := faiss.read_index(sys.argv[1])).search(query, 10)"


def unit_vectors(count: int, seed: int) -> Vectors:
    """No row stands out, which is the hard case for a bound."""
    vectors = np.random.default_rng(seed).standard_normal((count, LENGTH), dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def gallery_of(vectors: Vectors) -> facemetric.Gallery:
    """Each template is a person, who is named by the row."""
    gallery = facemetric.Gallery(facemetric.Model.builtin())
    for row, vector in enumerate(vectors):
        gallery.enroll_template(vector, str(row))
    return gallery


def index_of(kind: str, vectors: Vectors) -> faiss.Index:
    index = faiss.index_factory(LENGTH, kind)
    index.train(vectors[:5000])
    index.add(vectors)
    return index


def rows_of(results: list[facemetric.Matches]) -> NDArray[np.int64]:
    return np.array([[int(each.label) for each in found.candidates] for found in results])


def by_numpy(vectors: Vectors, queries: Vectors) -> NDArray[np.int64]:
    """The product alone would be no answer, so it includes the cheapest one: the nearest row."""
    return np.concatenate([(part @ vectors.T).argmax(1) for part in np.split(queries, 4)])


def recall(found: NDArray[np.int64], truth: NDArray[np.int64]) -> float:
    return float((found[:, :, None] == truth[:, None]).any(2).mean())


def peers(vectors: Vectors, queries: Vectors, truth: NDArray[np.int64]):
    """Those that are not exact are named with the share of the true ten that they find."""
    for name, kind in ("flat", "Flat"), ("8-bit", "SQ8"), ("fast-scan", f"PQ{LENGTH}x4fs"):
        index = index_of(kind, vectors)
        share = recall(index.search(queries[: len(truth)], TOP)[1], truth)
        if kind == "Flat" and share < 0.999:
            raise RuntimeError(f"the top {TOP} differs from that of FAISS")
        yield f"FAISS {name}" + f", finds {share:.0%}" * (kind != "Flat"), index


def many_queries() -> Iterator[Row]:
    """Each round has new queries, since a model remembers what it worked out for recent ones."""
    vectors, batches = unit_vectors(100_000, 1), [unit_vectors(1000, seed) for seed in range(2, 30)]
    gallery, queries, upcoming = gallery_of(vectors), batches[0], iter(batches)

    def ours() -> list[facemetric.Matches]:
        return gallery.match_templates(next(upcoming), **AMONG_100_000)

    truth = rows_of(ours())[:100]
    work = "1,000 exact queries in 100,000, with their decisions"
    yield Row(work, "NumPy's product", *median_times(ours, lambda: by_numpy(vectors, queries)))
    for name, index in peers(vectors, queries, truth):
        theirs = functools.partial(index.search, queries, TOP)
        yield Row("The same", name, *median_times(ours, theirs, rounds=1 if "8" in name else 5))


def in_turn(work: Callable[[Vectors], object], queries: Vectors) -> Callable[[], object]:
    upcoming = itertools.cycle(queries[:, None])
    return lambda: work(next(upcoming))


def first_answer(gallery: facemetric.Gallery, index: faiss.Index) -> Row:
    def measure(module: str, work: str, path: Path) -> list[float]:
        program = FIRST_ANSWER.format(module=module, work=work, length=LENGTH)
        return [*map(float, subprocess.check_output([sys.executable, "-c", program, path]).split())]

    with tempfile.TemporaryDirectory() as folder:
        gallery.save(ours := Path(folder, "gallery"))
        faiss.write_index(index, str(theirs := Path(folder, "index")))
        sides = ("facemetric", OUR_FIRST, ours), ("faiss", THEIR_FIRST, theirs)
        runs = [[measure(*side) for side in sides] for _ in range(5)]
    times, kilobytes = np.median(runs, axis=0).T
    work = f"The first answer from a stored million, in {kilobytes[0] / 1000:,.0f} MB"
    return Row(work, f"FAISS flat, in {kilobytes[1] / 1000:,.0f} MB", *times)


def one_query() -> Iterator[Row]:
    vectors, queries = unit_vectors(1_000_000, 1), unit_vectors(9, 2)
    gallery = gallery_of(vectors)
    truth = rows_of([gallery.match_template(query, **AMONG_A_MILLION) for query in queries])
    ours = in_turn(lambda query: gallery.match_template(query[0], **AMONG_A_MILLION), queries)
    for name, index in peers(vectors, queries, truth):
        if name == "FAISS flat":
            yield first_answer(gallery, index)
        theirs = in_turn(functools.partial(index.search, k=TOP), queries)
        yield Row("One query in 1,000,000, exact", name, *median_times(ours, theirs))


def rows() -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    yield from many_queries()
    yield from one_query()
