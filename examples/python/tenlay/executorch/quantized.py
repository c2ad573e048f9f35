"""Quantize and dequantize nodes. What lies between a pair becomes int8 where a layer does just that, or stays float."""

from dataclasses import replace
from typing import Any

import torch
from torch.fx import Node

from ..export.layers import MOVES, Layer, Size, require, sizes_of
from ..export.schemes import Scheme, quantize_filters
from .builder import FLOATS, DelegateBuilder, dtype_of, lowers
from .checks import refusal_of
from .sizes import bounds_in

WEIGHTED = {"conv", "transposed_conv", "linear"}
# Of these, quantizing the result is the same as quantizing the input.
PICKS = MOVES | {"max_pool", "max", "min", "pad"}
RESCALING = {"add", "sub", "mul", "mean", "sum"}
EVERY_BYTE = torch.arange(-128, 128)


def scheme_in(net: DelegateBuilder, scale: Any, zero_point: Any) -> Scheme:
    require(not net.is_variable(scale) and not net.is_variable(zero_point), "its scale must be a constant")
    return Scheme(net.constant(scale).item(), int(net.constant(zero_point).item()))


def with_scheme(layer: Layer, scheme: Scheme) -> Layer:
    layer.scheme = scheme
    layer.settings |= scheme._asdict()
    return layer


def table(net: DelegateBuilder, node: Node, source: Layer, results: torch.Tensor, scheme: Scheme) -> Layer:
    layer = with_scheme(net.emit("lookup", node, [source]), scheme)
    layer.arrays = {".table": results.to(torch.int8)}
    return layer


def twin(net: DelegateBuilder, layer: Layer, inputs: list[Layer], scheme: Scheme) -> Layer:
    """The same operator on int8 inputs. The float one is dropped in the end, if nothing reads it."""
    name = net.name_for("int8", layer.node)
    net.layers.append(replace(layer, name=name, inputs=inputs, settings={**layer.settings}, scheme=scheme))
    return net.layers[-1]


def picks(layer: Layer) -> bool:
    return layer.kind in PICKS or (layer.kind == "resize" and layer.settings["mode"] == "nearest")


def exactly_stored(net: DelegateBuilder, layer: Layer) -> Layer | None:
    """The int8 layer that a float one is only the real values of."""
    if layer.kind == "dequantize":
        return layer.inputs[0]
    source = exactly_stored(net, layer.inputs[0]) if picks(layer) and "value" not in layer.settings else None
    return twin(net, layer, [source], source.scheme) if source and source.scheme else None


def sizes_given_by(layer: Layer) -> list[Size]:
    return layer.settings.get("sizes") or sizes_of(layer.node)


def rescaling(net: DelegateBuilder, layer: Layer, scheme: Scheme) -> Layer | None:
    """It rounds to the nearest, as the graph does."""
    inputs = [found for source in layer.inputs if (found := exactly_stored(net, source))]
    if len(inputs) < len(layer.inputs) or inputs[0].scheme is None:
        return None
    made = with_scheme(twin(net, layer, inputs, scheme), scheme)
    if layer.kind in WEIGHTED:
        if (
            layer.weights is None
            or layer.weight_scales is None
            or layer.bias is None
            or not layer.bias.isfinite().all()
        ):
            return None
        arrays = quantize_filters(layer.weights, layer.bias, inputs[0].scheme.scale, layer.weight_scales)
        made.arrays = dict(zip((".weights", ".scales", ".bias"), arrays, strict=True))
    made.settings["rounding"] = "fp32"
    shapes = [(sizes_given_by(source), "i8") for source in layer.inputs]
    return made if refusal_of(made, shapes, bounds_in(source.node for source in layer.inputs)) is None else None


def stored(net: DelegateBuilder, layer: Layer, scheme: Scheme) -> Layer | None:
    """An int8 layer that gives this float one's values, quantized, with no float on the way."""
    if layer.kind == "dequantize":
        source = layer.inputs[0]
        if source.scheme is None or source.scheme == scheme:
            return source
        return table(net, layer.node, source, scheme.stored(source.scheme.every_value()), scheme)
    if layer.is_shared and not picks(layer):
        return None
    if layer.kind in WEIGHTED | RESCALING:
        return rescaling(net, layer, scheme)
    if not picks(layer) and layer.kind != "concatenate":
        return None
    inputs = [found for source in layer.inputs if (found := stored(net, source, scheme))]
    return twin(net, layer, inputs, scheme) if len(inputs) == len(layer.inputs) else None


@lowers("quantize_per_tensor")
def quantize(
    net: DelegateBuilder, node: Node, x: Node, scale: Any, zero_point: Any, low: int, high: int, dtype: Any
) -> Layer:
    require(dtype == torch.int8, "it must give int8")
    scheme = scheme_in(net, scale, zero_point)
    if function := net.tables.get(x):
        operator: Any = node.target
        real = function.evaluate(net.source.constants, EVERY_BYTE.float())
        numbers = [net.source.constants[each] if isinstance(each, Node) else each for each in (scale, zero_point)]
        return table(net, node, net.layer_of(function.root), operator(real, *numbers, low, high, dtype), scheme)
    layer = stored(net, net.layer_of(x), scheme) or with_scheme(net.emit("quantize", node, [net.layer_of(x)]), scheme)
    return layer if (low, high) == (-128, 127) else table(net, node, layer, EVERY_BYTE.clamp(low, high), scheme)


@lowers("dequantize_per_tensor")
def dequantize(net: DelegateBuilder, node: Node, x: Node, scale: Any, zero_point: Any, *_: Any) -> Layer:
    require(dtype_of(x) == torch.int8, "it must take int8")
    scheme, source = scheme_in(net, scale, zero_point), net.layer_of(x)
    if source.scheme != scheme:  # It only restates the scale, and the library drops it.
        source = table(net, node, source, EVERY_BYTE, scheme)
    return net.emit("dequantize", node, [source], dtype=FLOATS[dtype_of(node)])
