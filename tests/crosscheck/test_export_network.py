import math
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
import torch
from formulas import FLOAT_FORMULAS, FORMULAS, EveryOperator, Formula, with_statistics
from lab import errors_of, lab
from tenlay.export import ExportError, export_network
from tenlay.export.command import load_batches
from torch import nn

EXAMPLES = Path(__file__).parents[2] / "examples"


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


@pytest.mark.parametrize("name", FORMULAS)
def test_the_lab_gives_just_the_modules_result(name, tmp_path):
    torch.manual_seed(0)
    [error] = errors_of(Formula(FORMULAS[name]), (torch.randn(1, 4, 5, 5),), tmp_path)
    assert error < 0.03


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
