"""Which nodes of a program are constants, and their values."""

from collections import UserDict
from collections.abc import Iterable
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.fx import Node, map_arg

from ..export.layers import shape_of


def stored_tensors(program: ExportedProgram) -> dict[str, torch.Tensor]:
    """By their placeholders' names. A buffer that the program changes is not among them."""
    stored = {**program.state_dict, **program.constants}
    changed = {spec.target for spec in program.graph_signature.output_specs}
    return {
        spec.arg.name: stored[spec.target]
        for spec in program.graph_signature.input_specs
        if spec.target not in changed and isinstance(stored.get(spec.target), torch.Tensor)
    }


def variables_of(program: ExportedProgram, kept_outside: Iterable[Node] = ()) -> set[Node]:
    """What lowering cannot work out beforehand."""
    stored, found = stored_tensors(program), set(kept_outside)
    for node in program.graph.nodes:
        if node.op == "call_function":
            is_random = torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ())
            is_constant = not is_random and found.isdisjoint(node.all_input_nodes)
        else:
            is_constant = node.name in stored
        if not is_constant:
            found.add(node)
    return found


class Evaluated(UserDict[Node, Any]):
    """Works each constant out when it is asked for, and keeps none, since quantized weights grow in float."""

    def __init__(self, program: ExportedProgram) -> None:
        super().__init__()
        self.stored = stored_tensors(program)

    def __missing__(self, node: Node) -> Any:
        known: dict[Node, Any] = {}
        for step in sorted(with_ancestors([node])):
            operator: Any = step.target
            if step.op == "placeholder":
                known[step] = self.stored[step.name].detach()
            else:
                known[step] = operator(*map_arg(step.args, known.get), **map_arg(step.kwargs, known.get))
        return known[node]


class StandIns(UserDict[Node, Any]):
    """Constants of the right sizes and dtypes. A partitioner is given no values."""

    def __missing__(self, node: Node) -> Any:
        value = node.meta["val"]
        if not isinstance(value, torch.Tensor):
            return value
        return torch.full((), int(value.is_floating_point()), dtype=value.dtype).expand(shape_of(node))


def with_ancestors(nodes: Iterable[Node]) -> set[Node]:
    found, waiting = set(), list(nodes)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += node.all_input_nodes
    return found
