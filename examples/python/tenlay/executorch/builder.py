"""The exporter's builder, for a graph that keeps its own dtypes."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.fx import Node

from ..export.builder import HANDLERS, Builder, translates
from ..export.functions import Function
from ..export.layers import Layer

FLOATS = {torch.float32: "f32", torch.bfloat16: "bf16"}

# What the Edge dialect has beyond the exporter's graphs, or what a delegate treats otherwise.
EDGE_HANDLERS: dict[str, Callable[..., Any]] = {}
lowers = partial(translates, table=EDGE_HANDLERS)


@dataclass
class Part:
    """Some of a program's nodes, as a source for the builder."""

    variables: set[Node]
    constants: Mapping[Node, Any]
    as_float: bool = True  # Int8 layers come only from the graph's own quantize nodes.


def dtype_of(node: Node) -> Any:
    """None unless it gives one tensor."""
    return getattr(node.meta.get("val"), "dtype", None)


class DelegateBuilder(Builder):
    handlers = ChainMap(EDGE_HANDLERS, HANDLERS)

    def __init__(self, source: Part) -> None:
        super().__init__(source)
        self.tables: dict[Node, Function] = {}  # The nodes that are functions of one int8 tensor.

    def holding(self, node: Node, values: torch.Tensor) -> Layer:
        layer = super().holding(node, values)
        if dtype_of(node) == torch.bfloat16:
            layer.settings["dtype"], layer.arrays = "bf16", {"": torch.atleast_1d(values).bfloat16()}
        return layer

    def operand(self, node: Node, value: Any) -> Layer:
        """In the dtype of `node`, since a layer gives that of its first input."""
        if not self.is_variable(value):
            return self.holding(node, self.constant(value))
        layer = self.layer_of(value)
        if dtype_of(value) == dtype_of(node):
            return layer
        return self.emit("convert", node, [layer], dtype=FLOATS[dtype_of(node)])
