"""What only a float network needs: a layer for each function, where int8 has tables, and weights as they are."""

from typing import Any

import numpy
import torch
from torch.fx import Node

from .builder import Builder
from .functions import NAMES
from .layers import Layer, operator_of, require

POWERS = {2: "square", 0.5: "sqrt", -0.5: "rsqrt"}


def times(net: Builder, node: Node, layer: Layer, factor: float) -> Layer:
    return layer if factor == 1 else net.emit("mul", node, [layer, net.operand(node, factor)])


def power(net: Builder, node: Node, x: Layer, exponent: Any) -> Layer:
    require(not isinstance(exponent, Node), "its exponent must be a plain number")
    if exponent in POWERS:
        return net.emit(POWERS[exponent], node, [x])
    require(exponent in range(-8, 9) and exponent != 0, "its exponent must be a half, or a whole number from -8 to 8")
    if exponent < 0:
        return net.emit("div", node, [net.operand(node, 1.0), power(net, node, x, -exponent)])
    return x if exponent == 1 else net.emit("mul", node, [x, power(net, node, x, exponent - 1)])


def float_function(net: Builder, node: Node, x: Any = None, *settings: Any) -> Layer | None:
    name = operator_of(node)
    if name in ("pow", "reciprocal"):
        return power(net, node, net.layer_of(x), settings[0] if settings else -1)
    if name == "elu":
        alpha, scale, input_scale = settings
        require(input_scale > 0, "its input's scale must be positive")
        scaled = times(net, node, net.layer_of(x), input_scale)
        return times(net, node, net.emit("elu", node, [scaled], alpha=alpha * input_scale), scale / input_scale)
    if name == "leaky_relu":
        return net.emit(name, node, [net.layer_of(x)], alpha=settings[0])
    if name not in NAMES:
        return None
    return net.emit("gelu_tanh" if settings == ("tanh",) else NAMES[name], node, [net.layer_of(x)])


def float_parts(layer: Layer) -> dict[str, torch.Tensor]:
    """Its arrays, by what follows its name."""
    parts = {"constant": [""], "layer_norm": [".gains", ".offsets"]}.get(layer.kind, [".weights", ".bias"])
    found = zip(parts, (layer.weights, layer.bias), strict=False)
    return {part: values.float().contiguous() for part, values in found if values is not None}


def float_arrays(layers: list[Layer]) -> dict[str, numpy.ndarray]:
    """By their files' names."""
    return {
        f"{layer.name}{part}.npy": values.numpy() for layer in layers for part, values in float_parts(layer).items()
    }
