"""Operators that reach a delegate whole, though the exporter takes them apart, and those that only Edge has."""

import math
from typing import Any

import torch
from torch.fx import Node

from ..export import arithmetic, movement, windows
from ..export.builder import Builder
from ..export.floats import times
from ..export.layers import Layer, fixed, operator_of, require, shape_of, size_of
from .builder import lowers

MOST_POSITIONS = 256  # Each may take a slice of its own.


@lowers("to_copy", "to_dim_order", "clone_dim_order")
def convert(net: Builder, node: Node, x: Node, *_: Any) -> Layer:
    """A layout is the plan's to choose, and at a partition's edge the program's."""
    return net.operand(node, x)


@lowers("as_strided")
def as_strided(net: Builder, node: Node, x: Node, _: Any, strides: list[Any], offset: int | None) -> Layer:
    """Export restates the strides of axes of size 1 by it."""
    pairs = zip(shape_of(x), x.meta["val"].stride(), strides, strict=False)
    is_same = shape_of(node) == shape_of(x) and all(n == 1 or size_of(a) == size_of(b) for n, a, b in pairs)
    require(is_same and not offset, "it must leave every value in its place")
    return net.layer_of(x)


@lowers("index", "index_select")
def index(net: Builder, node: Node, x: Node, *rest: Any) -> Layer:
    for positions in set(node.all_input_nodes) - {x}:
        require(fixed(math.prod(shape_of(positions))) <= MOST_POSITIONS, f"it takes at most {MOST_POSITIONS} positions")
    return (movement.index if operator_of(node) == "index" else movement.index_select)(net, node, x, *rest)


@lowers("add", "sub")
def weighted_sum(net: Builder, node: Node, a: Any, b: Any, alpha: float = 1) -> Layer | None:
    if alpha == 1:
        return arithmetic.binary(net, node, a, b)
    return net.emit(operator_of(node), node, [net.operand(node, a), times(net, node, net.operand(node, b), alpha)])


def by_channel(net: Builder, node: Node, layer: Layer, gains: Any, offsets: Any) -> Layer:
    for kind, values in (("mul", gains), ("add", offsets)):
        if values is not None:
            layer = net.emit(
                kind, node, [layer, net.holding(node, values.reshape(-1, *[1] * (len(shape_of(node)) - 2)))]
            )
    return layer


@lowers("native_batch_norm_legit_no_training")
def batch_norm(net: Builder, node: Node, x: Node, *rest: Any) -> Layer:
    require(node.args[1] == 0, "it cannot give its statistics")
    gains, offsets, means, variances = map(net.constant, rest[:4])
    factors = (1 if gains is None else gains) / torch.sqrt(variances + rest[-1])
    terms = (0 if offsets is None else offsets) - means * factors
    sizes = [-1, *[1] * (len(shape_of(x)) - 2)]
    layer = net.layer_of(x)
    folded = arithmetic.affine(net, node, x, factors.reshape(sizes), terms.reshape(sizes))
    return folded or by_channel(net, node, layer, factors, terms)


@lowers("native_group_norm")
def group_norm(net: Builder, node: Node, x: Node, gains: Any, offsets: Any, *rest: Any) -> Layer:
    require(node.args[1] == 0, "it cannot give its statistics")
    groups, epsilon = rest[-2:]
    lines = [shape_of(x)[0], groups, fixed(math.prod(shape_of(x)[1:])) // groups]
    layer = net.emit("layer_norm", node, [net.reading(x, node, lines)], epsilon=epsilon)
    layer.weights, layer.bias = torch.ones(lines[2]), torch.zeros(lines[2])
    return by_channel(net, node, net.giving(node, layer, lines), net.constant(gains), net.constant(offsets))


@lowers("adaptive_avg_pool2d")
def adaptive_avg_pool(net: Builder, node: Node, x: Node, sizes: list[int]) -> Layer:
    return windows.pool(net, "avg_pool", node, x, [windows.even_windows(x, sizes), None, [0]])


@lowers("safe_softmax")
def safe_softmax(net: Builder, node: Node, x: Node, axis: int, _: Any) -> Layer:
    """It gives zeros for a line that is all minus infinity, which only a mask makes."""
    scores = net.operand(node, x)
    if operator_of(x) in ("matmul", "bmm"):
        return net.emit("softmax", node, [scores], axis=axis)

    def step(kind: str, *operands: Any, **settings: Any) -> Layer:
        layers = [each if isinstance(each, Layer) else net.operand(node, each) for each in operands]
        return net.emit(kind, node, layers, **settings)

    # Halved and moved up, every finite number is over 1.
    largest = step("max", scores, axes=[axis], keep_axes=True)
    is_open = step("add", step("mul", largest, 0.5), 0.75 * torch.finfo(torch.float32).max, low=0, high=1)
    floor = step("log", step("sub", 1.0, is_open))
    return step("mul", step("softmax", step("maximum", scores, floor), axis=axis), is_open)
