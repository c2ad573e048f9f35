"""Lowers modules to ExecuTorch programs, and runs those."""

from dataclasses import dataclass
from typing import Any

import torch
from executorch.exir import to_edge_transform_and_lower
from executorch.extension.pybindings import portable_lib
from tenlay.executorch import TenlayPartitioner
from torch.utils._pytree import tree_leaves


@dataclass
class Lowered:
    buffer: bytes
    left: list[str]  # The operators outside the delegates.
    blobs: list[bytes]
    reasons: list[str]
    module: Any = None

    def __call__(self, *inputs):
        self.module = self.module or portable_lib._load_for_executorch_from_buffer(self.buffer)
        return self.module.forward(inputs)

    def lines(self, kind):
        """The words of each line of this operator."""
        texts = (blob[32 : 32 + int.from_bytes(blob[16:24], "little")].decode() for blob in self.blobs)
        return [line.split() for text in texts for line in text.splitlines() if line.startswith(kind + " ")]


def lowered(module, inputs, before=(), after=(), **options):
    partitioner = TenlayPartitioner()
    exported = torch.export.export(module, inputs, **options)
    return summary(to_edge_transform_and_lower(exported, partitioner=[*before, partitioner, *after]), partitioner)


def summary(edge, partitioner):
    graph = edge.exported_program().graph_module
    operators = [node.target for node in graph.graph.nodes if hasattr(node.target, "_schema")]
    left = [name for each in operators if (name := each._schema.name.split(":")[-1]) != "sym_size"]
    blobs = [each.processed_bytes for each in graph.children() if each.backend_id == "TenlayBackend"]
    return Lowered(edge.to_executorch().buffer, left, blobs, [each.reason for each in partitioner.refusals])


def check_matches(program, module, inputs, tolerance=1e-5):
    """The tolerance is a share of each output's largest value."""
    with torch.no_grad():
        expected = tree_leaves(module(*(x.clone() for x in inputs)))
    for found, wanted in zip(program(*(x.clone() for x in inputs))[-len(expected) :], expected, strict=True):
        torch.testing.assert_close(found, wanted, rtol=0, atol=tolerance * float(wanted.abs().max()))
