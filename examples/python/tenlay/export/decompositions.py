"""Lowers a traced program to ATen's core operators, with changes where a network file has other ones."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

aten = torch.ops.aten

# One layer does each of these better than its parts would.
KEPT = [
    aten.linear.default,
    aten.matmul.default,
    aten.pad.default,
    aten.prelu.default,
    aten._safe_softmax.default,
    aten.upsample_nearest1d.vec,
    aten.upsample_nearest2d.vec,
    aten._upsample_nearest_exact1d.vec,
    aten._upsample_nearest_exact2d.vec,
    aten.upsample_linear1d.vec,
    aten.upsample_bilinear2d.vec,
]

KEPT_IN_FLOAT = [aten.elu.default, aten.hardswish.default, aten.silu.default]


def by_channel(x: Tensor, gains: Tensor | None, offsets: Tensor | None) -> Tensor:
    sizes = [-1] + [1] * (x.dim() - 2)
    scaled = x if gains is None else x * gains.reshape(sizes)
    return scaled if offsets is None else scaled + offsets.reshape(sizes)


def group_norm(
    x: Tensor, groups: int, gains: Any = None, offsets: Any = None, epsilon: float = 1e-5, *_: Any
) -> Tensor:
    lines = x.reshape(x.shape[0], groups, -1)
    return by_channel(functional.layer_norm(lines, lines.shape[2:], eps=epsilon).reshape(x.shape), gains, offsets)


def batch_norm(x: Tensor, gains: Any, offsets: Any, means: Tensor, variances: Tensor, _: float, epsilon: float) -> Any:
    """With the statistics that ATen's returns, which are empty when it does not train."""
    factors = (1 if gains is None else gains) / torch.sqrt(variances + epsilon)
    return by_channel(x, factors, (0 if offsets is None else offsets) - means * factors), x.new_zeros(0), x.new_zeros(0)


def instance_norm(x: Tensor, gains: Any, offsets: Any, means: Any, variances: Any, *rest: Any) -> Any:
    uses_own_statistics, momentum, epsilon = rest[:3]
    if uses_own_statistics:
        return group_norm(x, x.shape[1], gains, offsets, epsilon)
    return batch_norm(x, gains, offsets, means, variances, momentum, epsilon)[0]


def variance(x: Tensor, axes: Any = None, *, correction: float | None = None, keepdim: bool = False) -> Tensor:
    squares = (x - x.mean(axes, keepdim=True)).square().mean(axes, keepdim)
    count = x.numel() // squares.numel()
    return squares * (count / (count - (1 if correction is None else correction)))


def adaptive_avg_pool(x: Tensor, sizes: Sequence[int]) -> Tensor:
    if set(sizes) == {1}:
        return x.mean((-2, -1), keepdim=True)
    if all(size % wanted == 0 for size, wanted in zip(x.shape[-2:], sizes, strict=True)):
        return functional.avg_pool2d(x, (x.shape[-2] // sizes[0], x.shape[-1] // sizes[1]))
    for axis, count in zip((-2, -1), sizes, strict=True):
        size = x.shape[axis]
        windows = [aten.slice(x, axis, i * size // count, math.ceil((i + 1) * size / count)) for i in range(count)]
        x = torch.cat([window.mean(axis, keepdim=True) for window in windows], axis)
    return x


def repeat(x: Tensor, counts: Sequence[int]) -> Tensor:
    pairs = list(zip(counts, [1] * (len(counts) - x.dim()) + list(x.shape), strict=True))
    repeated = x.reshape([n for _, size in pairs for n in (1, size)]).expand([n for pair in pairs for n in pair])
    return repeated.reshape([count * size for count, size in pairs])


def slice_scatter(x: Tensor, part: Tensor, axis: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Any:
    first, last, _ = slice(start, end).indices(x.shape[axis])
    parts = [aten.slice(x, axis, 0, first), part, aten.slice(x, axis, max(first, last))]
    return torch.cat(parts, axis) if step == 1 else NotImplemented


def select_scatter(x: Tensor, part: Tensor, axis: int, index: int) -> Any:
    return slice_scatter(x, part.unsqueeze(axis), axis, index, index + 1 or None)


def without_alpha(combine: Callable[..., Tensor]) -> Callable[..., Any]:
    return lambda a, b, alpha=1: NotImplemented if alpha == 1 else combine(a, b * alpha)


def softplus(x: Tensor, beta: float = 1, threshold: float = 20) -> Any:
    """From 20 on, PyTorch's is x itself, and so is this to a float's precision."""
    return x.relu() + ((x.abs() * -beta).exp() + 1).log() / beta if threshold >= 20 and beta > 0 else NotImplemented


# These also suit a graph whose sizes vary.
FOR_ANY_SIZES = {aten.instance_norm.default: instance_norm, aten.repeat.default: repeat}
IN_FLOAT = {aten.softplus.default: softplus, aten.mish.default: lambda x: x * softplus(x).tanh()}


def lowered(program: torch.export.ExportedProgram, as_float: bool = False) -> torch.export.ExportedProgram:
    table = torch.export.default_decompositions()
    for operator in KEPT + (KEPT_IN_FLOAT if as_float else []):
        if operator in table:
            table.pop(operator)
    table.update(
        {
            aten._native_batch_norm_legit_no_training.default: batch_norm,
            aten.adaptive_avg_pool2d.default: adaptive_avg_pool,
            aten.add.Tensor: without_alpha(torch.add),
            aten.addmm.default: lambda c, a, b, beta=1, alpha=1: torch.add(c * beta, a @ b, alpha=alpha),
            aten.group_norm.default: group_norm,
            aten.hardsigmoid.default: lambda x: (x / 6 + 0.5).clamp(0, 1),  # In this form it all folds into weights.
            aten.select_scatter.default: select_scatter,
            aten.slice_scatter.default: slice_scatter,
            aten.sub.Tensor: without_alpha(torch.sub),
            aten.var.correction: variance,
        }
    )
    table.update(FOR_ANY_SIZES | (IN_FLOAT if as_float else {}))
    return program.run_decompositions(table)
