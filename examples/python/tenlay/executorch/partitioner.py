"""Chooses the nodes that tenlay takes, by lowering each alone, and gathers them into partitions."""

import logging
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from executorch.exir.backend.partitioner import DelegationSpec, Partitioner, PartitionResult
from executorch.exir.backend.utils import tag_constant_data
from torch.export import ExportedProgram
from torch.fx import Node

from ..export.decompositions import FOR_ANY_SIZES, IN_FLOAT, KEPT, KEPT_IN_FLOAT, aten
from ..export.layers import ExportError, has_several_results, label_of, operator_of
from .builder import Part, dtype_of
from .graph import StandIns, variables_of, with_ancestors
from .linear import quantizer_under
from .lowering import lowered

# ExecuTorch keeps no operator whose result may be its input.
NOT_DECOMPOSED = [each for each in KEPT + KEPT_IN_FLOAT if each is not aten.pad.default]
FREE_IN_EXECUTORCH = {"view", "unsafe_view", "squeeze", "unsqueeze", "alias", "detach"}

logger = logging.getLogger(__name__)


class Refusal(NamedTuple):
    """A node that tenlay left to other partitioners or to the portable kernels."""

    node: str
    module: str  # The one that it came from, or else its own name.
    operator: str
    reason: str


def groups_of(graph: torch.fx.Graph, variables: set[Node]) -> list[list[Node]]:
    """The nodes that are taken or left together."""
    quantizers = [found for node in graph.nodes if node in variables and (found := quantizer_under(node))]
    grouped = {member for quantizer in quantizers for member in quantizer}
    others = [
        [node, *(node.users if has_several_results(node) else [])]
        for node in graph.nodes
        if node in variables and node not in grouped and hasattr(node.target, "_schema") and node.users
    ]
    return quantizers + others


def reason_to_leave(group: list[Node], variables: set[Node]) -> str | None:
    members = set(group)
    inputs = [x for node in group for x in node.all_input_nodes if x in variables and x not in members]
    outputs = [node for node in group if not members.issuperset(node.users)]
    try:
        lowered(Part(variables, StandIns()), list(dict.fromkeys(inputs)), group, outputs)
    except ExportError as error:
        return str(error)
    return None


def partitions_of(graph: torch.fx.Graph, taken: set[Node]) -> list[list[Node]]:
    """A node goes as early as it can, which makes the fewest. No path leaves a partition and comes back to it."""
    turns: dict[Node, int] = {}
    for node in graph.nodes:
        turns[node] = max((turns[x] + (x in taken and node not in taken) for x in node.all_input_nodes), default=0)
    partitions = defaultdict(list)
    for node in filter(taken.__contains__, graph.nodes):
        # A dequantize waits for its first reader, which may then work on int8.
        waits = operator_of(node) == "dequantize_per_tensor" and taken.issuperset(node.users)
        partitions[
            min(map(turns.__getitem__, node.users)) if waits and not quantizer_under(node) else turns[node]
        ].append(node)
    return [partitions[turn] for turn in sorted(partitions)]


def computed_constants(nodes: list[Node], variables: set[Node]) -> set[Node]:
    """Such as dequantized weights."""
    operands = (x for node in nodes for x in node.all_input_nodes if x not in variables)
    return {node for node in with_ancestors(operands) if node.op == "call_function"}


class TenlayPartitioner(Partitioner):
    """Takes float graphs, those that PT2E has quantized to int8, and bf16 and 8da4w linear layers.

    Afterwards, `refusals` says what it left and why.
    """

    def __init__(self) -> None:
        super().__init__()
        self.refusals: list[Refusal] = []

    def transform_for_pre_decomposition(self, exported_program: ExportedProgram) -> ExportedProgram:
        """Takes a few operators apart as the exporter does, since ExecuTorch's own parts of them have no layers."""
        used = {node.target for node in exported_program.graph.nodes}
        table = {operator: parts for operator, parts in (FOR_ANY_SIZES | IN_FLOAT).items() if operator in used}
        return exported_program.run_decompositions(table) if table else exported_program

    def ops_to_not_decompose(self, ep: ExportedProgram) -> tuple[list[Any], Callable[[Node], bool]]:
        variables = variables_of(ep)

        def is_taken(node: Node) -> bool:
            return node.target in NOT_DECOMPOSED and node in variables and reason_to_leave([node], variables) is None

        return NOT_DECOMPOSED, is_taken

    def partition(self, exported_program: ExportedProgram) -> PartitionResult:
        kept_outside: set[Node] = set()
        while True:
            variables = variables_of(exported_program, kept_outside)
            partitions, reasons = self._propose(exported_program.graph, variables, kept_outside)
            partitions = [[*nodes, *computed_constants(nodes, variables)] for nodes in partitions]
            # A constant that is worked out for several partitions, or for the program too, becomes their input.
            shared = {
                node
                for members in map(set, partitions)
                for node in members - variables
                if not members.issuperset(node.users)
            }
            if not shared:
                break
            kept_outside |= shared

        tags = {}
        for number, nodes in enumerate(partitions):
            tags[f"tenlay{number}"] = DelegationSpec("TenlayBackend", [])
            for node in nodes:
                node.meta["delegation_tag"] = f"tenlay{number}"
        tag_constant_data(exported_program)
        for node in filter(reasons.__contains__, exported_program.graph.nodes):
            self.refusals.append(Refusal(node.name, label_of(node), node.target._schema.name, reasons[node]))
            logger.info("tenlay leaves %s in '%s' (%s): %s", *self.refusals[-1])
        return PartitionResult(exported_program, tags)

    @staticmethod
    def _propose(
        graph: torch.fx.Graph, variables: set[Node], kept_outside: set[Node]
    ) -> tuple[list[list[Node]], dict[Node, str]]:
        taken: set[Node] = set()
        reasons = {}
        for group in groups_of(graph, variables):
            is_constant = variables.isdisjoint(group[0].all_input_nodes) or group[0] in kept_outside
            reason = (
                "its result is a constant that is shared, or random"
                if is_constant
                else reason_to_leave(group, variables)
            )
            if reason is None:
                taken.update(group)
            elif dtype_of(group[-1]) is not None:  # Arithmetic on sizes is no loss.
                reasons[group[0]] = reason
        partitions = []
        for nodes in partitions_of(graph, taken):
            if FREE_IN_EXECUTORCH.issuperset(map(operator_of, nodes)):
                reasons |= dict.fromkeys(nodes, "its partition would hold only views")
            else:
                partitions.append(nodes)
        return partitions, reasons
