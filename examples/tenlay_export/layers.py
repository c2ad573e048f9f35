"""The lines of a network file, and the nodes that they stand for."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Node

from .schemes import Scheme

MOVES = {"reshape", "permute", "slice"}
KEEP_THE_SCALE = MOVES | {"pad", "resize", "max_pool", "avg_pool", "max", "min", "relu", "relu6", "clamp"}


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

    def line(self) -> str:
        settings = [f"{name}={spelled(value)}" for name, value in self.settings.items()]
        return " ".join(filter(None, [self.kind, self.name, *(layer.name for layer in self.inputs), *settings]))

    def lineage(self) -> list["Layer"]:
        """From itself back to the layer whose scale it has."""
        layers = [self]
        while layers[-1].kind in KEEP_THE_SCALE:
            layers.append(layers[-1].inputs[0])
        return layers


def spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def shape_of(node: Node) -> list[int]:
    return list(node.meta["val"].shape)


def sizes_of(node: Node) -> list[int]:
    """A network file has no scalars."""
    return shape_of(node) or [1]


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ExportError(otherwise)


def is_empty(node: Node) -> bool:
    value = node.meta.get("val")
    return isinstance(value, torch.Tensor) and value.numel() == 0


def label_of(node: Node) -> str:
    modules = list(node.meta.get("nn_module_stack", {}).values())
    return modules[-1][0] if modules and modules[-1][0] else node.name


def source_of(node: Node) -> Node:
    return node.all_input_nodes[0] if node.target is operator.getitem else node


def operator_of(node: Node) -> str:
    """Such as "softmax" for aten._softmax.default. One of several results goes by the operator that made it."""
    return str(getattr(source_of(node).target, "__name__", "")).split(".")[0].strip("_")
