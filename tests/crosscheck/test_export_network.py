import math
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
import torch
from lab import errors_of, lab
from torch import nn
from torch.nn import functional

from examples.export_network import ExportError, export_network, load_batches

EXAMPLES = Path(__file__).parents[2] / "examples"


def with_statistics(module):
    for norm in module.modules():
        if isinstance(norm, nn.BatchNorm1d | nn.BatchNorm2d):
            for values, low, high in (
                (norm.running_mean, -0.2, 0.2),
                (norm.running_var, 0.7, 1.3),
                (norm.bias, -0.2, 0.2),
            ):
                nn.init.uniform_(values, low, high)
    return module


class EveryOperator(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 8, (3, 2), padding="same"), nn.BatchNorm2d(8), nn.ReLU6(inplace=True))
        self.grouped = nn.Conv2d(8, 6, 3, stride=(1, 2), padding=(2, 1), dilation=(2, 1), groups=2, bias=False)
        self.offset = nn.Parameter(torch.randn(8, 1, 1))
        self.sequence = nn.Sequential(nn.Conv1d(4, 5, 3, stride=2, padding=1), nn.MaxPool1d(2), nn.AvgPool1d(2))
        self.head = nn.Sequential(nn.Dropout(), nn.Linear(14, 7), nn.BatchNorm1d(7))
        self.rows = nn.Linear(4, 3)

    def forward(self, image, signal):
        x = self.stem(image.permute(0, 3, 1, 2))
        grouped = self.grouped(x)
        pooled = functional.avg_pool2d(x + self.offset, 3, (1, 2), 1)
        joined = torch.cat([grouped, pooled], 1)
        small = functional.max_pool2d(functional.pad(torch.relu(grouped), (1, 0, 2, 1)), 3, 2, ceil_mode=True)
        scores = torch.softmax(self.head(joined.mean((2, 3))), -1)
        many = torch.cat([functional.adaptive_avg_pool2d(x, (2, 3))] * 10, -1).flatten(1)
        return joined, small, scores, many, self.sequence(signal), self.rows(signal.transpose(1, 2))


def test_every_operator_matches_pytorch(tmp_path):
    torch.manual_seed(0)
    errors = errors_of(with_statistics(EveryOperator()), (torch.randn(2, 10, 12, 3), torch.randn(1, 4, 33)), tmp_path)
    assert len(errors) == 6 and max(errors) < 0.04


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2"])
def test_built_in_networks_have_torchvisions_convolutions(name, tmp_path):
    command = [f"torchvision.models:{name}", tmp_path / "net.txt", "--input", "1,3,224,224"]
    subprocess.run([sys.executable, EXAMPLES / "export_network.py", *command], check=True)

    def convolutions(text):
        lines = [dict(word.split("=") for word in line.split()[3:]) for line in text.splitlines() if line[:4] == "conv"]
        return sorted(sorted((key, value.split(",")[0]) for key, value in line.items()) for line in lines)

    assert convolutions((tmp_path / "net.txt").read_text()) == convolutions(lab(name, "--print"))


def test_every_operator_that_cannot_be_expressed_is_named(tmp_path):
    module = nn.Sequential(nn.Conv2d(3, 4, 1), nn.Conv3d(1, 1, 1), nn.GELU(), nn.MaxPool2d(2, dilation=2))
    with pytest.raises(ExportError, match=r"(?s)convolution.* in '1'.*two dimensions.*max_pool2d.*dilation must be 1"):
        export_network(module, (torch.zeros(1, 3, 8, 8),), tmp_path / "net.txt", tmp_path / "weights")
    assert not list(tmp_path.iterdir())


def test_the_command_calibrates_on_every_sample(tmp_path):
    (tmp_path / "model.py").write_text("import torch\nnet = torch.nn.Conv2d(1, 2, 1)\n")
    numpy.save(tmp_path / "samples.npy", numpy.array([1, 255, 2]).reshape(3, 1, 1, 1))
    command = [sys.executable, f"{EXAMPLES}/export_network.py", "model.py:net", "net.txt", "--weights", "weights"]
    command += ["--calibrate", "samples.npy", "--input"]
    refused = subprocess.run([*command, "1,1,2,2"], cwd=tmp_path, text=True, capture_output=True)
    assert refused.returncode == 1 and "samples.npy: has sizes 3,1,1,1" in refused.stderr
    subprocess.run([*command, "1,1,1,1"], cwd=tmp_path, check=True)
    assert "scale=1.0 zero_point=-128" in (tmp_path / "net.txt").read_text()


