"""Steps that work on each value of one tensor alone. Any number of them make one table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch.fx import Node, map_arg

from .layers import operator_of

UNTAGGED_POINTWISE = {"to_copy", "gelu", "elu", "leaky_relu", "hardswish", "hardtanh", "prelu", "dequantize_per_tensor"}
# PyTorch's name for each function that a network file has one for.
NAMES = {name: name for name in ("tanh", "leaky_relu", "elu", "silu", "gelu", "exp", "log", "sqrt", "rsqrt", "abs")}
NAMES |= {"sigmoid": "logistic", "hardswish": "hard_swish", "hardsigmoid": "hard_sigmoid", "neg": "negate"}


def is_pointwise(node: Node) -> bool:
    return torch.Tag.pointwise in getattr(node.target, "tags", ()) or operator_of(node) in UNTAGGED_POINTWISE


@dataclass(frozen=True)
class Function:
    root: Node
    steps: tuple[Node, ...] = ()  # Each follows what it reads, and the last gives the result.

    def name(self) -> str | None:
        """If all its steps are one whole call of a function that delegates know."""
        calls = {step.meta.get("torch_fn", ("", ".")) for step in self.steps}
        is_whole = len(calls) == 1 and self.root.meta.get("torch_fn") not in calls
        return NAMES.get(calls.pop()[1].split(".")[1].strip("_")) if is_whole else None

    def evaluate(self, constants: Mapping[Node, Any], real: torch.Tensor) -> torch.Tensor:
        dtype = self.root.meta["val"].dtype
        known = {self.root: (real if dtype.is_floating_point else real.round()).to(dtype)}

        def value_of(node: Node) -> torch.Tensor:
            return known[node] if node in known else constants[node].detach().flatten()[0]

        for step in self.steps:
            named: Any = map_arg({k: v for k, v in step.kwargs.items() if k != "memory_format"}, value_of)
            operator: Any = step.target
            known[step] = operator(*map_arg(step.args, value_of), **named)
        return known[self.steps[-1]]
