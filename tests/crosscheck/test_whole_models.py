"""Gives whole models to the real toolchains, and finds each operator where layout_lab --target says."""

import pathlib
import random
from collections import Counter

import backends
import pytest
import torch
import vela_compiler
from architectures import built
from lab import predicted
from tenlay.export import export_network
from torch import nn
from torch.nn import functional

MODELS = sorted(pathlib.Path(__file__).parents[3].glob("shared/vectors/models/*/model.tflite"))
ARCHITECTURES = ["resnet18", "mobilenet_v2", "mobilenet_v3_small", "squeezenet1_1", "efficientnet_b0", "unet"]

# The network file's operator for each that ExecuTorch may leave on the CPU.
OPERATORS = {
    "aten._log_softmax": "log_softmax",
    "aten._softmax": "softmax",
    "aten.add": "add",
    "aten.cat": "concatenate",
    "aten.convolution": "conv",
    "aten.leaky_relu": "lookup",
    "aten.max_pool2d": "max_pool",
    "aten.max_pool2d_with_indices": "max_pool",
    "aten.mean": "reduce",
    "aten.mul": "mul",
    "aten.select_copy": "select",
    "aten.split_with_sizes_copy": "split",
    "aten.upsample_bilinear2d": "resize",
}


@pytest.mark.parametrize("npu", vela_compiler.NPUS)
@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.parent.name)
def test_vela(path, npu):
    ours = predicted(path, f"ethos-{npu}")
    if ours.fails:
        with pytest.raises((RuntimeError, SystemExit, FileNotFoundError)):
            vela_compiler.compiled(path.read_bytes(), ".tflite", npu)
        return
    compiled = vela_compiler.compiled(path.read_bytes(), ".tflite", npu)
    before, after = vela_compiler.operators_in(path.read_bytes()), vela_compiler.operators_in(compiled)
    assert sorted(before[node] for node, _ in ours.on_cpu) == sorted(pair for pair in after if pair[0] != "ethos-u")
    assert ours.partitions == len(after) - len(ours.on_cpu)
    assert ours.crossing_bytes == vela_compiler.crossing_bytes(compiled)


def prediction_for(module, inputs, folder, target):
    export_network(module, inputs, folder / "net.txt", folder / "weights")
    return predicted(folder / "net.txt", target, "--weights", folder / "weights")


def check_cpu_operators(ours, lowered):
    """A network file has a line for each part of a split, and no rule for a table of several functions."""
    calls = backends.portable_calls(lowered)
    left = [backends.name_of(node) for node in calls for _ in (node.users if "split" in node.name else [node])]
    assert not ours.fails
    said, found = Counter(operator for _, operator in ours.on_cpu), Counter(OPERATORS.get(name, name) for name in left)
    assert said <= found and found - said <= Counter(lookup=ours.without_rule)


def count_of(name, lowered):
    return sum(backends.name_of(node) == name for node in backends.calls_in(lowered))


@pytest.mark.parametrize("name", [*ARCHITECTURES, "temporal", "shufflenet_v2_x0_5"])
def test_xnnpack(name, tmp_path):
    module, inputs = built(name)
    ours = prediction_for(module, inputs, tmp_path, "xnnpack")
    lowered = backends.lowered_to_xnnpack(backends.quantized_for_xnnpack(module, inputs, is_per_channel=True), inputs)
    check_cpu_operators(ours, lowered)
    assert ours.partitions == count_of("executorch_call_delegate", lowered)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_cortex_m(name, tmp_path):
    module, inputs = built(name)
    ours = prediction_for(module, inputs, tmp_path, "cortex-m")
    images = tuple(x.to(memory_format=torch.channels_last) for x in inputs)
    check_cpu_operators(ours, backends.lowered_to_cortex_m(module, images, use_explicit_layout=False))


def check_explicit_layout(module, inputs, folder):
    ours = prediction_for(module, inputs, folder, "cortex-m:explicit")
    if ours.fails:
        with pytest.raises(Exception, match="_CortexMLoweringPass"):
            backends.lowered_to_cortex_m(module, inputs, use_explicit_layout=True)
        return None
    lowered = backends.lowered_to_cortex_m(module, inputs, use_explicit_layout=True)
    check_cpu_operators(ours, lowered)
    assert ours.transposes == (None if ours.without_rule else count_of("cortex_m.transpose", lowered))
    return ours.transposes


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_cortex_m_with_explicit_layout(name, tmp_path):
    module, inputs = built(name)
    check_explicit_layout(module, inputs, tmp_path)


class Wired(nn.Module):
    """Each step is an operator and the indices of the values that it reads. What nothing reads is returned."""

    def __init__(self, steps):
        super().__init__()
        self.steps = steps
        self.convolutions = nn.ModuleList(
            nn.LazyConv2d(4, 3, padding=1) if name == "conv" else None for name, *_ in steps
        )
        self(torch.zeros(1, 4, 6, 6))  # Which sizes the weights.

    def forward(self, x):
        values = [x]
        for conv, (name, *reads) in zip(self.convolutions, self.steps, strict=True):
            operators = {
                "conv": conv,
                "pool": lambda a: functional.max_pool2d(a, 3, 1, 1),
                "tanh": torch.tanh,
                "silu": functional.silu,
                "add": torch.add,
                "cat": lambda a, b: torch.cat([a, b], 1),
                "softmax": lambda a: a.softmax(-1),
            }
            values.append(operators[name](*(values[i] for i in reads)))
        read = {i for _, *reads in self.steps for i in reads}
        return [value for i, value in enumerate(values) if i not in read]


def random_steps(rng):
    steps: list[tuple] = [("conv", 0)]
    for count in range(2, rng.randint(4, 9)):
        name = rng.choice(["conv", "conv", "conv", "pool", "add", "add", "silu", "silu", "tanh", "softmax"])
        first = max(rng.randrange(count), rng.randrange(count))
        if first > 0 and {name, steps[first - 1][0]} <= {"tanh", "silu"}:  # The two would be one table.
            name = "conv"
        steps.append(
            (name, first, rng.choice([i for i in range(count) if i != first])) if name == "add" else (name, first)
        )
    return steps


@pytest.mark.parametrize(
    ("steps", "transposes"),
    [([("conv", 0), ("conv", 1), ("add", 1, 2)], 4), ([("conv", 0), ("conv", 0), ("cat", 1, 2), ("conv", 3)], 3)],
)
def test_transposes_round_branches(steps, transposes, tmp_path):
    assert check_explicit_layout(Wired(steps).eval(), (torch.randn(1, 4, 6, 6),), tmp_path) == transposes


@pytest.mark.parametrize("seed", range(60))
def test_transposes_in_a_random_graph(seed, tmp_path):
    torch.manual_seed(seed)
    steps = random_steps(random.Random(seed))
    module, inputs = Wired(steps).eval(), (torch.randn(1, 4, 6, 6),)
    ours = prediction_for(module, inputs, tmp_path, "cortex-m:explicit")
    if ours.transposes is not None:
        check_explicit_layout(module, inputs, tmp_path)
    elif ours.without_rule or any(name == "softmax" for name, *_ in steps):
        # The export may pass: what follows a softmax is requantized, and a merged table may have no tanh.
        assert ours.without_rule or any(name == "tanh" for name, *_ in steps)
    else:
        with pytest.raises(Exception, match="_CortexMLoweringPass"):
            backends.lowered_to_cortex_m(module, inputs, use_explicit_layout=True)