class Formula(nn.Module):
    def __init__(self, formula):
        super().__init__()
        self.formula = formula
        self.conv = nn.Conv2d(4, 4, 1)
        self.norm = with_statistics(nn.BatchNorm2d(4))
        self.up = nn.ConvTranspose2d(4, 6, 3, 2, 1, output_padding=1, groups=2)
        self.up1d = nn.ConvTranspose1d(4, 3, 4, 2, 1)
        self.gains = nn.Parameter(torch.linspace(-1, 2, 4))
        self.state = nn.Buffer(torch.randn(1, 4, 5, 5))
        self.nothing = nn.Buffer(torch.empty(1, 0, 5, 5))

    def forward(self, x):
        return self.formula(self, x)


FORMULAS = {
    "changes its input": lambda m, x: m.conv(x.relu_()),
    "changes its input afterwards": lambda m, x: (m.conv(x), x.mul_(2))[0],
    "changes a buffer": lambda m, x: (m.state.mul_(x), m.conv(x))[1],
    "cat of an empty buffer": lambda m, x: torch.cat([m.nothing, x, m.conv(x)], 1),
    "cat of an empty list": lambda m, x: torch.cat([torch.tensor([]), x], -1),
    "cat of an empty slice": lambda m, x: torch.cat([x[:, :0], m.conv(x)], 1),
    "add to itself": lambda m, x: x + x,
    "add that broadcasts both ways": lambda m, x: m.conv(x).mean((2, 3), keepdim=True) + x.view(4, 1, 5, 5),
    "add of a lower rank": lambda m, x: m.conv(x) + x.view(4, 5, 5),
    "add of a higher rank": lambda m, x: m.conv(x) + x.view(4, 1, 1, 5, 5),
    "add to a constant": lambda m, x: m.state + m.conv(x),
    "add of integers": lambda m, x: x + torch.arange(5),
    "add of a scalar tensor": lambda m, x: x + torch.tensor(2.0),
    "add of zeros": lambda m, x: x + torch.zeros(5),
    "add whose output is dead": lambda m, x: functional.relu6(x + torch.tensor(-50.0)),
    "add with an alpha": lambda m, x: torch.add(x, m.conv(x), alpha=2),
    "plain numbers": lambda m, x: 1 - m.conv(x.float() / 255 * 100 + 1) / 2,
    "normalization by channel": lambda m, x: m.conv((x - m.gains.view(4, 1, 1)) / torch.arange(1, 5).view(4, 1, 1)),
    "constants along the last axis": lambda m, x: (torch.arange(5) - x) / torch.arange(2, 7),
    "a gain after a permute": lambda m, x: m.conv(x).permute(0, 2, 3, 1) * m.gains,
    "a gain on a shared result": lambda m, x: (y := m.conv(x)) * m.gains.view(4, 1, 1) + y.relu(),
    "memory format": lambda m, x: m.conv(x.to(memory_format=torch.channels_last)).contiguous(),
    "a lone batch norm": lambda m, x: m.norm(x).relu(),
    "a batch norm of rows": lambda m, x: functional.batch_norm(x.view(25, 4), m.gains.detach(), m.norm.running_var),
    "group and instance norms": lambda m, x: functional.instance_norm(functional.group_norm(x, 2, m.gains, m.gains)),
    "a layer norm over two axes": lambda m, x: functional.layer_norm(x, (5, 5), m.state[0, 0], m.state[0, 1]),
    "a norm by hand": lambda m, x: (x - x.mean((2, 3), keepdim=True)) / (x.var((2, 3), keepdim=True) + 1e-5).sqrt(),
    "clamps": lambda m, x: m.conv(x).clamp(-0.5, 1) + x.clamp(min=0.3) + x.clamp(max=-0.2),
    "functions": lambda m, x: functional.mish(x) + functional.elu(m.conv(x)) * functional.hardsigmoid(x),
    "a function that overflows on the way": lambda m, x: functional.softplus(100 * x),
    "where": lambda m, x: torch.where(x > 0, x, torch.zeros_like(x)).square(),
    "prelu": lambda m, x: functional.prelu(x, m.gains) + functional.prelu(x, m.gains[:1]),
    "minimum and maximum": lambda m, x: torch.minimum(x, m.conv(x)) - torch.maximum(x, m.state),
    "glu": lambda m, x: functional.glu(x, 1),
    "slices": lambda m, x: m.conv(x[..., 1::2, :-1])[0, -2],
    "chunk and stack": lambda m, x: torch.stack(x.chunk(2, 1)[::-1], -1),
    "unbind, flip and roll": lambda m, x: x.unbind(1)[2].flip(1, 2).roll(2, -1),
    "constant indices": lambda m, x: x[:, [2, 1, 0, 0, -1]],
    "expand and repeat": lambda m, x: x[:, :1].expand(2, 3, 5, 5).repeat(1, 2, 1, 2),
    "pixel shuffles": lambda m, x: functional.pixel_unshuffle(functional.pixel_shuffle(x, 2), 5),
    "assignment to a slice": lambda m, x: ((y := m.conv(x))[:, 1:3].mul_(3), y)[1],
    "constant pad and crop": lambda m, x: functional.pad(x, (1, -1, 0, 2, 1, 0), value=9),
    **{
        f"{mode} pad": lambda m, x, mode=mode: functional.pad(x, (1, 2, 3, 0), mode)
        for mode in ("reflect", "replicate", "circular")
    },
    **{
        f"{mode} by {factor}": lambda m, x, mode=mode, factor=factor: functional.interpolate(x, None, factor, mode)
        for mode in ("nearest", "nearest-exact", "bilinear")
        for factor in (2, 1.7, 0.5)
    },
    "bilinear to the corners": lambda m, x: functional.interpolate(x, (7, 12), mode="bilinear", align_corners=True),
    "linear": lambda m, x: functional.interpolate(x[0], scale_factor=2.5, mode="linear"),
    "transposed convolutions": lambda m, x: m.up1d(m.up(x)[:, :4].flatten(2)).relu(),
    "uneven adaptive pool": lambda m, x: functional.adaptive_avg_pool2d(x, (2, 3)),
    "reductions": lambda m, x: x.sum(-1) + x.amax(2) + x.min(3).values + x.max(),
    "global max pool": lambda m, x: functional.adaptive_max_pool2d(x, 1),
    "argmax": lambda m, x: (x / 99 + torch.eye(5).roll(1, 0)).argmax(-1)[0],
    "softmax among others": lambda m, x: torch.cat([x.softmax(1), x.log_softmax(2), x], 1),
    "products": lambda m, x: (x @ x.mT @ m.state[0, 0]) @ x[0, 0, 0],
    "attention": lambda m, x: functional.scaled_dot_product_attention(x, m.conv(x), x),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_the_lab_gives_just_the_modules_result(name, tmp_path):
    torch.manual_seed(0)
    [error] = errors_of(Formula(FORMULAS[name]), (torch.randn(1, 4, 5, 5),), tmp_path)
    assert error < 0.03


FLOAT_FORMULAS = {name: formula for name, formula in FORMULAS.items() if name != "where"} | {
    "powers": lambda m, x: x**2 + x**3 + (x * x + 1) ** -2 + (x.abs() + 1) ** -0.5 + x.exp().reciprocal(),
    "named functions": lambda m, x: functional.selu(x) + functional.gelu(x, approximate="tanh") - functional.gelu(-x),
    "more of them": lambda m, x: functional.hardswish(x) + functional.silu(x) * functional.leaky_relu(x, 0.3).tanh(),
    "a mask of infinities": lambda m, x: (x + torch.full((5, 5), -math.inf).triu(1)).softmax(-1),
    "a number over a tensor": lambda m, x: 3 / (x * x + 1).log().clamp(min=0.1),
}


@pytest.mark.parametrize("name", FLOAT_FORMULAS)
def test_in_float_the_lab_matches_the_module(name, tmp_path):
    torch.manual_seed(0)
    [error] = errors_of(Formula(FLOAT_FORMULAS[name]), (torch.randn(1, 4, 5, 5),), tmp_path, as_float=True)
    assert error < 1e-5


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8])
def test_a_float_network_takes_bytes(dtype, tmp_path):
    pixels = torch.randint(torch.iinfo(dtype).min, torch.iinfo(dtype).max, (1, 4, 5, 5), dtype=dtype)
    assert errors_of(Formula(lambda m, x: m.conv(x.float() / 255)), (pixels,), tmp_path, as_float=True)[0] < 1e-5


