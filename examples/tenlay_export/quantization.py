"""Gives layers their scales, and their weights as int8."""

import numpy
import torch

from .layers import Layer, require, weight_stems
from .schemes import Range, quantize_filters
from .tracing import Tracer

OWN_A_SCALE = {"quantize", "constant", "conv", "linear", "add"}
LARGEST_SCALE = 1e30
LARGEST_FACTOR = 2**30 - 1


def group_by_scale(layers: list[Layer]) -> dict[Layer, Layer]:
    """One layer for each group that shares a scale: an owner, what inherits from it, and what those are joined to."""
    leaders = {layer: layer for layer in layers}

    def leader_of(layer: Layer) -> Layer:
        while leaders[layer] is not layer:
            leaders[layer] = leaders[leaders[layer]]
            layer = leaders[layer]
        return layer

    for layer in layers:
        if layer.kind not in OWN_A_SCALE and layer.kind != "softmax":
            for source in layer.inputs:
                leaders[leader_of(layer)] = leader_of(source)
    return {layer: leader_of(layer) for layer in layers}


def choose_schemes(layers: list[Layer], tracer: Tracer) -> dict[Layer, tuple[float, int]]:
    leaders = group_by_scale(layers)
    ranges: dict[Layer, Range] = {}
    for layer in layers:
        if layer.kind in OWN_A_SCALE:
            own = Range.of(layer.weights) if layer.kind == "constant" else tracer.ranges[layer.node]
            shared = ranges[leaders[layer]] = own | ranges.get(leaders[layer], own)
            require(shared.high - shared.low < 250 * LARGEST_SCALE, f"'{layer.name}' has values too large to scale")
    schemes = {leader: covered.scheme() for leader, covered in ranges.items()}
    for layer in layers:
        if layer.kind == "softmax":
            require(leaders[layer] not in ranges, f"'{layer.name}': a softmax cannot be concatenated with other values")
            schemes[leaders[layer]] = (1 / 256, -128)
    return {layer: schemes[leader] for layer, leader in leaders.items() if leader in schemes}


def quantize(layers: list[Layer], tracer: Tracer) -> dict[str, numpy.ndarray]:
    """Adds the scales to the layers' settings, and returns the arrays by their files' names."""
    for layer in layers:
        finite = all(values is None or values.isfinite().all() for values in (layer.weights, layer.bias))
        require(finite, f"'{layer.name}' has a NaN or an infinity among its constants")
    require(not tracer.first_fault, tracer.first_fault)
    schemes = choose_schemes(layers, tracer)
    tensors = {}
    for layer in layers:
        if layer.kind not in OWN_A_SCALE:
            continue
        scale, zero_point = schemes[layer]
        layer.settings |= {"scale": scale, "zero_point": zero_point}
        if layer.weights is None:
            continue
        if layer.kind == "constant":
            tensors[layer.name] = (layer.weights / scale + zero_point).round().clamp(-128, 127).to(torch.int8)
            continue
        input_scale = schemes[layer.inputs[0]][0]
        weights, steps, bias = quantize_filters(layer.weights, layer.bias, input_scale)
        fits = input_scale * steps.max().item() / scale <= LARGEST_FACTOR
        require(fits, f"'{layer.name}' gave results too small for its inputs and weights: calibrate on other samples")
        tensors |= dict(zip(weight_stems(layer.name), (weights, steps, bias), strict=True))
    return {stem + ".npy": tensor.contiguous().numpy() for stem, tensor in tensors.items()}
