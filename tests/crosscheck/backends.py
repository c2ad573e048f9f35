"""Quantizes and lowers a PyTorch module as each of ExecuTorch's backends asks its users to."""

import operator

import torch
from executorch.backends.arm.ethosu import EthosUCompileSpec, EthosUPartitioner
from executorch.backends.arm.quantizer import EthosUQuantizer
from executorch.backends.arm.quantizer import get_symmetric_quantization_config as arm_config
from executorch.backends.cortex_m.edge_compile_config import cortex_m_edge_compile_config
from executorch.backends.cortex_m.passes.cortex_m_pass_manager import CortexMPassManager
from executorch.backends.cortex_m.quantizer.quantizer import CortexMQuantizer
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import XNNPACKQuantizer
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import get_symmetric_quantization_config as xnnpack_config
from executorch.backends.xnnpack.utils.configs import get_transform_passes
from executorch.exir import to_edge, to_edge_transform_and_lower
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
from vela_compiler import NPUS


def quantized(module, inputs, quantizer):
    observed = prepare_pt2e(torch.export.export(module, inputs).module(check_guards=False), quantizer)
    observed(*inputs)
    return convert_pt2e(observed)


def quantized_for_xnnpack(module, inputs, **settings):
    return quantized(module, inputs, XNNPACKQuantizer().set_global(xnnpack_config(**settings)))


def lowered_to_xnnpack(module, inputs, **switches):
    program = torch.export.export(module, inputs)
    return to_edge_transform_and_lower(program, get_transform_passes(), [XnnpackPartitioner(**switches)])


def lowered_to_cortex_m(module, inputs, use_explicit_layout, **settings):
    module = quantized(module, inputs, CortexMQuantizer(use_explicit_layout=use_explicit_layout))
    edge = to_edge(torch.export.export(module, inputs), compile_config=cortex_m_edge_compile_config())
    return edge.transform(CortexMPassManager(use_explicit_layout=use_explicit_layout, **settings))


def lowered_to_ethos_u(module, inputs, npu):
    spec = EthosUCompileSpec(*NPUS[npu])
    module = quantized(module, inputs, EthosUQuantizer(spec).set_global(arm_config(is_per_channel=False)))
    return to_edge_transform_and_lower(torch.export.export(module, inputs), partitioner=[EthosUPartitioner(spec)])


def name_of(node):
    """Such as aten.add or cortex_m.transpose."""
    return ".".join(node.target.__name__.split(".")[:2])


def calls_in(lowered):
    nodes = lowered.exported_program().graph.nodes
    return [node for node in nodes if node.op == "call_function" and node.target is not operator.getitem]


def portable_calls(lowered):
    """What is left to ExecuTorch's own kernels. Views cost nothing, and every backend needs the conversions."""
    views = ("aten.view_copy", "aten.alias_copy", "aten.squeeze_copy", "aten.unsqueeze_copy")
    return [node for node in calls_in(lowered) if name_of(node).startswith("aten.") and name_of(node) not in views]