def test_a_function_with_no_float_layer_is_named(tmp_path):
    with pytest.raises(ExportError, match=r"sin.*no layer in this form"):
        export_network(Formula(lambda m, x: x.sin()), (torch.zeros(1, 4, 5, 5),), tmp_path / "net.txt", as_float=True)


def test_scalar_and_empty_inputs(tmp_path):
    class Joined(nn.Module):
        def forward(self, past, x, offset):
            return torch.cat([past, x]) + offset

    assert errors_of(Joined(), (torch.empty(0, 3), torch.randn(2, 3), torch.tensor(1.0)), tmp_path)[0] < 0.03


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda m, x: m.conv(m.state.add_(x)), "changes 'state' and its results depend on it"),
        (lambda m, x: x.cumsum(1), "there is no such operator"),
        (lambda m, x: x + torch.randn(5), "randn.*no such operator"),
        (lambda m, x: x.argmax(1) + 1, "positions can only be"),
        (lambda m, x: x.argmax(1).float(), "positions can only be"),
        (lambda m, x: x + torch.tensor([-math.inf, 0, 0, 0, 0]), "an infinity among its constants"),
        (lambda m, x: x.log(), "a NaN or an infinity in calibration"),
        (lambda m, x: x + torch.tensor(1e35), "too large to scale"),
        (lambda m, x: x + torch.tensor(1j), "must be real"),
        (lambda m, x: x + torch.empty(0, 1, 1, 1), "must have elements"),
        (lambda m, x: x + torch.ones([1] * 17), "at most 16 axes"),
    ],
)
def test_what_the_lab_would_refuse_is_refused_at_export(formula, message, tmp_path):
    with pytest.raises(ExportError, match=message):
        export_network(Formula(formula), (torch.randn(1, 4, 5, 5),), tmp_path / "net.txt", tmp_path / "weights")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("bad", [math.nan, math.inf])
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_bad_sample_is_named_wherever_it_is(bad, position, tmp_path):
    batches = [(torch.tensor([[bad if i == position else 255.0, 1.0]]),) for i in range(3)]
    with pytest.raises(ExportError, match=f"a NaN or an infinity in calibration batch {position + 1}"):
        export_network(nn.Linear(2, 1), (torch.zeros(1, 2),), tmp_path / "net.txt", tmp_path / "weights", batches)


