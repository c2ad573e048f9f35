"""Writes one of timm's pretrained ResNets as an int8 .tflite file, so that every runtime gets the same numbers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import torch
from ai_edge_litert import schema_py_generated as schema

from examples.pytorch.photographs import CALIBRATION, SHIPPED, PretrainedModel
from examples.tenlay_export.layers import ExportError, Layer, shape_of
from examples.tenlay_export.quantization import choose_schemes
from examples.tenlay_export.schemes import Scheme, quantize_filters
from examples.tenlay_export.tracing import Tracer
from examples.tenlay_export.translation import translate
from support.tflite_writer import TfliteWriter


class ResnetWriter(TfliteWriter):
    """A ReLU is left to the range of its layer, which then starts at 0."""

    def activation(self, sizes: Sequence[int], scheme: Scheme) -> int:
        return self.tensor(sizes, (scheme.scale, scheme.zero_point))

    def padded(self, x: int, scheme: Scheme, layer: Layer, kernel: int) -> tuple[int, int]:
        """The input of a square window, and its padding mode. With a stride, SAME is not PyTorch's padding."""
        side = layer.settings.get("padding", [0])[0]
        if side == 0:
            return x, schema.Padding.VALID
        if layer.settings.get("stride", [1])[0] == 1 and kernel == 2 * side + 1:
            return x, schema.Padding.SAME
        sides = numpy.array([[0, 0], [side, side], [side, side], [0, 0]], numpy.int32)
        sizes = (self.graph.tensors[x].shape + sides.sum(1)).tolist()
        return self.operator("PAD", [x, self.constant(sides)], [self.activation(sizes, scheme)]), schema.Padding.VALID

    def filters(self, weights: torch.Tensor, bias: torch.Tensor | None, input_scale: float) -> list[int]:
        """As TensorFlow's converter does, it leaves half of int32 to the products: the peers' sums would wrap."""
        least = (weights.flatten(1).abs().amax(1) / 127).clamp(min=1e-20)
        steps = least if bias is None else least.maximum(bias.abs() / input_scale / 2**30)
        stored, steps, sums = quantize_filters(weights, bias, input_scale, steps)
        return [
            self.constant(stored.numpy(), (steps.numpy(), 0)),
            self.constant(sums.numpy(), ((steps * input_scale).numpy(), 0)),
        ]

    def layer(self, layer: Layer, inputs: list[int], given: Scheme, own: Scheme) -> int:
        sizes = channels_last(shape_of(layer.node))
        stride = dict.fromkeys(("strideW", "strideH"), layer.settings.get("stride", [1])[0])

        def add(name: str, operands: list[int], options: str, sizes: list[int] = sizes, **settings: Any) -> int:
            return self.operator(name, operands, [self.activation(sizes, own)], options, **settings)

        if layer.kind == "conv" and layer.weights is not None and layer.settings.get("groups", 1) == 1:
            x, mode = self.padded(inputs[0], given, layer, layer.weights.shape[2])
            filters = self.filters(layer.weights.permute(0, 2, 3, 1), layer.bias, given.scale)
            return add("CONV_2D", [x, *filters], "Conv2D", padding=mode, **stride)
        if layer.kind == "max_pool":
            kernel = layer.settings["kernel"][0]
            x, mode = self.padded(inputs[0], given, layer, kernel)
            return add("MAX_POOL_2D", [x], "Pool2D", padding=mode, filterWidth=kernel, filterHeight=kernel, **stride)
        if layer.kind == "add":
            return add("ADD", inputs, "Add")
        if layer.kind == "mean":
            return add("MEAN", [*inputs, self.numbers([1, 2])], "Reducer", [1, sizes[-1]])
        if layer.kind == "linear" and layer.weights is not None:
            filters = self.filters(layer.weights, layer.bias, given.scale)
            return add("FULLY_CONNECTED", inputs + filters, "FullyConnected")
        if layer.kind == "reshape" and self.graph.tensors[inputs[0]].shape == sizes:
            return inputs[0]
        raise ExportError(f"'{layer.name}': this {layer.kind} is not one of a plain ResNet")


def channels_last(sizes: list[int]) -> list[int]:
    return [sizes[0], *sizes[2:], sizes[1]]


def write_resnet(name: str, folder: Path) -> None:
    """Writes model.tflite, and a photograph as 0/inputs/0.npy."""
    source = PretrainedModel(name)
    calibration = source.batch_of([SHIPPED / each for each in CALIBRATION])
    tracer = Tracer(source.model, [calibration[:1]])
    for image in calibration.split(1):
        tracer.observe([image])
    layers = translate(tracer)
    schemes = choose_schemes(layers, tracer)
    _, image, *inner, _, _ = layers

    writer = ResnetWriter()
    scheme = schemes[image]
    tensors = {image: writer.activation(channels_last(shape_of(image.node)), scheme)}
    writer.graph.inputs = [tensors[image]]
    for layer in inner:
        inputs = [tensors[each] for each in layer.inputs]
        tensors[layer] = writer.layer(layer, inputs, schemes[layer.inputs[0]], schemes[layer])

    (folder / "0/inputs").mkdir(parents=True, exist_ok=True)
    photograph = source.batch_of([SHIPPED / "chelsea.png"]).permute(0, 2, 3, 1)
    numpy.save(folder / "0/inputs/0.npy", scheme.stored(photograph).contiguous().numpy())
    (folder / "model.part").write_bytes(writer.contents())
    (folder / "model.part").replace(folder / "model.tflite")
