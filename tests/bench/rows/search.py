"""One query in a million templates. Run by itself, it shows how a gallery's costs grow."""

import itertools
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

import facemetric
from harness import Row, median_times

Vectors = NDArray[np.float32]

COUNT = 1_000_000
LENGTH = 256
TOP = 10
BATCH = 10_000


def batches(count: int, seed: int) -> Iterator[Vectors]:
    """Random unit vectors: no row stands out, which is the hard case for a bound."""
    random = np.random.default_rng(seed)
    for first in range(0, count, BATCH):
        vectors = random.standard_normal((min(BATCH, count - first), LENGTH), dtype=np.float32)
        yield vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def plain_model() -> facemetric.Model:
    """A model whose templates are unit vectors, and whose binary codes are their signs."""
    trainer = facemetric.Trainer(reduce="pca", reduce_dimensions=LENGTH, metric="none")
    trainer.add_vectors(next(batches(1000, 0)), [str(row // 2) for row in range(1000)])
    return trainer.train()


def enrol(gallery: facemetric.Gallery, vectors: Vectors) -> None:
    """Each template is a person, who is named by the row."""
    for row, vector in enumerate(vectors, gallery.template_count):
        gallery.enroll_template(vector, str(row))


def search(gallery: facemetric.Gallery, query: Vectors, method: str) -> list[int]:
    matches = gallery.match_template(
        query, top=TOP, rate=facemetric.CLOSED_SET, search_method=method
    )
    return [int(match.label) for match in matches.candidates]


def signs(vectors: Vectors) -> NDArray[np.uint8]:
    return np.packbits(vectors > 0, axis=-1, bitorder="little")


def in_turn(work: Callable[[Vectors], object], queries: Vectors) -> Callable[[], object]:
    upcoming = itertools.cycle(queries)
    return lambda: work(next(upcoming))


def rows() -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    gallery = facemetric.Gallery(plain_model())
    flat, binary = faiss.IndexFlatL2(LENGTH), faiss.IndexBinaryFlat(LENGTH)
    for vectors in batches(COUNT, 1):
        enrol(gallery, vectors)
        flat.add(vectors)
        binary.add(signs(vectors))

    queries = next(batches(9, 2))
    for query in queries:
        if search(gallery, query, "exact") != flat.search(query[None], TOP)[1][0].tolist():
            raise RuntimeError(f"the top {TOP} differs from that of FAISS")
    ours, theirs = median_times(
        in_turn(lambda query: search(gallery, query, "exact"), queries),
        in_turn(lambda query: flat.search(query[None], TOP), queries),
    )
    yield Row(f"One query in {COUNT:,} x {LENGTH}", "FAISS IndexFlatL2", ours, theirs, 2.5)
    ours, theirs = median_times(
        in_turn(lambda query: search(gallery, query, "binary"), queries),
        in_turn(lambda query: binary.search(signs(query)[None], TOP), queries),
        rounds=45,
    )
    yield Row("The same by binary codes", "FAISS IndexBinaryFlat", ours, theirs, 1)


def processor_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.thread_time()
    work(*arguments)
    return time.thread_time() - start


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def print_costs(count: int) -> None:
    gallery = facemetric.Gallery(plain_model())
    before = peak_megabytes()
    enrolling = sum(processor_seconds(enrol, gallery, vectors) for vectors in batches(count, 1))
    memory = peak_megabytes() - before
    queries = next(batches(21, 2))
    exact, binary = (
        1000 * np.median([processor_seconds(search, gallery, query, method) for query in queries])
        for method in ("exact", "binary")
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "gallery"
        saving = processor_seconds(gallery.save, path)
        gallery.close()
        loading = processor_seconds(facemetric.Gallery.load, path)
    print(
        f"{count:>9,} templates: {memory:.0f} MB, enrol {enrolling:.2f} s, save {saving:.2f} s, "
        f"load {loading:.2f} s, exact search {exact:.2f} ms, binary search {binary:.2f} ms"
    )


if __name__ == "__main__":
    for size in (COUNT // 10, COUNT):
        process = multiprocessing.Process(target=print_costs, args=(size,))
        process.start()
        process.join()
