"""Compares verdicts with what ExecuTorch's own partitioners do. Run with -s for the counts."""

import collections

import delegate_cases as cases
import pytest
import torch
from executorch.backends.arm.operator_support.convolution_support import ConvolutionSupported
from executorch.backends.arm.operator_support.pool_2d_support import AvgPool2dSupported, MaxPool2dSupported
from executorch.backends.arm.tosa.specification import TosaSpecification
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
from executorch.exir import to_edge_transform_and_lower
from executorch.exir.backend.utils import WhyNoPartitionReporter
from executorch.exir.dialects._ops import ops as edge_ops
from torchao import quantization
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

FLOATS = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "f64": torch.float64}


class VariableLinear(torch.nn.Module):
    def forward(self, x, weights):
        return torch.nn.functional.linear(x, weights)


def export_linear(case):
    dtype = FLOATS.get(case.get("output_dtype", case["dtype"]), torch.float32)
    inputs = [torch.randn(case["input"]).to(dtype)]
    model = torch.nn.Sequential(torch.nn.Linear(*reversed(case["weights"]), dtype=dtype)).eval()
    if case.get("variable_weights") == "yes":
        model = VariableLinear()
        inputs.append(torch.randn(case["weights"]).to(dtype))
    elif "block" in case:
        weights = torch.int4 if case["weight_bits"] == "4" else torch.int8
        config = quantization.Int8DynamicActivationIntxWeightConfig(
            weight_dtype=weights, weight_granularity=quantization.PerGroup(case["block"])
        )
        quantization.quantize_(model, config)
    elif case["dtype"] == "i8":
        weight_range = {"weight_qmin": -8, "weight_qmax": 7} if case["weight_bits"] == "4" else {}
        config = xnnpack_quantizer.get_symmetric_quantization_config(
            is_per_channel=case["weight_scales"] == "channel", is_dynamic=case["dynamic"] == "yes", **weight_range
        )
        quantizer = xnnpack_quantizer.XNNPACKQuantizer().set_global(config)
        observed = prepare_pt2e(torch.export.export(model, tuple(inputs)).module(), quantizer)
        observed(*inputs)
        model = convert_pt2e(observed)
    return torch.export.export(model, tuple(inputs))


def xnnpack_takes(case):
    """Whether the layer is delegated whole, with its quantization, as one fully-connected operator."""
    program = export_linear(case)
    partitioner = XnnpackPartitioner(enable_bf16=case.get("enable_bf16") == "yes")
    try:
        graph = to_edge_transform_and_lower(program, partitioner=[partitioner]).exported_program().graph
    except (AssertionError, IndexError, RuntimeError) as error:
        if "block" not in case:  # Only blocks make the export itself fail.
            raise
        return False, str(error)[-200:]
    calls = [str(node.target) for node in graph.nodes if node.op == "call_function" and "getitem" not in str(node)]
    return calls == ["executorch_call_delegate"], calls


def test_xnnpack_partitions_the_linear_layers_that_are_not_rejected():
    tally = collections.Counter[tuple[str, bool]]()
    wrong = []
    for case in cases.seeded(cases.linear, 500):
        verdict = cases.verdicts(case)["xnnpack"]
        taken, why = xnnpack_takes(case)
        tally[verdict.split()[0], taken] += 1
        # The partitioner does not ask whether the library has a kernel for a bf16 output.
        no_kernel = verdict.startswith("rejected by xnn.fc.types") and case.get("output_dtype") == "bf16"
        if taken == verdict.startswith("rejected") and not no_kernel:
            wrong.append((" ".join(cases.command_line(case)), verdict, why))
    print("\nlinear on XNNPACK:", dict(tally))
    assert not wrong


def arm_backend_takes(case):
    """Asks the partitioner's check for this operator about a node that has shapes but no data."""
    graph = torch.fx.Graph()

    def tensor(shape):
        node = graph.placeholder("tensor")
        node.meta["val"] = torch._subclasses.FakeTensorMode().from_tensor(torch.empty(shape, device="meta"))
        return node

    aten = edge_ops.edge.aten
    window = (case["stride"], case["padding"])
    if case["operator"] == "conv":
        check, target = ConvolutionSupported, aten.convolution.default
        rest = [tensor(case["weights"]), None, *window, case["dilation"], False, [0, 0], case["groups"]]
    elif case["operator"] == "max_pool":
        check, target, rest = MaxPool2dSupported, aten.max_pool2d.default, [case["kernel"], *window]
    else:
        check, target, rest = AvgPool2dSupported, aten.avg_pool2d.default, [case["kernel"], *window, False, False]
    node = graph.call_function(target, (tensor(case["input"]), *rest))
    node.meta["val"] = torch.empty([1, case.get("weights", [1])[0], 1, 1], device="meta")  # Only channels are read.
    u55 = TosaSpecification.create_from_string("TOSA-1.0+INT+u55")
    return check(u55, WhyNoPartitionReporter()).is_node_tosa_supported(node, u55)


@pytest.mark.parametrize("make", [cases.conv, cases.pool])
def test_the_executorch_rules_match_the_arm_backend(make):
    tally = collections.Counter[bool]()
    for case in cases.seeded(make, 1000):
        taken = arm_backend_takes(case)
        assert taken == (cases.verdicts(case)["ethos-u55:executorch_1_5"] == "accepted"), case
        tally[taken] += 1
    print(f"\n{make.__name__} in the Arm backend:", dict(tally))
    assert tally[True] > 0 and tally[False] > 0
