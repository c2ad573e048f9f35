"""Quantizes a convolutional classifier to int8, as a network of tenlay's operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tenlay_ops
import torch
from tenlay.export.layers import ExportError, Layer, shape_of
from tenlay.export.quantization import choose_schemes
from tenlay.export.schemes import Scheme, quantize_filters
from tenlay.export.tracing import Tracer
from tenlay.export.translation import translate
from torch import nn
from torch.utils.dlpack import to_dlpack


@dataclass(frozen=True)
class Quantized:
    """A tensor of the network, where q stands for scale * (q - zero_point)."""

    number: int
    scale: float
    zero_point: int


def add_layer(network: tenlay_ops.Int8Network, layer: Layer, inputs: list[Quantized], own: Scheme) -> Quantized | None:
    """A ReLU is left to the range of its layer, which then starts at 0."""
    given: dict[str, Any] = {"stride": [1, 1], "dilation": [1, 1], "padding": [0, 0], "groups": 1} | layer.settings
    if not inputs or given.keys() & {"low", "high", "ceil_mode"}:
        return None
    x = inputs[0]
    if layer.kind == "conv" and layer.weights is not None:
        weights, steps, bias = quantize_filters(layer.weights, layer.bias, x.scale)
        tensors = map(to_dlpack, (weights, bias, steps * (x.scale / own.scale)))
        window = (given["stride"], given["dilation"], given["padding"][:2], given["groups"])
        return Quantized(network.conv(x.number, *tensors, *window, (x.zero_point, own.zero_point)), *own)
    if layer.kind == "add":
        y = inputs[1]
        scales, zero_points = (x.scale, y.scale, own.scale), (x.zero_point, y.zero_point, own.zero_point)
        return Quantized(network.add(x.number, y.number, scales, zero_points), *own)
    if layer.kind == "max_pool":
        pooled = network.max_pool(x.number, given["kernel"], given["stride"], given["padding"])
        return Quantized(pooled, x.scale, x.zero_point)
    if layer.kind == "mean" and given["axes"] == [2, 3]:
        return Quantized(network.global_avg_pool(x.number), x.scale, x.zero_point)
    return x if layer.kind == "reshape" and len(shape_of(layer.node)) == 2 else None


def add_classifier(network: tenlay_ops.Int8Network, layer: Layer, x: Quantized) -> None:
    if layer.kind != "linear" or layer.weights is None or layer.bias is None or set(layer.settings) != {"channels"}:
        raise ExportError(f"'{layer.name}': the model must end in a linear layer")
    features = network.dequantize(x.number, x.scale, x.zero_point)
    network.classifier(
        features, *map(to_dlpack, (*quantize_filters(layer.weights.contiguous())[:2], layer.bias.float()))
    )


def export_int8(
    model: nn.Module, mean: Sequence[float], deviation: Sequence[float], calibration: torch.Tensor
) -> tenlay_ops.Int8Network:
    """`mean` and `deviation` are of pixels from 0 to 1. `calibration` is a batch of normalized images."""
    tracer = Tracer(model, [calibration])
    tracer.observe([calibration])
    layers = translate(tracer)
    schemes = choose_schemes(layers, tracer)
    _, image, *inner, last, _, _ = layers
    scale, zero_point = schemes[image]
    network = tenlay_ops.Int8Network(
        calibration.shape[2:], [255 * m for m in mean], [1 / (255 * d * scale) for d in deviation], zero_point
    )
    tensors = {image: Quantized(0, scale, zero_point)}
    for layer in inner:
        made = add_layer(network, layer, [tensors[source] for source in layer.inputs], schemes[layer])
        if made is None:
            raise ExportError(f"'{layer.name}': this {layer.kind} has no int8 operator here")
        tensors[layer] = made
    add_classifier(network, last, tensors[last.inputs[0]])
    return network