def test_samples_past_the_last_whole_batch_count(tmp_path):
    numpy.save(tmp_path / "samples.npy", [[1], [2], [255]])
    assert [batch.tolist() for batch in load_batches(tmp_path / "samples.npy", [2, 1])] == [[[1], [2]], [[2], [255]]]


def test_dead_channels_keep_their_biases(tmp_path):
    torch.manual_seed(0)
    layer = nn.Linear(8, 6).requires_grad_(False)
    layer.weight *= torch.tensor([1, 0, 0, 1e-12, 1e-12, 1e-42])[:, None]
    layer.bias[:] = torch.tensor([0.1, 0, 1, -1, 0, 1e-40])
    x = torch.randn(4, 8)
    export_network(layer, (x,), tmp_path / "net.txt", tmp_path / "weights")
    bias, scales = (numpy.load(tmp_path / "weights" / f"linear.{part}.npy") for part in ("bias", "scales"))
    input_scale = (x.max() - x.min()).item() / 255
    numpy.testing.assert_allclose(bias * scales.astype(float) * input_scale, layer.bias, rtol=1e-3, atol=1e-44)
    assert errors_of(layer, (x,), tmp_path)[0] < 0.03


def test_layers_whose_names_are_long_or_like_files_get_files_of_their_own(tmp_path):
    class Offset(nn.Module):
        def forward(self, x):
            return torch.ones(2) + x

    class Named(nn.Linear):
        def forward(self, x):
            return self.get_submodule("é" * 200)(self.scales(super().forward(x)))

    torch.manual_seed(0)
    named = Named(2, 2)
    named.scales = Offset()
    named.add_module("é" * 200, nn.Linear(2, 2))
    assert errors_of(nn.Sequential(named), (torch.randn(9, 2),), tmp_path)[0] < 0.03


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8])
def test_an_input_may_be_pixels(dtype, tmp_path):
    torch.manual_seed(0)
    pixels = torch.randint(256, (1, 4, 5, 5)).to(dtype)
    assert errors_of(Formula(lambda m, x: m.conv(x.float() / 255)), (pixels,), tmp_path)[0] < 0.01


@pytest.mark.parametrize("outlier_matters", [False, True])
def test_an_outlier_is_cut_off_only_where_the_outputs_gain(outlier_matters, tmp_path):
    torch.manual_seed(0)
    x = torch.randn(1, 4, 50, 50)
    x[0, 0, 0, 0] = 3000
    module = Formula(lambda m, x: x if outlier_matters else (x / 9).tanh())
    assert errors_of(module, (x,), tmp_path)[0] < (0.04 if outlier_matters else 0.25)
    scale = float((tmp_path / "net.txt").read_text().split("scale=")[1].split()[0])
    assert scale > 11 if outlier_matters else scale < 1
