"""The lines of a network file, and the nodes that they stand for."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Node


class ExportError(Exception):
    """The module cannot be written as a network file."""


@dataclass(eq=False)
class Layer:
    """One line of the file."""

    kind: str
    name: str
    inputs: list["Layer"]
    node: Node  # Whose value it gives.
    settings: dict[str, Any] = field(default_factory=dict)
    weights: torch.Tensor | None = None
    bias: torch.Tensor | None = None

    def line(self) -> str:
        settings = [f"{name}={spelled(value)}" for name, value in self.settings.items()]
        return " ".join(filter(None, [self.kind, self.name, *(layer.name for layer in self.inputs), *settings]))


def spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def shape_of(node: Node) -> list[int]:
    return list(node.meta["val"].shape)


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ExportError(otherwise)


def is_empty(node: Node) -> bool:
    value = node.meta.get("val")
    return isinstance(value, torch.Tensor) and value.numel() == 0


def label_of(node: Node) -> str:
    modules = list(node.meta.get("nn_module_stack", {}).values())
    return modules[-1][0] if modules and modules[-1][0] else node.name


def weight_stems(name: str) -> list[str]:
    """The files of a convolution or a linear layer, without their extension."""
    return [f"{name}.{part}" for part in ("weights", "scales", "bias")]
