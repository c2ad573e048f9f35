"""Sizes that differ from run to run. A network has them at their bounds, and `vary` lines say what they follow."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import torch
from torch.fx import Node
from torch.utils._pytree import tree_leaves

from ..export.layers import Layer, Size, require

Bounds = dict[Any, int]  # By SymPy symbol.


def bounds_in(nodes: Iterable[Node]) -> Bounds:
    """A size with no bound has its example's, as in ExecuTorch's own plan of memory."""
    bounds = {}
    for value in tree_leaves([node.meta.get("val") for node in nodes]):
        for size in value.shape if isinstance(value, torch.Tensor) else [value]:
            for symbol in size.node.expr.free_symbols if isinstance(size, torch.SymInt) else []:
                known = size.node.shape_env
                upper = known.var_to_range[symbol].upper
                bound = upper if upper.is_Integer else known.backed_var_to_val.get(symbol)
                require(bound is not None, "a size that depends on the data needs an upper bound")
                bounds[symbol] = int(bound)
    return bounds


def at_bound(value: Any, bounds: Bounds) -> Any:
    if isinstance(value, list | tuple):
        return [at_bound(each, bounds) for each in value]
    return int(value.subs(bounds)) if hasattr(value, "free_symbols") else value


def at_bounds(layers: Iterable[Layer], bounds: Bounds) -> list[Layer]:
    return [
        replace(layer, settings={name: at_bound(value, bounds) for name, value in layer.settings.items()})
        for layer in layers
    ]


def what_it_follows(size: Size, layer: Layer, integers: list[Size]) -> str | None:
    for source, candidates in (("input_axis", layer.read_sizes), ("integer", integers)):
        for index, candidate in enumerate(candidates):
            if (offset := size - candidate).is_Integer:
                return f"{source}={index} offset={offset}"
    return None


def vary_lines(layer: Layer, integers: list[Size]) -> Iterator[str]:
    """`integers` are the delegate's arguments that are no tensors."""
    can_infer = layer.kind == "reshape"
    for name, value in layer.settings.items():
        for axis, size in enumerate(value if isinstance(value, list) else [value]):
            if not hasattr(size, "free_symbols"):
                continue
            require(layer.kind in ("input", "reshape", "slice"), f"its {name} must not vary")
            rule = "" if layer.kind == "input" else what_it_follows(size, layer, integers)
            if rule is None:
                require(can_infer, f"it cannot follow the size {size}")
                rule, can_infer = "offset=-1", False
            yield f"vary {layer.name} of={name} axis={axis} {rule}".rstrip()
