"""Makes ExecuTorch programs and runs them, as the comparisons need."""

import importlib
from collections.abc import Callable
from typing import Any

import torch
from executorch.exir import ExecutorchBackendConfig, to_edge_transform_and_lower
from executorch.exir.passes import MemoryPlanningPass
from executorch.extension.pybindings import portable_lib

# The portable quantize and dequantize. Loaded before portable_lib, they leave XNNPACK with only its SSE2 kernels.
importlib.import_module("executorch.kernels.quantized")


def program_of(module: torch.nn.Module, x: torch.Tensor, *partitioners: Any, **options: Any) -> bytes:
    """Inputs are not planned, so that no run begins with a copy."""
    edge = to_edge_transform_and_lower(torch.export.export(module, (x,), **options), partitioner=list(partitioners))
    if partitioners and "executorch_call_delegate" not in edge.exported_program().graph_module.code:
        raise RuntimeError("the backend took no part of the graph")
    planning = MemoryPlanningPass(alloc_graph_input=False)
    return edge.to_executorch(ExecutorchBackendConfig(memory_planning_pass=planning)).buffer


def loaded(program: bytes) -> Callable[[torch.Tensor], torch.Tensor]:
    """A result is valid until the next call."""
    module = portable_lib._load_for_executorch_from_buffer(program)
    return lambda x: module.forward((x,), clone_outputs=False)[0]
