"""A .tflite model as an ONNX graph with the same numbers, in the form that ONNX Runtime runs fastest.

For a quantized one that is uint8 activations by int8 weights, with each operator between a DequantizeLinear and a
QuantizeLinear. Images are channels-first in the graph; the runtime cancels those transposes against its own.
A float one takes its images channels-first.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper

OPERATORS = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
DTYPES = {code: name.lower() for name, code in vars(schema.TensorType).items() if name.isupper()}
CHANNELS_FIRST, CHANNELS_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


class Unsupported(Exception):
    """The model has something that is not translated."""


class Translator:
    """`values` has each tensor's name in the graph, as it is stored and in the file's own order of axes."""

    def __init__(self, contents: bytes) -> None:
        self.file = schema.ModelT.InitFromPackedBuf(contents, 0)
        self.graph = self.file.subgraphs[0]
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.values = {index: f"input{index}" for index in self.graph.inputs}
        self.images: dict[int, str] = {}  # The same, channels-first.
        if self.has_float_weights():
            self.images = {index: self.values.pop(index) for index in self.graph.inputs if len(self.sizes(index)) == 4}
        self.given = self.values | self.images
        self.pads: dict[int, tuple[int, numpy.ndarray]] = {}  # Those that a window may take as its own.

    def node(self, kind: str, inputs: Sequence[str | numpy.ndarray], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(kind, names, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def sizes(self, index: int) -> list[int]:
        return [int(size) for size in self.graph.tensors[index].shape]

    def dtype(self, index: int) -> str:
        return DTYPES[self.graph.tensors[index].type]

    def has_float_weights(self) -> bool:
        return not {self.dtype(index) for index in range(len(self.graph.tensors))} & {"int8", "uint8"}

    def constant(self, index: int) -> numpy.ndarray:
        data = self.file.buffers[self.graph.tensors[index].buffer].data
        if data is None:
            raise Unsupported("an operand that is not constant")
        return data.view(self.dtype(index)).reshape(self.sizes(index))

    def scheme(self, index: int) -> list[numpy.ndarray]:
        given = self.graph.tensors[index].quantization
        zero_point = given.zeroPoint[0] + (128 if self.dtype(index) == "int8" else 0)
        return [numpy.array(given.scale[0], numpy.float32), numpy.array(zero_point, numpy.uint8)]

    def stored(self, index: int, as_image: bool = False) -> str:
        wanted, other = (self.images, self.values) if as_image else (self.values, self.images)
        if index not in wanted:
            wanted[index] = self.node("Transpose", [other[index]], perm=CHANNELS_FIRST if as_image else CHANNELS_LAST)
        return wanted[index]

    def real(self, index: int, as_image: bool = False) -> str:
        stored = self.stored(index, as_image)
        return (
            stored if self.dtype(index) == "float32" else self.node("DequantizeLinear", [stored, *self.scheme(index)])
        )

    def store(self, node: Any, real: str, as_image: bool = False) -> None:
        """Quantizing is the fused ReLU too, since converters give such a layer no range beyond it."""
        output = node.outputs[0]
        if self.dtype(output) == "float32" and (fused := getattr(node.builtinOptions, "fusedActivationFunction", 0)):
            ends = (numpy.array(end, numpy.float32) for end in {2: (-1, 1), 3: (0, 6)}.get(fused, ()))
            real = self.node("Relu" if fused == 1 else "Clip", [real, *ends])
        stored = real if self.dtype(output) == "float32" else self.node("QuantizeLinear", [real, *self.scheme(output)])
        (self.images if as_image else self.values)[output] = stored

    def filters(self, node: Any, axes: Sequence[int]) -> Sequence[str | numpy.ndarray]:
        x, weights, *bias = (index for index in node.inputs if index >= 0)
        if self.dtype(weights) == "float32":
            return [self.constant(weights).transpose(axes), *map(self.constant, bias)]
        given = self.graph.tensors[weights].quantization
        offset = 128 if self.dtype(weights) == "uint8" else 0
        values = (self.constant(weights).astype(numpy.int16) - offset).astype(numpy.int8).transpose(axes)
        scales, zero_points = given.scale.squeeze(), (given.zeroPoint - offset).astype(numpy.int8).squeeze()
        bias_scales = numpy.asarray(scales * self.scheme(x)[0])
        return [
            self.node("DequantizeLinear", [values, scales, zero_points], axis=0),
            *(self.node("DequantizeLinear", [self.constant(each), bias_scales], axis=0) for each in bias),
        ]

    def window(self, node: Any, spans: Sequence[int]) -> tuple[str, dict[str, Any]]:
        """Its input, and its strides and padding."""
        options = node.builtinOptions
        strides = numpy.array([options.strideH, options.strideW])
        needed = (numpy.array(self.sizes(node.outputs[0])[1:3]) - 1) * strides + spans
        extra = numpy.maximum(needed - self.sizes(node.inputs[0])[1:3], 0)
        x, sides = self.pads.get(node.inputs[0], (node.inputs[0], numpy.zeros((2, 2), int)))
        pads = [*(extra // 2 + sides[:, 0]), *(extra - extra // 2 + sides[:, 1])]
        return self.real(x, True), {"strides": strides.tolist(), "pads": [int(side) for side in pads]}

    def conv(self, node: Any, depthwise: bool = False) -> None:
        kernel = self.sizes(node.inputs[1])[1:3]
        dilations = [node.builtinOptions.dilationHFactor, node.builtinOptions.dilationWFactor]
        x, window = self.window(node, [(size - 1) * step + 1 for size, step in zip(kernel, dilations, strict=True)])
        filters = self.filters(node, [3, 0, 1, 2] if depthwise else CHANNELS_FIRST)
        group = self.sizes(node.inputs[0])[3] if depthwise else 1
        self.store(node, self.node("Conv", [x, *filters], dilations=dilations, group=group, **window), True)

    def pool(self, node: Any, kind: str) -> None:
        kernel = [node.builtinOptions.filterHeight, node.builtinOptions.filterWidth]
        if kind == "AveragePool" and kernel == self.sizes(node.inputs[0])[1:3]:
            return self.store(node, self.node("GlobalAveragePool", [self.real(node.inputs[0], True)]), True)
        x, window = self.window(node, kernel)
        return self.store(node, self.node(kind, [x], kernel_shape=kernel, **window), True)

    def pad(self, node: Any) -> None:
        """Only a window reads it. A max pool's padding is the same, where its input has passed a ReLU."""
        self.pads[node.outputs[0]] = (node.inputs[0], self.constant(node.inputs[1])[1:3])

    def mean(self, node: Any) -> None:
        if sorted(self.constant(node.inputs[1]).tolist()) != [1, 2]:
            raise Unsupported("a mean that is not over an image")
        keeps_axes = len(self.sizes(node.outputs[0])) == 4
        self.store(node, self.node("GlobalAveragePool", [self.real(node.inputs[0], True)]), keeps_axes)
        if not keeps_axes:
            self.reshape(node, node.outputs[0])

    def reshape(self, node: Any, index: int) -> None:
        output = node.outputs[0]
        if len(node.outputs) > 1:
            raise Unsupported("a split")
        self.values[output] = self.node("Reshape", [self.stored(index), numpy.array(self.sizes(output))])

    def elementwise(self, node: Any, kind: str, **attributes: Any) -> None:
        as_image = node.inputs[0] in self.images
        if "axis" in attributes and as_image:
            attributes["axis"] = CHANNELS_FIRST.index(attributes["axis"] % 4)
        self.store(node, self.node(kind, [self.real(x, as_image) for x in node.inputs], **attributes), as_image)

    def resize(self, node: Any, mode: str) -> None:
        options = node.builtinOptions
        places = "align_corners" if options.alignCorners else "half_pixel" if options.halfPixelCenters else "asymmetric"
        nearest = "floor" if places == "asymmetric" else "round_prefer_ceil"
        sizes = numpy.array(self.sizes(node.outputs[0]))[CHANNELS_FIRST]
        inputs = [self.stored(node.inputs[0], True), "", "", sizes]
        resized = self.node("Resize", inputs, mode=mode, coordinate_transformation_mode=places, nearest_mode=nearest)
        self.images[node.outputs[0]] = resized

    def moved(self, node: Any, kind: str, **attributes: Any) -> None:
        self.values[node.outputs[0]] = self.node(kind, [self.stored(node.inputs[0])], **attributes)

    def fully_connected(self, node: Any) -> None:
        rows = self.node("Reshape", [self.stored(node.inputs[0]), numpy.array([-1, self.sizes(node.inputs[1])[1]])])
        is_real = self.dtype(node.inputs[0]) == "float32"
        real = rows if is_real else self.node("DequantizeLinear", [rows, *self.scheme(node.inputs[0])])
        self.store(node, self.node("Gemm", [real, *self.filters(node, [0, 1])], transB=1))

    def translators(self) -> dict[str, Callable[[Any], None]]:
        return {
            "ADD": lambda node: self.elementwise(node, "Add"),
            "ARG_MAX": lambda node: self.moved(node, "ArgMax", axis=self.constant(node.inputs[1]).item(), keepdims=0),
            "AVERAGE_POOL_2D": lambda node: self.pool(node, "AveragePool"),
            "CONCATENATION": lambda node: self.elementwise(node, "Concat", axis=node.builtinOptions.axis),
            "CONV_2D": self.conv,
            "DEPTHWISE_CONV_2D": lambda node: self.conv(node, True),
            "DEQUANTIZE": lambda node: self.elementwise(node, "Identity"),
            "FULLY_CONNECTED": self.fully_connected,
            "LOGISTIC": lambda node: self.elementwise(node, "Sigmoid"),
            "MAX_POOL_2D": lambda node: self.pool(node, "MaxPool"),
            "MEAN": self.mean,
            "MUL": lambda node: self.elementwise(node, "Mul"),
            "PAD": self.pad,
            "QUANTIZE": lambda node: self.elementwise(node, "Identity"),
            "RESHAPE": lambda node: self.reshape(node, node.inputs[0]),
            "RESIZE_BILINEAR": lambda node: self.resize(node, "linear"),
            "RESIZE_NEAREST_NEIGHBOR": lambda node: self.resize(node, "nearest"),
            "SOFTMAX": lambda node: self.elementwise(node, "Softmax", axis=-1),
            "SPLIT": lambda node: self.reshape(node, node.inputs[1]),
            "TRANSPOSE": lambda node: self.moved(node, "Transpose", perm=self.constant(node.inputs[1]).tolist()),
        }

    def described(self, name: str, index: int) -> onnx.ValueInfoProto:
        dtype = numpy.dtype("uint8" if self.dtype(index) == "int8" else self.dtype(index))
        sizes = (
            [self.sizes(index)[axis] for axis in CHANNELS_FIRST]
            if name == self.images.get(index)
            else self.sizes(index)
        )
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), sizes)


