"""Exports a module, and runs it to learn its constants and the range of each value."""

import contextlib
import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node

from .decompositions import aten, lowered
from .layers import is_empty, operator_of, require
from .schemes import Range

KEPT_BATCHES = 4
READ_ONLY_SIZES = {"full_like", "empty_like", "new_full", "new_empty"}


def drop_empty_parts(graph: torch.fx.Graph) -> None:
    """`cat` ignores an empty tensor, even one of another rank."""
    for node in graph.find_nodes(op="call_function", target=aten.cat.default):
        node.update_arg(0, [part for part in node.args[0] if not is_empty(part)] or node.args[0])


def drop_mutations(program: torch.export.ExportedProgram) -> None:
    """Export returns the new value of whatever the module changes in place, which is none of the module's results."""
    signature, output = program.graph_signature, program.graph.output_node()
    results = zip(output.args[0], signature.output_specs, strict=True)
    output.update_arg(0, tuple(result for result, spec in results if spec.kind == OutputKind.USER_OUTPUT))
    program.graph.eliminate_dead_code()
    changed = {spec.target for spec in signature.output_specs}
    for node, spec in zip(program.graph.find_nodes(op="placeholder"), signature.input_specs, strict=True):
        is_state = spec.kind != InputKind.USER_INPUT and spec.target in changed and bool(node.users)
        require(
            not is_state, f"the module changes '{spec.target}' and its results depend on it: a network has no state"
        )


def variables_of(graph: torch.fx.Graph, inputs: set[str]) -> set[Node]:
    """What may differ from one run to the next."""
    found: set[Node] = set()
    for node in graph.nodes:
        follows = found.intersection(node.all_input_nodes) and operator_of(node) not in READ_ONLY_SIZES
        if follows or node.name in inputs or torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ()):
            found.add(node)
    return found


def multiply_by_reciprocals(graph: torch.fx.Graph, variables: set[Node]) -> None:
    """No int8 layer divides, but a reciprocal is a table."""
    for node in graph.find_nodes(op="call_function", target=aten.div.Tensor):
        if (divisor := node.args[1]) in variables:
            with graph.inserting_before(node):
                reciprocal = graph.call_function(aten.reciprocal.default, (divisor,))
            reciprocal.meta = {**node.meta, "val": divisor.meta["val"].float()}
            variables.add(reciprocal)
            node.target, node.args = aten.mul.Tensor, (node.args[0], reciprocal)


class Tracer(torch.fx.Interpreter):
    """Keeps each variable's range and each constant's value."""

    def __init__(self, module: torch.nn.Module, example_inputs: Sequence[torch.Tensor], as_float: bool = False) -> None:
        self.as_float = as_float  # Whether the network is to stay f32.
        module = copy.deepcopy(module)
        with contextlib.suppress(NotImplementedError):  # What PT2E has converted cannot change its mode.
            module.eval()
        program = lowered(torch.export.export(module, tuple(example_inputs)), as_float)
        drop_empty_parts(program.graph)
        drop_mutations(program)
        super().__init__(program.graph_module)
        self.stored = {**program.state_dict, **program.constants}
        self.specs = program.graph_signature.input_specs
        self.batches = 0
        self.ranges: dict[Node, Range] = {}
        self.typical: dict[Node, float] = {}  # The mean magnitude of what is not 0, in the batch where that is largest.
        self.samples: list[list[torch.Tensor]] = []  # The placeholders' values, in the first few batches.
        self.faults: dict[Node, int] = {}  # The first batch that gave a NaN or an infinity.
        self.constants: dict[Node, Any] = {}
        self.variables = variables_of(self.graph, {spec.arg.name for spec in self.specs if spec.target is None})
        if not as_float:
            multiply_by_reciprocals(self.graph, self.variables)

    def observe(self, inputs: Sequence[torch.Tensor]) -> None:
        self.batches += 1
        wanted = sum(spec.target is None for spec in self.specs)
        require(len(inputs) == wanted, f"calibration batch {self.batches} has {len(inputs)} inputs, not {wanted}")
        given = iter(inputs)
        values = [next(given).clone() if spec.target is None else self.stored[spec.target] for spec in self.specs]
        self.samples = [*self.samples, values][:KEPT_BATCHES]
        with torch.no_grad():
            self.run(*values)

    def run_node(self, node: Node) -> Any:
        value = super().run_node(node)
        if node not in self.variables:
            self.constants[node] = value
        elif isinstance(value, torch.Tensor) and not value.is_complex():
            seen = Range.of(value)
            self.ranges[node] = seen | self.ranges.get(node, seen)
            typical = value.double().abs().sum() / value.count_nonzero().clamp(min=1)
            self.typical[node] = max(typical.item(), self.typical.get(node, 0))
            if not seen.is_finite():
                self.faults.setdefault(node, self.batches)
        return value
