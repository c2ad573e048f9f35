"""Writes one of timm's pretrained classifiers as a .tflite file, so that every runtime gets the same numbers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import torch
from ai_edge_litert import schema_py_generated as schema
from tenlay.export.layers import ExportError, Layer, shape_of
from tenlay.export.quantization import choose_schemes
from tenlay.export.schemes import Scheme, quantize_filters
from tenlay.export.tracing import Tracer
from tenlay.export.translation import translate

from examples.pytorch.photographs import CALIBRATION, SHIPPED, PretrainedModel
from support.tflite_writer import TfliteWriter

BINARY = {"add": "Add", "mul": "Mul"}
FUSED = {"relu": schema.ActivationFunctionType.RELU, "relu6": schema.ActivationFunctionType.RELU6}


class FloatWriter(TfliteWriter):
    def activation(self, sizes: Sequence[int], layer: Layer) -> int:
        return self.tensor(sizes, None, "float32")

    def filters(self, weights: torch.Tensor, layer: Layer) -> list[int]:
        assert layer.bias is not None
        return [self.constant(values.float().numpy()) for values in (weights, layer.bias)]

    def stored(self, values: torch.Tensor, layer: Layer) -> torch.Tensor:
        return values

    def padded(self, x: int, layer: Layer, kernel: int) -> tuple[int, int]:
        """The input of a square window, and its padding mode. With a stride, SAME is not PyTorch's padding."""
        side = layer.settings.get("padding", [0])[0]
        if side == 0:
            return x, schema.Padding.VALID
        if layer.settings.get("stride", [1])[0] == 1 and kernel == 2 * side + 1:
            return x, schema.Padding.SAME
        sides = numpy.array([[0, 0], [side, side], [side, side], [0, 0]], numpy.int32)
        sizes = (self.graph.tensors[x].shape + sides.sum(1)).tolist()
        return self.operator(
            "PAD", [x, self.constant(sides)], [self.activation(sizes, layer.inputs[0])]
        ), schema.Padding.VALID

    def layer(self, layer: Layer, inputs: list[int]) -> int:
        sizes = channels_last(shape_of(layer.node))
        stride = dict.fromkeys(("strideW", "strideH"), layer.settings.get("stride", [1])[0])
        fused = {"fusedActivationFunction": FUSED.get(layer.settings.get("activation", ""), 0)}

        def add(name: str, operands: list[int], options: str = "", sizes: list[int] = sizes, **settings: Any) -> int:
            return self.operator(name, operands, [self.activation(sizes, layer)], options, **settings)

        if layer.kind == "conv" and layer.weights is not None:
            x, mode = self.padded(inputs[0], layer, layer.weights.shape[2])
            if layer.settings.get("groups", 1) == 1:
                filters = self.filters(layer.weights.permute(0, 2, 3, 1), layer)
                return add("CONV_2D", [x, *filters], "Conv2D", padding=mode, **stride, **fused)
            operands = [x, *self.filters(layer.weights.permute(1, 2, 3, 0), layer)]
            return add(
                "DEPTHWISE_CONV_2D", operands, "DepthwiseConv2D", padding=mode, depthMultiplier=1, **stride, **fused
            )
        if layer.kind == "max_pool":
            kernel = layer.settings["kernel"][0]
            x, mode = self.padded(inputs[0], layer, kernel)
            return add("MAX_POOL_2D", [x], "Pool2D", padding=mode, filterWidth=kernel, filterHeight=kernel, **stride)
        if layer.kind in BINARY:
            return add(layer.kind.upper(), inputs, BINARY[layer.kind], **fused)
        if layer.kind == "logistic":
            return add("LOGISTIC", inputs)
        if layer.kind == "silu":
            return add("MUL", [*inputs, add("LOGISTIC", inputs)], "Mul")
        if layer.kind == "mean":
            return add("MEAN", [*inputs, self.numbers([1, 2])], "Reducer", keepDims=True)
        if layer.kind == "linear" and layer.weights is not None:
            return add("FULLY_CONNECTED", inputs + self.filters(layer.weights, layer), "FullyConnected", **fused)
        if layer.kind == "reshape":
            return add("RESHAPE", [*inputs, self.numbers(sizes)])
        raise ExportError(f"'{layer.name}': this {layer.kind} is not one of a plain classifier")


class Int8Writer(FloatWriter):
    """For ResNets: it has no depthwise filters."""

    def __init__(self, schemes: dict[Layer, Scheme]) -> None:
        super().__init__()
        self.schemes = schemes

    def activation(self, sizes: Sequence[int], layer: Layer) -> int:
        return self.tensor(sizes, self.schemes[layer])

    def filters(self, weights: torch.Tensor, layer: Layer) -> list[int]:
        """As TensorFlow's converter does, it leaves half of int32 to the products: the peers' sums would wrap."""
        bias, input_scale = layer.bias, self.schemes[layer.inputs[0]].scale
        least = (weights.flatten(1).abs().amax(1) / 127).clamp(min=1e-20)
        steps = least if bias is None else least.maximum(bias.abs() / input_scale / 2**30)
        stored, steps, sums = quantize_filters(weights, bias, input_scale, steps)
        return [
            self.constant(stored.numpy(), (steps.numpy(), 0)),
            self.constant(sums.numpy(), ((steps * input_scale).numpy(), 0)),
        ]

    def stored(self, values: torch.Tensor, layer: Layer) -> torch.Tensor:
        return self.schemes[layer].stored(values)


def channels_last(sizes: list[int]) -> list[int]:
    return [sizes[0], *sizes[2:], sizes[1]]


def write_classifier(name: str, folder: Path, as_float: bool) -> None:
    """Writes model.tflite, and a photograph as 0/inputs/0.npy."""
    source = PretrainedModel(name)
    calibration = source.batch_of([SHIPPED / each for each in CALIBRATION])
    tracer = Tracer(source.model, [calibration[:1]], as_float)
    for image in calibration.split(1):
        tracer.observe([image])
    layers = translate(tracer)
    image, *inner = (layer for layer in layers[int(not as_float) :] if layer.kind not in ("dequantize", "output"))

    writer = FloatWriter() if as_float else Int8Writer(choose_schemes(layers, tracer))
    tensors = {image: writer.activation(channels_last(shape_of(image.node)), image)}
    writer.graph.inputs = [tensors[image]]
    for layer in inner:
        tensors[layer] = writer.layer(layer, [tensors[each] for each in layer.inputs])

    (folder / "0/inputs").mkdir(parents=True, exist_ok=True)
    photograph = source.batch_of([SHIPPED / "chelsea.png"]).permute(0, 2, 3, 1)
    numpy.save(folder / "0/inputs/0.npy", writer.stored(photograph, image).contiguous().numpy())
    (folder / "model.part").write_bytes(writer.contents())
    (folder / "model.part").replace(folder / "model.tflite")
