"""Elementwise operators, products, reductions and norms."""

import math
from typing import Any

import torch
from torch.fx import Node

from .builder import Builder, axis_of, can_fold_into, translates
from .layers import Layer, fixed, operator_of, require, shape_of, sizes_of
from .prequantized import weight_scales_of


def varying_axes(constant: torch.Tensor, rank: int) -> list[int]:
    return [axis for axis, size in enumerate(constant.shape, rank - constant.dim()) if size != 1]


def fold_affine(layer: Layer, node: Node, axes: list[int], gains: torch.Tensor, offsets: torch.Tensor) -> bool:
    """Into the weights before, if they have only this reader and their channels are all that it varies by."""
    while layer.kind == "permute" and not layer.is_shared:
        axes, layer = [layer.settings["axes"][axis] for axis in axes], layer.inputs[0]
    channel_axis = len(shape_of(node)) - 1 if layer.kind == "linear" else 1
    if not can_fold_into(layer, {"conv", "transposed_conv", "linear"}) or axes not in ([], [channel_axis]):
        return False
    if layer.weights is None or layer.weight_scales is not None:
        return False
    layer.weights = layer.weights * gains.reshape(-1, *[1] * (layer.weights.dim() - 1))
    layer.bias = layer.bias * gains.flatten() + offsets.flatten()
    layer.node = node
    return True


def affine(net: Builder, node: Node, x: Node, gains: torch.Tensor, offsets: torch.Tensor) -> Layer | None:
    """x * gains + offsets as weights, which are finer than an int8 operand. None if they would not do."""
    gains, offsets = torch.broadcast_tensors(gains, offsets)
    sizes = shape_of(x)
    axes = varying_axes(gains, len(sizes))
    if shape_of(node) != sizes:
        return None
    if x in net.made and fold_affine(net.made[x], node, axes, gains, offsets):
        return net.made[x]
    if axes != [1]:
        return None
    image = sizes if len(sizes) == 4 else [*sizes[:2], math.prod(sizes[2:])]
    layer = net.emit("conv", node, [net.reading(x, node, image)], channels=sizes[1], kernel=1, groups=sizes[1])
    layer.weights, layer.bias = gains.reshape(-1, *[1] * (len(image) - 1)), offsets.flatten()
    return net.giving(node, layer, image)


@translates("add", "sub", "mul", "div", "minimum", "maximum")
def binary(net: Builder, node: Node, a: Any, b: Any, *rest: Any) -> Layer | None:
    kind = operator_of(node)
    if kind == "div" and any(rest):  # It rounds.
        return None
    x, other = (a, b) if net.is_variable(a) else (b, a)
    if not net.is_variable(other) and kind not in ("minimum", "maximum"):
        value, one, zero = net.constant(other), torch.ones(()), torch.zeros(())
        difference = (one, -value) if x is a else (-one, value)
        terms = {"add": (one, value), "sub": difference, "mul": (value, zero), "div": (1 / value, zero)}[kind]
        if layer := affine(net, node, x, *terms):
            return layer
    if net.function_of(node) and not (kind == "add" and a is b and a in net.made):
        return None
    if kind != "div" or net.source.as_float:
        return net.emit(kind, node, [net.operand(node, a), net.operand(node, b)])
    return net.emit("mul", node, [net.layer_of(a), net.holding(node, 1 / net.constant(b))])


@translates("prelu")
def prelu(net: Builder, node: Node, x: Node, slopes: Node) -> Layer | None:
    by_channel = net.constant(slopes).reshape(-1, *[1] * (len(shape_of(x)) - 2))
    if len(by_channel) == 1 and not net.source.as_float:
        return None
    return net.emit("prelu", node, [net.layer_of(x), net.holding(node, by_channel)])


def product_with(net: Builder, node: Node, x: Node, weights: torch.Tensor, bias: Any) -> Layer:
    layer = net.emit("linear", node, [net.layer_of(x)], channels=len(weights))
    layer.weights, layer.bias = weights, weights.new_zeros(len(weights)) + (0 if bias is None else bias)
    return layer


@translates("linear")
def linear(net: Builder, node: Node, x: Node, weights: Node, bias: Node | None) -> Layer:
    require(len(shape_of(weights)) == 2, "its weights need an axis of output channels")
    layer = product_with(net, node, x, net.constant(weights), net.constant(bias))
    layer.weight_scales = weight_scales_of(net, weights, 0)
    return layer


@translates("matmul", "mm", "bmm")
def matmul(net: Builder, node: Node, a: Node, b: Node) -> Layer:
    rows, columns = shape_of(a), shape_of(b)
    if not net.is_variable(b) and len(columns) == 2:
        return product_with(net, node, a, net.constant(b).T, None)
    rows, columns = rows if rows[1:] else [1, *rows], columns if columns[1:] else [*columns, 1]
    layer = net.emit("matmul", node, [net.reading(a, node, rows), net.reading(b, node, columns)])
    return net.giving(node, layer, [*shape_of(node)[: max(len(rows), len(columns)) - 2], rows[-2], columns[-1]])


@translates("mean", "sum", "amax", "amin")
def reduce(net: Builder, node: Node, x: Node, axes: Any = None, keep: bool = False, *_: Any, kind: str = "") -> Layer:
    rank = len(sizes_of(x))
    axes = sorted(axis % rank for axis in axes) if isinstance(axes, list) and axes else list(range(rank))
    keep = keep or len(axes) == rank
    settings = {"keep_axes": True} if keep else {}
    layer = net.emit(kind or operator_of(node).removeprefix("a"), node, [net.layer_of(x)], axes=axes, **settings)
    return net.giving(node, layer, [1] * rank) if len(axes) == rank else layer


@translates("argmax", "argmin")
def position(net: Builder, node: Node, x: Node, axis: int | None, keep: bool = False) -> Layer:
    sizes = [math.prod(shape_of(x))] if axis is None else sizes_of(x)
    settings = {"keep_axes": True} if keep or len(sizes) == 1 else {}
    kind = "arg_" + operator_of(node)[-3:]
    layer = net.emit(kind, node, [net.reading(x, node, sizes)], axis=axis or 0, **settings)
    return net.giving(node, layer, [1]) if len(sizes) == 1 else layer


@translates("max", "min")
def extremum(net: Builder, node: Node, x: Node, axis: int | None = None, keep: bool = False) -> Layer:
    if axis is not None and node.args[1] == 1:
        return position(net, node, x, axis, keep)
    return reduce(net, node, x, None if axis is None else [axis], keep, kind=operator_of(node))


@translates("softmax", "safe_softmax", "log_softmax")
def softmax(net: Builder, node: Node, x: Node, axis: int, _: Any) -> Layer:
    return net.emit(operator_of(node).removeprefix("safe_"), node, [net.layer_of(x)], axis=axis_of(x, axis))


@translates("native_layer_norm")
def layer_norm(net: Builder, node: Node, x: Node, line: list[int], gains: Any, offsets: Any, epsilon: float) -> Layer:
    require(node.args[1] == 0, "it cannot give its statistics")
    length = fixed(math.prod(shape_of(x)[-len(line) :]))
    sizes = [*shape_of(x)[: -len(line)], length]
    layer = net.emit("layer_norm", node, [net.reading(x, node, sizes)], epsilon=epsilon)
    layer.weights = torch.ones(length) if gains is None else net.constant(gains).flatten()
    layer.bias = torch.zeros(length) if offsets is None else net.constant(offsets).flatten()
    return net.giving(node, layer, sizes)
