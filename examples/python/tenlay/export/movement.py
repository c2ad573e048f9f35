"""Operators that only move values."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import Node

from .builder import Builder, axis_of, translates
from .layers import Layer, Size, are_fixed, fixed, operator_of, require, shape_of, size_of, sizes_of

# Delegates tell these from a plain slice.
CALLS = {"select": "select", "split_with_sizes": "split", "index": "index", "index_select": "index"}


@translates("view", "unsafe_view", "squeeze", "unsqueeze", "clone", "alias", "detach")
def reshape(net: Builder, node: Node, x: Node, *_: Any) -> Layer:
    require(node.meta["val"].dtype == x.meta["val"].dtype, "it must keep the dtype")
    return net.reading(x, node, sizes_of(node))


@translates("to_copy")
def convert(net: Builder, node: Node, x: Node, *_: Any) -> Layer | None:
    """A stored value stands for a real number, whatever the dtype was."""
    before, after = x.meta["val"].dtype, node.meta["val"].dtype
    keeps_values = before == after or (after.is_floating_point and before != torch.int64)
    return net.layer_of(x) if keeps_values and x not in net.functions else None


@translates("permute")
def permute(net: Builder, node: Node, x: Node, axes: list[int]) -> Layer:
    return net.emit("permute", node, [net.layer_of(x)], axes=[axis % len(axes) for axis in axes] or [0])


@translates("expand")
def expand(net: Builder, node: Node, x: Node, *_: Any) -> Layer:
    sizes = sizes_of(node)
    before = [1] * (len(sizes) - len(shape_of(x))) + shape_of(x)
    layer = net.reading(x, node, before)
    steps = [int(size != 1) for size in before]
    return layer if before == sizes else net.viewing("slice", node, layer, before, sizes=sizes, steps=steps)


@translates("copy")
def overwrite(net: Builder, node: Node, _: Node, x: Node, *__: Any) -> Layer:
    require(node.meta["val"].is_floating_point(), "it must write to a float tensor")
    return expand(net, node, x)


def joined(net: Builder, node: Node, parts: list[Layer], axis: int) -> Layer:
    """One that only adds a part to an earlier one reads that, so that a dense block copies nothing."""
    if len(parts) == 1:
        return parts[0]
    earlier = net.joins.get((axis, *parts[:-1]))
    layer = net.emit("concatenate", node, [earlier, parts[-1]] if earlier else parts, axis=axis)
    net.joins[(axis, *parts)] = layer
    return layer


@translates("cat")
def concatenate(net: Builder, node: Node, parts: list[Node], axis: int) -> Layer:
    return joined(net, node, [net.layer_of(part) for part in parts], axis_of(node, axis))


def runs_of(positions: Sequence[int]) -> list[list[int]]:
    """The start, the count and the step of each stretch that is evenly spaced."""
    runs: list[list[int]] = []
    for i, position in enumerate(positions):
        step = position - positions[i - 1]
        if runs and (runs[-1][1] == 1 or runs[-1][2] == step):
            runs[-1][1:] = runs[-1][1] + 1, step
        else:
            runs.append([position, 1, 1])
    return runs


def stretch(net: Builder, node: Node, layer: Layer, sizes: list[Size], axis: int, run: list[Size]) -> Layer:
    """One of `runs_of`, along one axis of a layer that has these sizes."""
    start, count, step = run

    def along(others: list[Size], value: Size) -> list[Size]:
        return [*others[:axis], value, *others[axis + 1 :]]

    steps = {} if step == 1 else {"steps": along([1] * len(sizes), step)}
    call = {"call": CALLS[operator_of(node)]} if operator_of(node) in CALLS else {}
    starts = along([0] * len(sizes), start)
    return net.viewing("slice", node, layer, sizes, starts=starts, sizes=along(sizes, count), **steps, **call)


def taken(net: Builder, node: Node, layer: Layer, sizes: list[Size], axis: int, positions: Sequence[int]) -> Layer:
    """These positions along one axis of a layer, whose `sizes` it brings up to date."""
    if list(positions) == list(range(sizes[axis])):
        return layer
    require(len(positions) > 0, "a tensor must have elements")
    parts = [stretch(net, node, layer, sizes, axis, run) for run in runs_of(positions)]
    layer.is_shared |= len(parts) > 1
    sizes[axis] = len(positions)
    return joined(net, node, parts, axis)


def take(net: Builder, node: Node, x: Node, axis: int, positions: Sequence[int]) -> Layer:
    sizes = sizes_of(x)
    positions = [position % fixed(sizes[axis]) for position in positions]
    return net.giving(node, taken(net, node, net.layer_of(x), sizes, axis_of(x, axis), positions), sizes)


def take_varying(net: Builder, node: Node, x: Node, axis: int, start: Any, count: Size, step: int = 1) -> Layer:
    """Where the axis, the start or the count differs from one run to the next."""
    sizes, axis, start = sizes_of(x), axis_of(x, axis), size_of(start or 0)
    if (start < 0) if are_fixed(start) else start.is_negative:
        start += sizes[axis]
    layer = stretch(net, node, net.layer_of(x), sizes, axis, [start, count, step])
    return net.giving(node, layer, layer.settings["sizes"])


@translates("slice")
def strided_slice(net: Builder, node: Node, x: Node, axis: int, start: Any, end: Any, step: Any) -> Layer:
    if shape_of(node) == shape_of(x):
        return net.layer_of(x)
    if not are_fixed(shape_of(x)[axis], start, end):
        return take_varying(net, node, x, axis, start, shape_of(node)[axis], fixed(step))
    return take(net, node, x, axis, range(shape_of(x)[axis])[start : end : fixed(step)])


@translates("select")
def select(net: Builder, node: Node, x: Node, axis: int, position: Any) -> Layer:
    if not are_fixed(shape_of(x)[axis], position):
        return take_varying(net, node, x, axis, position, 1)
    return take(net, node, x, axis, [position])


@translates("split_with_sizes")
def split(net: Builder, node: Node, x: Node, sizes: list[int], axis: int) -> Layer:
    part: Any = node.args[1]
    net.layer_of(x).is_shared = True
    return take(net, node, x, axis, range(sum(sizes[:part]), sum(sizes[: part + 1])))


@translates("index_select")
def index_select(net: Builder, node: Node, x: Node, axis: int, positions: Node) -> Layer:
    require(not net.is_variable(positions), "its positions must be constants")
    require(positions.meta["val"].dtype not in (torch.bool, torch.uint8), "its positions cannot be a mask")
    return take(net, node, x, axis, net.constant(positions).long().flatten().tolist())


@translates("index")
def index(net: Builder, node: Node, x: Node, positions: list[Node | None]) -> Layer:
    given = [(axis, each) for axis, each in enumerate(positions) if each is not None]
    require(len(given) == 1, "it must be along one axis")
    return index_select(net, node, x, *given[0])


@translates("flip")
def flip(net: Builder, node: Node, x: Node, axes: list[int]) -> Layer:
    layer, sizes = net.layer_of(x), sizes_of(x)
    for axis in axes:
        layer = taken(net, node, layer, sizes, axis_of(x, axis), range(fixed(sizes[axis]))[::-1])
    return layer


@translates("pad")
def pad(net: Builder, node: Node, x: Node, sides: list[int], mode: str, value: float | None) -> Layer:
    layer, sizes = net.layer_of(x), sizes_of(x)
    before, after = ([*sides[end::2], *[0] * len(sizes)][: len(sizes)][::-1] for end in (0, 1))
    for axis, size in enumerate(shape_of(x)):
        # A negative border crops, and a circular one is made of slices.
        first, last = (side if mode == "circular" else min(side, 0) for side in (before[axis], after[axis]))
        require(mode == "constant" or min(first, last) >= 0, "only a constant border can be negative")
        if first or last:
            layer = taken(net, node, layer, sizes, axis, [i % size for i in range(-first, fixed(size) + last)])
        before[axis], after[axis] = before[axis] - first, after[axis] - last
    if not any(before + after):
        return layer
    require(math.isfinite(value or 0), "its value must be finite")
    settings = {"value": value} if value else {} if mode == "constant" else {"mode": mode.replace("replicate", "edge")}
    return net.emit("pad", node, [layer], before=before, after=after, **settings)


@translates("constant_pad_nd")
def constant_pad(net: Builder, node: Node, x: Node, sides: list[int], value: float) -> Layer:
    return pad(net, node, x, sides, "constant", value)
