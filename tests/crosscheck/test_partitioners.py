"""Compares the `executorch_1_5` rules with the checks of ExecuTorch's Arm partitioner."""

import collections

import delegate_cases as cases
import large_cases
import pytest
import torch
from executorch.backends.arm.operator_support.convolution_support import ConvolutionSupported
from executorch.backends.arm.operator_support.pool_2d_support import AvgPool2dSupported, MaxPool2dSupported
from executorch.backends.arm.tosa.specification import TosaSpecification
from executorch.exir.backend.utils import WhyNoPartitionReporter
from executorch.exir.dialects._ops import ops as edge_ops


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


@pytest.mark.parametrize("make", [large_cases.conv, large_cases.pool])
def test_the_executorch_rules_match_the_arm_backend(make):
    tally = collections.Counter[bool]()
    for seeded in cases.seeded(make, 1000):
        case = {name: value for name, value in seeded.items() if name not in ("ceil_mode", "count_padding")}
        taken = arm_backend_takes(case)
        assert taken == (cases.verdicts(case)["ethos-u55:executorch_1_5"] == "accepted"), case
        tally[taken] += 1
    print(f"\n{make.__name__} in the Arm backend:", dict(tally))
    assert tally[True] > 0 and tally[False] > 0
