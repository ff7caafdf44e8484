"""Embeds a photo collection on a Dask cluster, and searches its templates with FAISS.

    python3 dask_faiss.py [--model MODEL] [--scheduler ADDRESS] FOLDER PHOTO...

FOLDER holds PERSON/PHOTO, and every worker must see it under the same path. Without a scheduler,
two worker processes start on this machine. Each PHOTO gets a line of JSON with the people that a
gallery of the same templates would list, and with its decision.
"""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path

import faiss
import numpy as np
from dask.distributed import Client, LocalCluster

import facemetric

PHOTOS_PER_TASK = 64


def embed(photos: list[Path], model: facemetric.Model) -> np.ndarray:
    """Runs on a worker. The cluster brings the parallelism, so one thread is enough."""
    return model.embed_batch(photos, threads=1, on_error="warn")


def embed_on_cluster(client: Client, model: facemetric.Model, photos: list[Path]) -> np.ndarray:
    """A template for each photo, in order; NaN where one failed."""
    # Models pickle, so each worker gets its copy once instead of with every task.
    shared_model = client.scatter(model, broadcast=True)
    starts = range(0, len(photos), PHOTOS_PER_TASK)
    tasks = [photos[start : start + PHOTOS_PER_TASK] for start in starts]
    return np.concatenate(client.gather(client.map(embed, tasks, model=shared_model)))


def nearest_people(
    index: faiss.Index, labels: np.ndarray, template: np.ndarray, top: int
) -> dict[str, float]:
    """People by their nearest template. One person may fill many ranks, so the search widens."""
    ranks = top
    while True:
        ranks = min(4 * ranks, index.ntotal)
        distances, rows = index.search(template[np.newaxis], ranks)
        people: dict[str, float] = {}
        for label, distance in zip(labels[rows[0]].tolist(), distances[0].tolist(), strict=True):
            people.setdefault(label, distance)
        if len(people) >= top or ranks == index.ntotal:
            return dict(list(people.items())[:top])


def search_threshold(model: facemetric.Model, templates: np.ndarray, labels: np.ndarray) -> float:
    """The threshold depends on who is enrolled, so a gallery works it out."""
    with facemetric.Gallery(model) as gallery:
        for template, label in zip(templates, labels, strict=True):
            gallery.enroll_template(template, label)
        return gallery.threshold()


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
    parser.add_argument("folder", type=Path)
    parser.add_argument("photo", nargs="+")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    path = arguments.model
    model = facemetric.Model.load(path) if path else facemetric.Model.builtin()
    if model.info["euclidean"] != "true":
        raise SystemExit("this model's distance is not Euclidean, so FAISS cannot rank as it does")

    photos, names = facemetric.labelled_photos(arguments.folder.absolute())
    with ExitStack() as stack:
        templates = embed_on_cluster(connect(arguments.scheduler, stack), model, photos)
    usable = ~np.isnan(templates).any(axis=1)
    if not usable.any():
        raise SystemExit(f"no photo in {arguments.folder} shows a face")
    templates, labels = templates[usable], np.array(names)[usable]

    index = faiss.IndexFlatL2(model.template_length)
    index.add(templates)
    threshold = search_threshold(model, templates, labels)
    for photo in arguments.photo:
        people = nearest_people(index, labels, model.embed(photo), arguments.top)
        nearest = next(iter(people))
        label = nearest if people[nearest] <= threshold else None
        print(json.dumps({"file": photo, "label": label, "distances": people}))


if __name__ == "__main__":
    main()
