"""Keeps a gallery that is too large for one machine in FAISS indexes on a Dask cluster.

    python3 dask_faiss.py [--model MODEL] [--scheduler ADDRESS] FOLDER PHOTO...

It needs `pip install 'dask[distributed]' faiss-cpu`.
FOLDER holds PERSON/PHOTO, and every worker must see it under the same path. For a network model
each also needs ONNX Runtime. Without a scheduler, two worker processes start on this machine. Each
PHOTO gets a line of JSON with the nearest people, and with the decision.

FAISS only ranks. A threshold alone would not hold its rate on an unknown camera, so the decision is
made by a small gallery of the nearest template and a sample of the others, which normalises the
distance against the model's reference set as any search does. That gallery gets its share of the
false-accept rate: as all N templates together may have the rate r, m have r m / N.
"""

import argparse
import json
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np
from dask.distributed import Client, Future, LocalCluster

import facemetric

SAMPLE_SIZE = 256


@dataclass
class Hit:
    label: str
    template: np.ndarray
    distance: float = 0


@dataclass
class Shard:
    """A part of the gallery. It stays on the worker that made it."""

    index: faiss.Index
    labels: list[str]

    def hit(self, row: int, distance: float = 0) -> Hit:
        return Hit(self.labels[row], self.index.reconstruct(row), distance)


def make_shard(photos: list[Path], labels: list[str], model: facemetric.Model) -> Shard:
    """The cluster brings the parallelism, so one thread is enough."""
    templates = model.embed_batch(photos, threads=1, on_error="warn")
    usable = ~np.isnan(templates).any(axis=1)
    index = faiss.IndexFlatL2(model.template_length)
    index.add(templates[usable])
    return Shard(index, np.array(labels)[usable].tolist())


def count(shard: Shard) -> int:
    return len(shard.labels)


def draw_sample(shard: Shard, seed: int, share: float) -> list[Hit]:
    drawn = np.random.default_rng(seed).random(count(shard)) < share
    return [*map(shard.hit, np.flatnonzero(drawn).tolist())]


def nearest_people(hits: list[Hit], top: int) -> list[Hit]:
    people: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: hit.distance):
        people.setdefault(hit.label, hit)
    return list(people.values())[:top]


def search_shard(shard: Shard, probe: np.ndarray, top: int) -> list[Hit]:
    """One person may fill many ranks, so the search widens until it has enough people."""
    people: list[Hit] = []
    ranks = 0
    while len(people) < top and ranks < count(shard):
        ranks = min(4 * max(ranks, top), count(shard))
        distances, rows = shard.index.search(probe[np.newaxis], ranks)
        people = nearest_people([*map(shard.hit, rows[0].tolist(), distances[0].tolist())], top)
    return people


class ShardedGallery:
    def __init__(self, client: Client, model: facemetric.Model, folder: Path, shard: int) -> None:
        self.client, self.model = client, model
        photos, labels = facemetric.labelled_photos(folder.absolute())
        # Models pickle, so each worker gets its copy once instead of with every task.
        shared = client.scatter(model, broadcast=True)
        parts = [slice(start, start + shard) for start in range(0, len(photos), shard)]
        self.shards: list[Future] = [
            client.submit(make_shard, photos[part], labels[part], shared) for part in parts
        ]
        self.size = sum(client.gather(client.map(count, self.shards)))
        if not self.size:
            raise SystemExit(f"no photo in {folder} shows a face")
        seeds = range(len(parts))
        self.sample = self.joined(
            client.map(draw_sample, self.shards, seeds, share=SAMPLE_SIZE / self.size)
        )

    def joined(self, futures: list[Future]) -> list[Hit]:
        return [hit for hits in self.client.gather(futures) for hit in hits]

    def match(self, photo: str, top: int, rate: float) -> tuple[str | None, list[Hit]]:
        probe = self.model.embed(photo)
        found = self.joined(self.client.map(search_shard, self.shards, probe=probe, top=top))
        people = nearest_people(found, top)
        with facemetric.Gallery(self.model) as jury:
            for hit in people[0], *self.sample:
                jury.enroll_template(hit.template, hit.label)
            share = jury.template_count / self.size
            return jury.match_template(probe, rate=rate * share).identity, people


def connect(scheduler: str | None, stack: ExitStack) -> Client:
    """A client of the scheduler, or of a cluster that lasts as long as the stack."""
    cluster = scheduler or stack.enter_context(
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            # Dask's status pages would listen on every interface, whatever the host is.
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        )
    )
    return stack.enter_context(Client(cluster))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="a model file (default: the built-in model)")
    parser.add_argument("--scheduler", help="the address of a Dask scheduler")
    parser.add_argument("--top", type=int, default=3, help="how many people to list")
    parser.add_argument("--far", type=float, default=0.01, help="the false-accept rate")
    parser.add_argument("--shard", type=int, default=1000, help="the photos in each index")
    parser.add_argument("folder", type=Path)
    parser.add_argument("photo", nargs="+")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    path = arguments.model
    model = facemetric.Model.load(path) if path else facemetric.Model.builtin()
    if model.info["euclidean"] != "true":
        raise SystemExit("this model's distance is not Euclidean, so FAISS cannot rank as it does")

    with ExitStack() as stack:
        client = connect(arguments.scheduler, stack)
        gallery = ShardedGallery(client, model, arguments.folder, arguments.shard)
        for photo in arguments.photo:
            label, people = gallery.match(photo, arguments.top, arguments.far)
            distances = {hit.label: hit.distance for hit in people}
            print(json.dumps({"file": photo, "label": label, "distances": distances}))


if __name__ == "__main__":
    main()
