"""Converts dlib's face recognition network to ONNX, for fetch().

It needs the package `onnx`. The result takes 150 x 150 RGB from 0 to 255, and gives dlib's own 128
values. The same file always gives the same bytes, by which facemetric knows its calibration.

dlib stores the layers from the input up, and not how they are connected. Its network is a stem and
then residual blocks. Each block ends with the layer `add_prev_`, which adds the block's input to
its output, and fills the smaller of the two with zeros. A 2 x 2 average just before that layer
shrinks the block's input, and not its output.
"""

import io

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Floats = NDArray[np.float32]

INPUT_LAYER = b"\x01\x15input_rgb_image_sized"
OPSET, IR_VERSION = 11, 6


class Stream(io.BytesIO):
    """Values as dlib serialises them."""

    def take(self, count: int) -> bytes:
        data = self.read(count)
        if len(data) < count:
            raise ValueError("the file is cut off")
        return data

    def integer(self) -> int:
        """A byte with the sign and the length, and then the magnitude."""
        head = self.take(1)[0]
        magnitude = int.from_bytes(self.take(head & 0x0F), "little")
        return -magnitude if head & 0x80 else magnitude

    def integers(self, count: int) -> list[int]:
        return [self.integer() for _ in range(count)]

    def real(self) -> float:
        return self.integer() * 2.0 ** self.integer()

    def shape(self) -> list[int]:
        """A version, and four dimensions."""
        return self.integers(5)[1:]

    def tensor(self) -> Floats:
        return np.frombuffer(self.take(4 * int(np.prod(self.shape()))), "<f4")

    def end_layer(self) -> None:
        """Three flags, and three tensors for training."""
        self.take(3)
        for _ in range(3):
            self.tensor()


class Value:
    """A tensor of the graph: its name, and its channels, rows and columns."""

    def __init__(self, name: str, shape: list[int]) -> None:
        self.name, self.shape = name, shape


class Converter:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        means = np.array([stream.real() for _ in range(3)], np.float32).reshape(3, 1, 1)
        self.input = Value("pixels", [3, *stream.integers(2)])
        centred = self.apply("Sub", self.input, means)
        self.latest = self.shortcut = self.apply("Mul", centred, np.array(1 / 256, np.float32))

    def apply(
        self,
        operator: str,
        value: Value,
        *operands: Value | NDArray[np.generic],
        **settings: object,
    ) -> Value:
        names = [value.name]
        for operand in operands:
            if isinstance(operand, Value):
                names.append(operand.name)
            else:
                names.append(f"weights{len(self.weights)}")
                self.weights.append(numpy_helper.from_array(operand, names[-1]))
        result = Value(f"value{len(self.nodes)}", value.shape)
        self.nodes.append(helper.make_node(operator, names, [result.name], **settings))
        return result

    def slide(
        self, operator: str, value: Value, window: list[int], *operands: NDArray[np.generic]
    ) -> Value:
        """`window` has two sides, two strides and two paddings."""
        sides, strides, pads = window[:2], window[2:4], window[4:]
        result = self.apply(
            operator, value, *operands, kernel_shape=sides, strides=strides, pads=2 * pads
        )
        axes = zip(value.shape[1:], sides, strides, pads, strict=True)
        result.shape = [len(operands[0]) if operands else value.shape[0]]
        result.shape += [(size + 2 * pad - side) // stride + 1 for size, side, stride, pad in axes]
        return result

    def convolution(self) -> None:
        values = self.stream.tensor()
        count, *window = self.stream.integers(7)
        filters = values[:-count].reshape(self.stream.shape())
        self.stream.integers(5 + 8)  # The shape of the biases, and four rates for training.
        self.latest = self.slide("Conv", self.latest, window, filters, values[-count:])

    def affine(self) -> None:
        gains, offsets = self.stream.tensor().reshape(2, -1, 1, 1)
        self.stream.integers(5 + 5 + 1)  # Their shapes, and a mode.
        self.latest = self.apply("Add", self.apply("Mul", self.latest, gains), offsets)

    def relu(self) -> None:
        ends_block = self.latest is self.shortcut
        self.latest = self.apply("Relu", self.latest)
        if ends_block:
            self.shortcut = self.latest

    def max_pool(self) -> None:
        self.latest = self.shortcut = self.slide("MaxPool", self.latest, self.stream.integers(6))

    def average_pool(self) -> None:
        window = self.stream.integers(6)
        if window[0]:
            self.shortcut = self.slide("AveragePool", self.shortcut, window)
        else:
            self.latest = self.apply("Flatten", self.apply("GlobalAveragePool", self.latest))

    def fill(self, value: Value, shape: list[int]) -> Value:
        if value.shape == shape:
            return value
        lacking = [whole - own for whole, own in zip(shape, value.shape, strict=True)]
        filled = self.apply("Pad", value, np.array([0] * 5 + lacking, np.int64))
        filled.shape = shape
        return filled

    def add_shortcut(self) -> None:
        shape = [max(sides) for sides in zip(self.latest.shape, self.shortcut.shape, strict=True)]
        terms = self.fill(self.latest, shape), self.fill(self.shortcut, shape)
        self.latest = self.shortcut = self.apply("Add", *terms)

    def fully_connected(self) -> None:
        outputs, inputs = self.stream.integers(2)
        weights = self.stream.tensor().reshape(inputs, outputs)
        self.stream.integers(5 + 5 + 1 + 8)  # Two shapes, a mode, and four rates for training.
        self.latest = self.apply("MatMul", self.latest, weights)
        self.latest.shape = [outputs]

    def convert(self) -> onnx.ModelProto:
        layers = {
            b"con_4": self.convolution,
            b"affine_": self.affine,
            b"relu_": self.relu,
            b"max_pool_2": self.max_pool,
            b"avg_pool_2": self.average_pool,
            b"add_prev_": self.add_shortcut,
            b"fc_2": self.fully_connected,
        }
        name, first = b"", True
        while name != b"fc_2":
            name = self.stream.take(self.stream.integer())
            if name not in layers:
                raise ValueError(f"its layer {name[:20]!r} is not one of the face network's")
            layers[name]()
            self.stream.end_layer()
            self.stream.integers(first)  # The first layer has one more number.
            first = False
        ends = [
            [helper.make_tensor_value_info(end.name, onnx.TensorProto.FLOAT, [1, *end.shape])]
            for end in (self.input, self.latest)
        ]
        graph = helper.make_graph(self.nodes, "dlib_face_recognition_resnet", *ends, self.weights)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def convert(data: bytes) -> bytes:
    """From the bytes of dlib's file to those of an ONNX file."""
    start = data.find(INPUT_LAYER, 0, 4096)
    if start < 0:
        raise ValueError("it is not dlib's face recognition network; unpack a .bz2 file first")
    stream = Stream(data[start + len(INPUT_LAYER) :])
    return bytes(Converter(stream).convert().SerializeToString())
