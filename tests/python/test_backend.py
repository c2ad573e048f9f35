"""Graphs through TenlayPartitioner and ExecuTorch's runtime, beside PyTorch."""

import copy
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tenlay
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge
from executorch.extension.pybindings import portable_lib
from lowering import check_matches, lowered, summary
from tenlay.executorch import TenlayPartitioner
from torch import nn
from torch.export import Dim
from torch.nn import functional
from torchao.quantization import Int8DynamicActivationIntxWeightConfig, MappingType, PerAxis, PerGroup, quantize_

from bench.executorch_backend import quantized
from tests.crosscheck.formulas import FLOAT_FORMULAS, EveryOperator, Formula, with_statistics

# With what ExecuTorch is left to run.
PARTLY_TAKEN = {
    "a norm by hand": {"var"},
    "assignment to a slice": {"slice_scatter"},
    "circular pad": {"_empty_dim_order", "slice_scatter"},
    "uneven adaptive pool": {"_adaptive_avg_pool2d"},
    "argmax": {"select_copy"},
}
NOT_IN_EXECUTORCH = "global max pool"


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("name", [name for name in FLOAT_FORMULAS if name != NOT_IN_EXECUTORCH])
def test_each_float_operator(name):
    module, inputs = Formula(FLOAT_FORMULAS[name]).eval().requires_grad_(False), (torch.randn(1, 4, 5, 5),)
    program = lowered(copy.deepcopy(module), copy.deepcopy(inputs))
    assert set(program.left) == PARTLY_TAKEN.get(name, set()), program.reasons
    check_matches(program, module, inputs)


