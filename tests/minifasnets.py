"""Compares the converted liveness networks with the data folder's ONNX files of them."""

import numpy as np

from facemetric import _minifasnet, _sources, _torch


def weights_of(networks, name):
    return _torch.read_weights(
        (networks / _sources.SOURCES[f"minifasnet-{name}"].name).read_bytes()
    )


def logits(onnx_file):
    """For a few pictures of coloured blocks."""
    import onnxruntime

    session = onnxruntime.InferenceSession(onnx_file)
    blocks = np.random.default_rng(0).uniform(0, 255, (8, 1, 3, 10, 10))
    pictures = np.kron(blocks, np.ones((8, 8))).astype("float32")
    return np.array([session.run(None, {session.get_inputs()[0].name: x})[0] for x in pictures])


def largest_differences(networks):
    """That folder's V1SE lacks the publisher's three gates, so they are left out here too."""
    differences = {}
    for name in "v2", "v1se":
        weights = {k: v for k, v in weights_of(networks, name).items() if "se_module" not in k}
        theirs = (networks / f"minifasnet_{name}.onnx").read_bytes()
        differences[name] = np.abs(logits(_minifasnet.convert(weights)) - logits(theirs)).max()
    return differences
