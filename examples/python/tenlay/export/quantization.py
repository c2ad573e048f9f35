"""Gives layers their scales, and their weights as int8."""

import math
import warnings

import numpy
import torch
from torch.fx import Node

from .layers import KEEP_THE_SCALE, MOVES, Layer, label_of, require
from .schemes import Range, Scheme, quantize_filters
from .simulation import simulated_errors
from .tracing import Tracer

HAVE_NO_SCALE = {"input", "dequantize", "output", "arg_max", "arg_min"}
LARGEST_SCALE = 1e30
LARGEST_FACTOR = 2**30 - 1
MOST_SOFTMAX_BITS = 15
REACHES = (math.inf, 320, 160, 80)  # How far a range may go, in typical magnitudes.


def fix_softmax_schemes(layers: list[Layer], tracer: Tracer) -> None:
    """Attention spreads over so many values that steps of 1/256 would round most of them to 0."""
    weighing = {source.lineage()[-1] for layer in layers if layer.kind == "matmul" for source in layer.inputs}
    for layer in layers:
        if layer.kind == "softmax" and layer in weighing:
            spare_bits = math.floor(-math.log2(max(tracer.ranges[layer.node].high, 1e-9)))
            layer.settings["output_bits"] = min(8 + max(spare_bits, 0), MOST_SOFTMAX_BITS)
        if layer.kind == "softmax":
            layer.scheme = Scheme(2.0 ** -layer.settings.get("output_bits", 8), -128)
        if layer.kind == "log_softmax":
            layer.scheme = Scheme(1 / 16, 127)


def owners_of(layers: list[Layer]) -> dict[Layer, Layer]:
    """One layer for each group that shares a scale: an owner, what inherits from it, and what those are joined to."""
    owners = {layer: layer for layer in layers}

    def owner_of(layer: Layer) -> Layer:
        while owners[layer] is not layer:
            owners[layer] = owners[owners[layer]]
            layer = owners[layer]
        return layer

    for layer in layers:
        if layer.kind in KEEP_THE_SCALE:
            owners[layer] = owner_of(layer.inputs[0])
        elif layer.kind == "concatenate" and not layer.scheme:
            for owner in map(owner_of, layer.inputs):
                owners[owner] = owner if owner.scheme else layer
    return {layer: owner_of(layer) for layer in layers}


def covering_schemes(
    layers: list[Layer], tracer: Tracer, owners: dict[Layer, Layer], reach: float
) -> dict[Layer, Scheme]:
    ranges: dict[Layer, Range] = {}
    for layer in layers:
        if layer.kind == "constant":
            own = Range.of(layer.weights)
        elif layer.kind not in MOVES and layer.node in tracer.ranges:
            own = tracer.ranges[layer.node].within(reach * tracer.typical[layer.node] if reach < math.inf else reach)
        else:
            own = Range()
        shared = ranges[owners[layer]] = own | ranges.get(owners[layer], own)
        require(shared.high - shared.low < 250 * LARGEST_SCALE, f"'{layer.name}' has values too large to scale")
    return {layer: owner.scheme or ranges[owner].scheme() for layer, owner in owners.items()}


def rounding_at(schemes: dict[Layer, Scheme]) -> dict[Node, Scheme]:
    exact = MOVES | HAVE_NO_SCALE | {"constant"}
    return {layer.node: scheme for layer, scheme in schemes.items() if layer.kind not in exact}


def choose_schemes(layers: list[Layer], tracer: Tracer) -> dict[Layer, Scheme]:
    """Each covers all that was seen, unless cutting outliers off brings the outputs clearly closer."""
    for layer in layers:
        finite = all(values is None or values.isfinite().all() for values in (layer.weights, layer.bias))
        require(finite, f"'{layer.name}' has a NaN or an infinity among its constants")
    for layer in layers:
        batch = tracer.faults.get(layer.node)
        require(batch is None, f"'{label_of(layer.node)}' has a NaN or an infinity in calibration batch {batch}")
    fix_softmax_schemes(layers, tracer)
    owners = owners_of(layers)
    candidates = [covering_schemes(layers, tracer, owners, reach) for reach in REACHES]
    if candidates[0] == candidates[-1]:
        return candidates[0]
    errors = simulated_errors(tracer, [rounding_at(schemes) for schemes in candidates])
    best = errors.index(min(errors)) if min(errors) < 0.75 * errors[0] else 0
    if errors[best] > 0.25:
        warnings.warn(f"some tensors have outliers, and int8 changes the outputs by {errors[best]:.0%}", stacklevel=1)
    return candidates[best]


def states_its_scheme(layer: Layer, schemes: dict[Layer, Scheme]) -> bool:
    if layer.kind == "concatenate":
        return any(schemes[source] != schemes[layer] for source in layer.inputs)
    return "dtype" in layer.settings or layer.kind not in KEEP_THE_SCALE | HAVE_NO_SCALE | {"softmax", "log_softmax"}


def arrays_of(layer: Layer, schemes: dict[Layer, Scheme]) -> dict[str, torch.Tensor]:
    """By what follows the layer's name in that of the file."""
    scheme = schemes[layer]
    if layer.function:
        return {".table": scheme.stored(layer.function(schemes[layer.inputs[0]].every_value()))}
    if layer.weights is None or layer.bias is None:
        return {} if layer.weights is None else {"": scheme.stored(layer.weights)}
    if layer.kind == "layer_norm":
        return {".gains": layer.weights.float(), ".offsets": layer.bias.float()}
    input_scale = schemes[layer.inputs[0]].scale
    weights, steps, bias = quantize_filters(layer.weights, layer.bias, input_scale, layer.weight_scales)
    fits = input_scale * steps.max().item() / scheme.scale <= LARGEST_FACTOR
    require(fits, f"'{layer.name}' gave results too small for its inputs and weights: calibrate on other samples")
    return {".weights": weights, ".scales": steps, ".bias": bias}


def quantize(layers: list[Layer], tracer: Tracer) -> dict[str, numpy.ndarray]:
    """Adds the scales to the layers' settings, and returns the arrays by their files' names."""
    schemes = choose_schemes(layers, tracer)
    arrays = {}
    for layer in layers:
        if states_its_scheme(layer, schemes):
            layer.settings |= schemes[layer]._asdict()
        for part, values in arrays_of(layer, schemes).items():
            arrays[f"{layer.name}{part}.npy"] = values.contiguous().numpy()
    return arrays
