"""Small networks that the tests generate."""

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")
helper, numpy_helper = map(pytest.importorskip, ("onnx.helper", "onnx.numpy_helper"))
TensorProto = onnx.TensorProto


def save(path, nodes, shape, outputs, weights, element=TensorProto.FLOAT):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", element, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6)
    path.write_bytes(model.SerializeToString())
    return path


def recogniser(path, width=112, height=112, length=64, channels=3, *, last=False, fixed=True):
    """Random projections of the means of 8 x 8 pixels, less their own mean."""
    sides = [height, width] if fixed else ["height", "width"]
    shape = ["batch", *sides, channels] if last else [1, channels, *sides]
    cells = channels * (width // 8) * (height // 8)
    projection = np.random.default_rng(0).normal(size=(cells, length)) / cells**0.5
    nodes = [
        helper.make_node("Transpose", ["x"], ["planes"], perm=[0, 3, 1, 2] if last else range(4)),
        helper.make_node("AveragePool", ["planes"], ["cells"], kernel_shape=[8, 8], strides=[8, 8]),
        helper.make_node("Flatten", ["cells"], ["flat"]),
        helper.make_node("MatMul", ["flat", "projection"], ["y"]),
    ]
    weights = {"projection": (projection - 0.99 * projection.mean(0)).astype("float32")}
    return save(path, nodes, shape, ["y"], weights)


def warmth_check(path, softmax=False):
    """A liveness network, for which a picture is live if it has more red than blue."""
    nodes = [
        helper.make_node("GlobalAveragePool", ["x"], ["means"]),
        helper.make_node("Flatten", ["means"], ["flat"]),
        helper.make_node("MatMul", ["flat", "classes"], ["logits"]),
        helper.make_node("Softmax" if softmax else "Identity", ["logits"], ["y"]),
    ]
    classes = np.array([[0, -0.1], [0, 0], [0, 0.1]], "float32")  # The input is BGR.
    return save(path, nodes, [1, 3, 80, 80], ["y"], {"classes": classes})


def unary(path, operator, shape, element=TensorProto.FLOAT):
    nodes = [
        helper.make_node("Cast", ["x"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node(operator, ["floats"], ["y"]),
    ]
    return save(path, nodes, shape, ["y"], {}, element)


# Of a face whose box has its centre at (0, 0).
POINTS = np.array([[-20, -25], [20, -25], [0, 0], [-17, 22], [17, 22]])
BOX_SIDE = 100


def detector(path, side=None):
    """With YuNet's outputs. It sees a face, of BOX_SIDE, about each red square of 8 x 8 pixels."""
    nodes, weights, outputs = [], {"rows": np.array([0, 0, -1])}, []
    for stride in 8, 16, 32:
        redness = np.array([0, -1, 1]) / 255 / stride**2 * (stride == 8)  # The input is BGR.
        heads = {
            "cls": (redness, [0]),
            "obj": (np.zeros(3), [0.9]),
            "bbox": (np.zeros(3), [0.5, 0.5, *[np.log(BOX_SIDE / stride)] * 2]),
            "kps": (np.zeros(3), 0.5 + POINTS.ravel() / stride),
        }
        for head, (colours, bias) in heads.items():
            name = f"{head}_{stride}"
            shape = (len(bias), 3, stride, stride)
            weights[f"{name}w"] = np.broadcast_to(colours[:, None, None], shape).astype("float32")
            weights[f"{name}b"] = np.array(bias, "float32")
            inputs = ["x", f"{name}w", f"{name}b"]
            nodes += [
                helper.make_node("Conv", inputs, [f"{name}c"], strides=[stride, stride]),
                helper.make_node("Reshape", [f"{name}c", "rows"], [f"{name}r"]),
                helper.make_node("Transpose", [f"{name}r"], [name], perm=[0, 2, 1]),
            ]
            outputs.append(name)
    return save(path, nodes, [1, 3, side or "height", side or "width"], outputs, weights)
