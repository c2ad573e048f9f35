"""Convolutions, pools and resizes."""

import math
from collections.abc import Sequence
from typing import Any

from torch.fx import Node

from .builder import Builder, translates
from .layers import Layer, fixed, operator_of, require, shape_of
from .prequantized import weight_scales_of


def planar(sizes: Sequence[int], axes: int, height: int) -> list[int]:
    """As height and width. ATen lets one number stand for every axis."""
    return [height, *(list(sizes) * axes)[:axes]][-2:]


def unless_default(**pairs: tuple[Any, Any]) -> dict[str, Any]:
    return {name: value for name, (value, default) in pairs.items() if value != default}


def as_image(sizes: list[int], axes: int) -> list[int]:
    """N,C,H,W from sizes that end in one or two spatial axes."""
    return [math.prod(sizes[: -axes - 1]), sizes[-axes - 1], *planar(sizes[-axes:], axes, 1)]


def on_image(net: Builder, kind: str, node: Node, x: Node, axes: int, **settings: Any) -> Layer:
    layer = net.emit(kind, node, [net.reading(x, node, as_image(shape_of(x), axes))], **settings)
    return net.giving(node, layer, as_image(shape_of(node), axes))


@translates("convolution")
def convolution(net: Builder, node: Node, x: Node, weights: Node, bias: Node | None, *geometry: Any) -> Layer:
    stride, padding, dilation, is_transposed, output_padding, groups = geometry
    filters, axes, channels = net.constant(weights), len(shape_of(weights)) - 2, shape_of(node)[1]
    require(axes <= 2, "it must be in one or two dimensions")
    settings = {"channels": channels, "kernel": planar(filters.shape[2:], axes, 1)} | unless_default(
        stride=(planar(stride, axes, 1), [1, 1]),
        dilation=(planar(dilation, axes, 1), [1, 1]),
        padding=(planar(padding, axes, 0) * 2, [0] * 4),
        output_padding=(planar(output_padding, axes, 0), [0, 0]),
        groups=(groups, 1),
    )
    if is_transposed:
        result = on_image(net, "transposed_conv", node, x, axes, **settings)
        filters = (
            filters.unflatten(0, (groups, -1))
            .transpose(1, 2)
            .reshape(channels, -1, *planar(filters.shape[2:], axes, 1))
        )
    else:
        result = net.emit("conv", node, [net.layer_of(x)], **settings)
    layer = result.lineage()[-1]
    layer.weights, layer.bias = filters, filters.new_zeros(channels) if bias is None else net.constant(bias)
    if (scales := weight_scales_of(net, weights, 1 if is_transposed else 0)) is not None:
        layer.weight_scales = scales.flatten().repeat(channels // scales.numel())
    return result


def pool(net: Builder, kind: str, node: Node, x: Node, window: Sequence[Any], **flags: bool) -> Layer:
    kernel, stride, padding = (planar(sizes, 2, 0) for sizes in (window[0], window[1] or window[0], window[2]))
    settings = unless_default(padding=(padding, [0, 0]), **{name: (flag, False) for name, flag in flags.items()})
    return on_image(net, kind, node, x, 2, kernel=kernel, stride=stride, **settings)


@translates("max_pool2d_with_indices")
def max_pool(net: Builder, node: Node, x: Node, *window: Any) -> Layer:
    require(node.args[1] == 0, "it cannot give positions")
    require(set(window[3]) == {1}, "its dilation must be 1")
    return pool(net, "max_pool", node, x, window, ceil_mode=window[4])


def even_windows(x: Node, sizes: list[int]) -> list[int]:
    windows = [divmod(fixed(size), wanted) for size, wanted in zip(shape_of(x)[-2:], sizes, strict=True)]
    require(all(rest == 0 for _, rest in windows), "its output's sizes must divide its input's")
    return [kernel for kernel, _ in windows]


@translates("adaptive_max_pool2d")
def adaptive_max_pool(net: Builder, node: Node, x: Node, sizes: list[int]) -> Layer:
    return max_pool(net, node, x, even_windows(x, sizes), None, [0], [1], False)


@translates("avg_pool2d")
def avg_pool(net: Builder, node: Node, x: Node, *window: Any) -> Layer:
    require(window[5] is None, "it cannot have a divisor of its own")
    return pool(net, "avg_pool", node, x, window, ceil_mode=window[3], count_padding=window[4])


@translates(*(f"upsample_{mode}{axes}d" for mode in ("nearest", "nearest_exact") for axes in (1, 2)))
@translates("upsample_linear1d", "upsample_bilinear2d")
def resize(net: Builder, node: Node, x: Node, _: Any, *rest: Any) -> Layer:
    name, axes, factors = operator_of(node), len(shape_of(x)) - 2, rest[-1]
    is_linear = "linear" in name
    sampling = "corners" if is_linear and rest[0] else "centers" if is_linear or "exact" in name else "origins"
    settings = {"size": planar(shape_of(node)[2:], axes, 1), "mode": "bilinear" if is_linear else "nearest"}
    if factors and sampling != "corners":
        for step, axis in (("row_step", -2), ("column_step", -1))[-axes:]:
            if shape_of(node)[axis] not in (shape_of(x)[axis], shape_of(x)[axis] * factors[axis]):
                settings[step] = 1 / factors[axis]
    return on_image(net, "resize", node, x, axes, sampling=sampling, **settings)
