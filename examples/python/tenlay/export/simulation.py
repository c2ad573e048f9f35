"""What rounding a graph's tensors to int8 does to its outputs."""

import math
from typing import Any

import torch
from torch.fx import Node

from .schemes import Scheme
from .tracing import Tracer


class Rounder(torch.fx.Interpreter):
    def __init__(self, tracer: Tracer, schemes: dict[Node, Scheme]) -> None:
        super().__init__(tracer.module, graph=tracer.graph)
        self.schemes = schemes

    def run_node(self, node: Node) -> Any:
        value = super().run_node(node)
        return self.schemes[node].rounded(value) if node in self.schemes and value.is_floating_point() else value


def difference(found: torch.Tensor, wanted: torch.Tensor) -> float:
    """Relative, by the root of the mean square; for positions, the share that differ."""
    if not wanted.is_floating_point():
        return (found != wanted).double().mean().item()
    return ((found - wanted).norm() / wanted.norm().clamp(min=1e-30)).nan_to_num(math.inf).item()


@torch.no_grad()
def simulated_errors(tracer: Tracer, candidates: list[dict[Node, Scheme]]) -> list[float]:
    """For each candidate, the mean over the outputs of the first few batches."""
    errors: list[list[float]] = [[] for _ in candidates]
    for values in tracer.samples:
        wanted = Rounder(tracer, {}).run(*values)
        for own, schemes in zip(errors, candidates, strict=True):
            own += map(difference, Rounder(tracer, schemes).run(*values), wanted)
    return [sum(own) / len(own) for own in errors]