def has_float_weights(path: Path) -> bool:
    return Translator(path.read_bytes()).has_float_weights()


def onnx_inputs(path: Path, inputs: list[numpy.ndarray]) -> list[numpy.ndarray]:
    """As the graph takes them."""
    if has_float_weights(path):
        return [each.transpose(CHANNELS_FIRST).copy() if each.ndim == 4 else each for each in inputs]
    return [each.view(numpy.uint8) ^ 128 if each.dtype == numpy.int8 else each for each in inputs]


def as_onnx(contents: bytes) -> bytes:
    """Its int8 inputs and outputs become uint8, 128 higher."""
    source = Translator(contents)
    known = source.translators()
    try:
        for node in source.graph.operators:
            code = source.file.operatorCodes[node.opcodeIndex]
            name = OPERATORS[max(code.builtinCode, code.deprecatedBuiltinCode)]
            if name not in known:
                raise Unsupported(name)
            known[name](node)
        outputs = [source.described(source.stored(index), index) for index in source.graph.outputs]
    except KeyError as error:
        raise Unsupported("a constant or a pad that is read as a tensor") from error
    inputs = [source.described(source.given[index], index) for index in source.graph.inputs]
    graph = helper.make_graph(source.nodes, "model", inputs, outputs, source.constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9).SerializeToString()
