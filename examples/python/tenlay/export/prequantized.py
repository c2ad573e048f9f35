"""Keeps the scales of a module that PT2E has quantized."""

from typing import Any

import torch
from torch.fx import Node

from .builder import Builder, arguments_of, translates
from .layers import Layer, operator_of, require
from .schemes import Scheme


def weight_scales_of(net: Builder, weights: Node, output_axis: int) -> torch.Tensor | None:
    """If the weights are int8 with no zero point, and with scales for the whole or for each output channel."""
    if not operator_of(weights).startswith("dequantize_per_"):
        return None
    stored, scales, zero_points, axis = arguments_of(weights)[:4]
    by_output = operator_of(weights) == "dequantize_per_tensor" or axis == output_axis
    is_symmetric = zero_points is None or not net.constant(zero_points).any()
    return net.constant(scales) if by_output and is_symmetric and stored.meta["val"].dtype == torch.int8 else None


@translates("quantize_per_tensor")
def quantize(net: Builder, node: Node, x: Node, scale: Any, zero_point: Any, low: int, high: int, dtype: Any) -> Layer:
    require(not net.is_variable(scale), "its scale must be a constant")
    require(dtype in (torch.int8, torch.uint8), "it must give 8 bits")
    is_undone = all(
        operator_of(user) == "dequantize_per_tensor" and user.args[1:3] == node.args[1:3] for user in node.users
    )
    require(is_undone, "its result must be dequantized")
    scale, zero_point = net.constant(scale).item(), int(net.constant(zero_point).item())
    scheme = Scheme(scale, zero_point - (128 if dtype == torch.uint8 else 0))

    layer = net.layer_of(x)
    if high - low < 255:
        layer = net.clamped(layer, x, ((low - zero_point) * scale, (high - zero_point) * scale))
    lineage = layer.lineage()
    owner = lineage[-1]
    if owner.scheme is None and "softmax" not in owner.kind and not any(each.is_shared for each in lineage):
        owner.scheme = scheme
    if owner.scheme != scheme:
        layer = net.emit("requantize", x, [layer])
        layer.scheme = scheme
    return layer


@translates("dequantize_per_tensor")
def dequantize(net: Builder, node: Node, x: Node, *_: Any) -> Layer | None:
    return net.layer_of(x) if operator_of(x) == "quantize_per_tensor" else None
