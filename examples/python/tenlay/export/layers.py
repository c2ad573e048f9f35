"""The lines of a network file, and the nodes that they stand for."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Node

from .schemes import Scheme

MOVES = {"reshape", "permute", "slice"}
KEEP_THE_SCALE = MOVES | {"pad", "resize", "max_pool", "avg_pool", "max", "min", "relu", "relu6", "clamp"}

Size = Any  # A whole number, or a SymPy expression if it varies from one run to the next.


class ExportError(Exception):
    """The module cannot be written as a network file."""


@dataclass(eq=False)
class Layer:
    """One line of the file."""

    kind: str
    name: str
    inputs: list["Layer"]
    node: Node  # Whose range of values it has, unless it only moves them.
    settings: dict[str, Any] = field(default_factory=dict)
    is_shared: bool = False  # It has several readers, so that nothing can be folded into it.
    scheme: Scheme | None = None  # Where it is not for calibration to choose.
    weights: torch.Tensor | None = None
    weight_scales: torch.Tensor | None = None  # Likewise.
    bias: torch.Tensor | None = None
    function: Callable[[torch.Tensor], torch.Tensor] | None = None  # Of a lookup.
    arrays: dict[str, torch.Tensor] = field(default_factory=dict)  # Ready to store, by what follows its name.
    read_sizes: list[Size] = field(default_factory=list)  # Of a reshape's or a slice's input.

    def line(self) -> str:
        settings = [f"{name}={spelled(value)}" for name, value in self.settings.items()]
        return " ".join(filter(None, [self.kind, self.name, *(layer.name for layer in self.inputs), *settings]))

    def lineage(self) -> list["Layer"]:
        """From itself back to the layer whose scale it has."""
        layers = [self]
        while layers[-1].kind in KEEP_THE_SCALE:
            layers.append(layers[-1].inputs[0])
        return layers


def text_of(layers: Iterable[Layer]) -> str:
    return "\n".join(["tenlay network 1", *(layer.line() for layer in layers), ""])


def spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def size_of(value: Any) -> Size:
    """Of a whole number, a symbolic one, or a node that gives either."""
    value = value.meta["val"] if isinstance(value, Node) else value
    if not isinstance(value, torch.SymInt):
        return value
    return int(value.node.expr) if value.node.expr.is_number else value.node.expr


def shape_of(node: Node) -> list[Size]:
    return list(map(size_of, node.meta["val"].shape))


def sizes_of(node: Node) -> list[Size]:
    """A network file has no scalars."""
    return shape_of(node) or [1]


def are_fixed(*sizes: Any) -> bool:
    return all(size is None or isinstance(size, int) for size in sizes)


def fixed(size: Size) -> int:
    require(are_fixed(size), "it needs a size that does not vary")
    return size


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ExportError(otherwise)


def is_empty(node: Node) -> bool:
    value = node.meta.get("val")
    return isinstance(value, torch.Tensor) and 0 in shape_of(node)


def has_several_results(node: Node) -> bool:
    return isinstance(node.meta.get("val"), tuple | list)


def label_of(node: Node) -> str:
    modules = list(node.meta.get("nn_module_stack", {}).values())
    return modules[-1][0] if modules and modules[-1][0] else node.name


def source_of(node: Node) -> Node:
    return node.all_input_nodes[0] if node.target is operator.getitem else node


def operator_of(node: Node) -> str:
    """Such as "softmax" for aten._softmax, and "view" for the Edge dialect's view_copy.

    One of several results goes by the operator that made it.
    """
    target: Any = source_of(node).target
    name = target._schema.name.rpartition(":")[2].strip("_") if hasattr(target, "_schema") else ""
    return name if name == "to_copy" else name.removesuffix("_copy")
