"""Writes a partition as a blob, whose format docs/executorch.md gives."""

import struct
from typing import Any, final

import torch
from executorch.exir.backend.backend_details import BackendDetails, PreprocessResult
from torch.export import ExportedProgram

from .._core import BLOB_VERSION, check_blob, checksum
from ..export.floats import float_parts
from ..export.layers import spelled
from .builder import FLOATS, Part
from .graph import Evaluated, variables_of
from .lowering import Network, lowered

DTYPES = {**FLOATS, torch.int8: "i8", torch.uint8: "u8", torch.int32: "i32"}
HEADER_BYTES = 32
BOUNDARY = 64


def as_blob(network: Network) -> bytes:
    arrays = {
        layer.name + part: values
        for layer in network.layers
        for part, values in (layer.arrays or float_parts(layer)).items()
    }
    first, rest = network.text.split("\n", 1)
    declared = [f"array {name} dtype={DTYPES[each.dtype]} sizes={spelled(each.shape)}" for name, each in arrays.items()]
    text = "\n".join([first, *declared, rest]).encode()
    text += b" " * (-(HEADER_BYTES + len(text)) % BOUNDARY)

    parts = []
    for values in arrays.values():
        parts.append(values.contiguous().flatten().view(torch.uint8).numpy().data)
        parts.append(bytes(-values.nbytes % BOUNDARY))
    checked = b"".join([struct.pack("<QQ", len(text), sum(map(len, parts))), text, *parts])
    return struct.pack("<4sIQ", b"TLAY", BLOB_VERSION, checksum(checked)) + checked


@final
class TenlayBackend(BackendDetails):
    @classmethod
    def copy_exported_program_for_preprocess(cls, edge_program: ExportedProgram, _specs: Any) -> ExportedProgram:
        """Lowering changes nothing in it, so its weights need no copy."""
        return edge_program

    @staticmethod
    def preprocess(edge_program: ExportedProgram, _specs: Any) -> PreprocessResult:
        graph, variables = edge_program.graph, variables_of(edge_program)
        inputs, nodes = (
            [n for n in graph.nodes if n.op == op and n in variables] for op in ("placeholder", "call_function")
        )
        outputs: Any = graph.output_node().args[0]
        with torch.no_grad():
            blob = as_blob(lowered(Part(variables, Evaluated(edge_program)), inputs, nodes, list(outputs)))
        check_blob(blob)
        return PreprocessResult(blob)