class Block(nn.Module):
    """What mobile networks are made of."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 16, 3, 2, 1), nn.BatchNorm2d(16), nn.Hardswish())
        self.depthwise = nn.Sequential(nn.Conv2d(16, 16, 3, 1, 1, groups=16), nn.BatchNorm2d(16), nn.ReLU6())
        self.excite = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(16, 16, 1), nn.Hardsigmoid())
        self.head = nn.Linear(32, 10)

    def forward(self, x):
        x = self.stem(x)
        y = self.depthwise(x)
        y = functional.max_pool2d(torch.cat([(x + y * self.excite(y)).relu(), y], 1), 2)
        return y, self.head(functional.adaptive_avg_pool2d(y, 1).flatten(1))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize("threads", [1, 2])
def test_inputs_and_outputs_keep_their_dim_order(layout, threads):
    portable_lib._unsafe_reset_threadpool(threads)
    module, x = with_statistics(Block()).eval(), torch.randn(2, 3, 64, 48).contiguous(memory_format=layout)
    program = lowered(module, (x,))
    assert (program.left, len(program.blobs), program.lines("permute")) == ([], 1, [])
    check_matches(program, module, (x,))
    assert program(x)[0].is_contiguous(memory_format=layout)


def steps_apart(program, module, x):
    """For each output, the largest and the mean difference, in its own steps."""
    scales = [node.args[1] for node in module.graph.output_node().all_input_nodes]
    differences = [(a - b).abs() / scale for a, b, scale in zip(program(x), module(x), scales, strict=True)]
    return [(round(each.max().item()), each.mean().item()) for each in differences]


@pytest.mark.parametrize("settings", [{}, {"is_per_channel": True}, {"act_qmin": -127}], ids=str)
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_quantized_graph_stays_int8_between_its_ends(settings, layout):
    x = torch.randn(2, 3, 64, 48).contiguous(memory_format=layout)
    module = quantized(with_statistics(Block()).eval(), [x], **settings)
    program = lowered(module, (x,))
    assert (program.left, len(program.lines("quantize")), len(program.lines("dequantize"))) == ([], 1, 2)
    apart = steps_apart(program, module, x)
    assert all(largest <= 2 and mean < 0.15 for largest, mean in apart), apart


def test_what_the_quantizer_leaves_in_float_stays_float():
    inputs = (torch.randn(2, 10, 12, 3), torch.randn(1, 4, 33))
    module = quantized(with_statistics(EveryOperator()).eval(), [inputs], is_per_channel=True)
    program = lowered(module, inputs)
    assert len(program.lines("softmax")) == 1 and not any("scale" in word for word in program.lines("softmax")[0])
    check_matches(program, module, inputs, 0.02)


def test_dead_channels_and_huge_biases():
    module = nn.Sequential(nn.Conv2d(3, 8, 3), nn.ReLU(), nn.Conv2d(8, 4, 1)).eval().requires_grad_(False)
    module[0].weight[:2] = 0
    module[0].weight[2] *= 1e-9
    module[0].bias[1:3] = 3
    x = torch.randn(1, 3, 9, 9)
    module = quantized(module, [x], is_per_channel=True)
    program = lowered(module, (x,))
    assert len(program.lines("quantize")) == 1
    check_matches(program, module, (x,), 0.01)


def mlp(dtype=torch.float32):
    return nn.Sequential(nn.Linear(64, 96), nn.SiLU(), nn.Linear(96, 24, bias=False)).eval().to(dtype)


def in_8da4w(module, **settings):
    settings = {"weight_dtype": torch.int4, "weight_granularity": PerGroup(32), **settings}
    quantize_(module, Int8DynamicActivationIntxWeightConfig(**settings))
    return module


LENGTH = ({1: Dim("length", min=1, max=40)},)
NARROW_LAYERS = {
    "bf16": (lambda x: mlp(x.dtype), torch.bfloat16, "bf16"),
    "8da4w": (lambda x: in_8da4w(mlp()), torch.float32, "int4"),
    "8da4w of bf16": (lambda x: in_8da4w(mlp(x.dtype)), torch.bfloat16, "int4"),
    "8da4w by row": (lambda x: in_8da4w(mlp(), weight_granularity=PerAxis(0)), torch.float32, "int4"),
    "8da8w": (lambda x: in_8da4w(mlp(), weight_dtype=torch.int8, weight_granularity=PerAxis(0)), torch.float32, "int8"),
    "8da4w with zero points": (
        lambda x: in_8da4w(mlp(), weight_mapping_type=MappingType.ASYMMETRIC),
        torch.float32,
        "int4",
    ),
    "8da8w by group": (lambda x: in_8da4w(mlp(), weight_dtype=torch.int8), torch.float32, "int8"),
    "dynamic PT2E": (
        lambda x: quantized(mlp(), [x], LENGTH, is_per_channel=True, is_dynamic=True),
        torch.float32,
        "int8",
    ),
}


@pytest.mark.parametrize("name", NARROW_LAYERS)
def test_narrow_linear_layers_at_any_length(name):
    make, dtype, stored = NARROW_LAYERS[name]
    x = torch.randn(1, 7, 64, dtype=dtype)
    module = make(x)
    program = lowered(module, (x,), dynamic_shapes=LENGTH)
    assert program.left == []
    assert [f"weights={stored}" in words for words in program.lines("linear")] == [True, True]
    for length in (7, 1, 40):
        check_matches(program, module, (torch.randn(1, length, 64, dtype=dtype),), 0.03)


def test_weights_that_no_narrow_kernel_takes_still_give_the_right_result():
    module, x = in_8da4w(mlp(), weight_granularity=PerGroup(8)), torch.randn(3, 64)
    with pytest.warns(UserWarning, match="tenlay stores '.*' unquantized"):
        check_matches(lowered(module, (x,)), module, (x,), 0.03)


class Sequence(nn.Module):
    def __init__(self):
        super().__init__()
        self.token, self.places = nn.Parameter(torch.randn(1, 1, 16)), nn.Parameter(torch.randn(1, 21, 16))
        self.encoder = nn.TransformerEncoderLayer(16, 2, 32, dropout=0, batch_first=True, activation="gelu")
        self.conv = nn.Conv1d(16, 8, 3)

    def forward(self, x):
        x = torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1)
        x = self.encoder(x + self.places[:, : x.shape[1]])
        return x[:, -1], x[:, 0].abs().sum(), self.conv(x.transpose(1, 2))[:, :, 1:].flatten(1)


def test_a_batch_and_a_length_vary_up_to_their_bounds():
    module, varying = Sequence().eval(), {0: Dim("batch", min=1, max=3), 1: Dim("length", min=4, max=19)}
    program = lowered(module, (torch.randn(2, 6, 16),), dynamic_shapes=(varying,))
    assert (program.left, len(program.blobs)) == ([], 1), program.reasons
    for sizes in [(3, 19), (1, 4), (2, 6), *((1, length) for length in range(4, 20)), (3, 19)]:
        check_matches(program, module, (torch.randn(*sizes, 16),))
    with pytest.raises(RuntimeError):
        program(torch.randn(3, 20, 16))


def test_an_int8_image_may_vary_in_every_size_but_its_channels():
    varying = ({0: Dim("batch", min=1, max=4), 2: 4 * Dim("rows", min=2, max=12), 3: 4 * Dim("columns", min=2, max=9)},)
    x = torch.randn(2, 3, 24, 20)
    module = quantized(with_statistics(Block()).eval(), [x], varying, is_per_channel=True)
    program = lowered(module, (x,), dynamic_shapes=varying)
    assert (program.left, len(program.lines("quantize"))) == ([], 1), program.reasons
    for sizes in [(4, 3, 48, 36), (1, 3, 8, 8), (3, 3, 12, 28)]:
        assert all(largest <= 2 for largest, _ in steps_apart(program, module, torch.randn(sizes)))


def test_a_row_that_a_mask_closes_gives_zeros():
    class Attention(nn.Module):
        def forward(self, x, mask):
            return functional.scaled_dot_product_attention(x, x, x, mask)

    mask = torch.full((5, 5), -math.inf).triu()
    mask[4] = torch.finfo(torch.float32).min
    inputs = (torch.randn(1, 2, 5, 8), mask)
    program = lowered(Attention(), inputs)
    assert program.left == [] and not program(*inputs)[0][:, :, 0].any()
    check_matches(program, Attention(), inputs)


REFUSED = {
    "no layer": (lambda m, x: m.conv(m.conv(x).cumsum(1)), "cumsum", "there is no such operator"),
    "a handler's reason": (
        lambda m, x: functional.max_pool2d(m.conv(x), 2, dilation=2),
        "max_pool2d_with_indices",
        "dilation",
    ),
    "integers": (lambda m, x: m.conv(x) + (x.int() + 1), "add", "it gives torch.int32"),
    "variable weights": (lambda m, x: functional.conv2d(m.conv(x), x), "convolution", "its weights must be constants"),
    "the library's reason": (
        lambda m, x: functional.pad(m.conv(x), (1, 1, 1, 1), value=-math.inf),
        "constant_pad_nd",
        "finite",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_left_runs_elsewhere_and_has_a_reason(name):
    formula, operator, reason = REFUSED[name]
    module, x = Formula(lambda m, x: formula(m, x).clamp(min=-9)).eval(), torch.randn(1, 4, 5, 5)
    program = lowered(module, (x,))
    assert operator in program.left and program.blobs and any(reason in each for each in program.reasons)
    check_matches(program, module, (x,))


def test_a_constant_that_two_partitions_need():
    def formula(m, x):
        shared = m.state.exp()
        return (m.conv(x) * shared).cumsum(1) * shared

    module, x = Formula(formula).eval(), torch.randn(1, 4, 5, 5)
    program = lowered(module, (x,))
    assert len(program.blobs) == 2
    check_matches(program, module, (x,))


@pytest.mark.parametrize("place", ["before", "after"])
def test_beside_xnnpack(place):
    x = torch.randn(1, 3, 16, 16)
    module = quantized(with_statistics(Block()).eval(), [x], is_per_channel=True)
    partitioner = XnnpackPartitioner(per_op_mode=True)
    program = lowered(module, (x,), **{place: [partitioner]})
    assert program.blobs
    assert all(largest <= 3 for largest, _ in steps_apart(program, module, x))


@pytest.mark.parametrize("make", [mlp, lambda: in_8da4w(mlp()), lambda: quantized(mlp(), [torch.randn(2, 3, 64)])])
def test_linear_layers_that_to_edge_has_taken_apart(make):
    module, x, partitioner = make(), torch.randn(2, 3, 64), TenlayPartitioner()
    program = summary(to_edge(torch.export.export(module, (x,))).to_backend(partitioner), partitioner)
    assert program.left == [] and len(program.lines("linear")) == 2
    check_matches(program, module, (x,), 0.03)


def test_a_damaged_blob_and_a_later_one_are_refused_with_the_cause(capfd):
    x = torch.randn(2, 64)
    program = lowered(mlp(), (x,))
    start = program.buffer.index(b"TLAY")
    for place, message in ((4, "of a later version (expected 1, got 3)"), (9999, "its checksum is wrong")):
        changed = bytearray(program.buffer)
        changed[start + place] ^= 2
        with pytest.raises(RuntimeError):
            portable_lib._load_for_executorch_from_buffer(bytes(changed)).forward((x,))
        assert message in capfd.readouterr().err


def test_packed_weights_go_with_their_handle():
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    x = torch.randn(1, 2048)
    buffer = lowered(nn.Linear(2048, 2048), (x,)).buffer
    before = resident_bytes()
    for _ in range(40):  # 670 MB, if all were kept.
        portable_lib._load_for_executorch_from_buffer(buffer).forward((x,))
    assert resident_bytes() - before < 100e6


def test_the_command_exports_what_load_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text("import torch\ntorch.manual_seed(0)\nnet = torch.nn.Conv2d(3, 4, 3)\n")
    options = ["--input", "1,3,8,8", "--weights", "weights", "--float"]
    subprocess.run([sys.executable, "-m", "tenlay", "export", "model.py:net", "net.txt", *options], check=True)
    module, x = nn.Conv2d(3, 4, 3), torch.randn(1, 3, 8, 8).contiguous(memory_format=torch.channels_last)
    torch.testing.assert_close(torch.from_numpy(tenlay.load("net.txt", "weights")(x)), module(x))


def test_the_code_in_the_manual(capsys):
    page = Path(__file__).parents[2] / "docs" / "executorch.md"
    [block] = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    exec(block)
    assert capsys.readouterr().out == "[]\n"
