"""Converts Minivision's liveness networks to ONNX, for fetch(). It needs the package `onnx`.

The result takes 80 x 80 BGR from 0 to 255, and gives three logits. The publisher's files hold only
weights. The network is a MobileFaceNet: a stem, three stages of bottlenecks, and a head. Each stage
starts with a bottleneck that halves the picture, and goes on with residual ones. In V1SE, the last
of those has a squeeze-and-excitation gate.
"""

import itertools
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Weights = dict[str, NDArray[Any]]

OPSET, IR_VERSION = 11, 6
SIDE, CLASSES, BLOCK = 80, 3, 16
EPSILON = 1e-5  # of PyTorch's batch normalisation
STAGES = ("conv_23", "conv_3"), ("conv_34", "conv_4"), ("conv_45", "conv_5")


def widened(values: NDArray[Any], axes: int = 1) -> NDArray[Any]:
    """Adds channels of zeros along the first axes, since the runtime is fastest on whole blocks."""
    lacking = [-size % BLOCK if axis < axes else 0 for axis, size in enumerate(values.shape)]
    return np.pad(values, [(0, each) for each in lacking])


class Converter:
    def __init__(self, weights: Weights) -> None:
        self.weights = {name.removeprefix("module."): value for name, value in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def apply(self, operator: str, *operands: str | NDArray[Any], **settings: object) -> str:
        names = []
        for operand in operands:
            names.append(operand if isinstance(operand, str) else f"weights{len(self.constants)}")
            if not isinstance(operand, str):
                self.constants.append(numpy_helper.from_array(operand.astype("f4"), names[-1]))
        result = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **settings))
        return result

    def folded(self, layer: str, norm: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """A layer's weights and bias, with the batch normalisation after it."""
        gain, shift, mean, variance = (
            self.weights[f"{norm}.{part}"].astype("f8")
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain /= np.sqrt(variance + EPSILON)
        return (self.weights[f"{layer}.weight"].T * gain).T, shift - gain * mean

    def unit(self, value: str, name: str, stride: int = 1) -> str:
        """A convolution, its normalisation and any PReLU. Only 3 x 3 filters are padded."""
        filters, bias = self.folded(f"{name}.conv", f"{name}.bn")
        is_depthwise, side = filters.shape[1] == 1, filters.shape[2]
        filters = widened(filters, 1 if side > 1 else 2)
        value = self.apply(
            "Conv",
            *(value, filters, widened(bias)),
            group=len(filters) if is_depthwise else 1,
            strides=[stride] * 2,
            pads=[int(side == 3)] * 4,
        )
        slopes = self.weights.get(f"{name}.prelu.weight")
        if slopes is None:
            return value
        return self.apply("PRelu", value, widened(slopes).reshape(-1, 1, 1))

    def bottleneck(self, value: str, name: str, stride: int = 1) -> str:
        wide = self.unit(self.unit(value, f"{name}.conv"), f"{name}.conv_dw", stride)
        return self.unit(wide, f"{name}.project")

    def gated(self, value: str, name: str) -> str:
        if f"{name}.fc1.weight" not in self.weights:
            return value
        gate = self.apply("GlobalAveragePool", value)
        for step, activation in (1, "Relu"), (2, "Sigmoid"):
            layer = self.folded(f"{name}.fc{step}", f"{name}.bn{step}")
            gate = self.apply(activation, self.apply("Conv", gate, *layer))
        return self.apply("Mul", value, gate)

    def stage(self, value: str, first: str, rest: str) -> str:
        value = self.bottleneck(value, first, 2)
        for name in (f"{rest}.model.{block}" for block in itertools.count()):
            if f"{name}.conv.conv.weight" not in self.weights:
                break
            residual = self.gated(self.bottleneck(value, name), f"{name}.se_module")
            value = self.apply("Add", value, residual)
        return value

    def convert(self) -> onnx.ModelProto:
        value = self.unit(self.unit("pixels", "conv1", 2), "conv2_dw")
        for names in STAGES:
            value = self.stage(value, *names)
        value = self.apply("Flatten", self.unit(self.unit(value, "conv_6_sep"), "conv_6_dw"))
        value = self.apply("Gemm", value, *self.folded("linear", "bn"), transB=1)
        value = self.apply("Gemm", value, self.weights["prob.weight"], transB=1)
        ends = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, *shape])]
            for name, shape in (("pixels", [3, SIDE, SIDE]), (value, [CLASSES]))
        ]
        graph = helper.make_graph(self.nodes, "minifasnet", *ends, self.constants)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def convert(weights: Weights) -> bytes:
    """From the tensors of the publisher's file to the bytes of an ONNX file."""
    return bytes(Converter(weights).convert().SerializeToString())
