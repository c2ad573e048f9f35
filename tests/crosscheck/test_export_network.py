import os
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
import torch
import torchvision
from torch import nn
from torch.nn import functional

EXAMPLES = Path(__file__).parents[2] / "examples"
sys.path.insert(0, str(EXAMPLES))
from export_network import ExportError, export_network  # noqa: E402


def lab(*arguments):
    return subprocess.run(
        [os.environ["TENLAY_PROGRAMS"] + "/layout_lab", *map(str, arguments)],
        check=True,
        text=True,
        stdout=subprocess.PIPE,
    ).stdout


def errors_of(module, inputs, folder):
    """Each output's root-mean-square error in the lab, over its own size in PyTorch."""
    export_network(module, inputs, folder / "net.txt", folder / "weights")
    names = [line.split()[1] for line in (folder / "net.txt").read_text().splitlines() if line.startswith("input ")]
    for name, tensor in zip(names, inputs, strict=True):
        numpy.save(folder / "weights" / f"{name}.npy", tensor.numpy())
    lab(folder / "net.txt", "--weights", folder / "weights", "--outputs", folder / "out", "--runs", 1)
    with torch.no_grad():
        expected = module.eval()(*inputs)
    errors = []
    for i, wanted in enumerate(expected if isinstance(expected, tuple) else [expected]):
        found = torch.from_numpy(numpy.load(folder / "out" / f"{i}.npy"))
        assert found.shape == wanted.shape
        errors.append(((found - wanted).norm() / wanted.norm()).item())
    return errors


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


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2", "squeezenet1_1"])
def test_vision_models_match_pytorch(name, tmp_path):
    torch.manual_seed(0)
    module = with_statistics(getattr(torchvision.models, name)())
    assert errors_of(module, (torch.randn(1, 3, 224, 224),), tmp_path)[0] < 0.08


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2"])
def test_built_in_networks_have_torchvisions_convolutions(name, tmp_path):
    command = [f"torchvision.models:{name}", tmp_path / "net.txt", "--input", "1,3,224,224"]
    subprocess.run([sys.executable, EXAMPLES / "export_network.py", *command], check=True)

    def convolutions(text):
        lines = [dict(word.split("=") for word in line.split()[3:]) for line in text.splitlines() if line[:4] == "conv"]
        return sorted(sorted((key, value.split(",")[0]) for key, value in line.items()) for line in lines)

    assert convolutions((tmp_path / "net.txt").read_text()) == convolutions(lab(name, "--print"))


def test_every_operator_that_cannot_be_expressed_is_named(tmp_path):
    module = nn.Sequential(nn.Conv2d(3, 4, 1), nn.GELU(), nn.BatchNorm2d(4), nn.MaxPool2d(2, dilation=2))
    with pytest.raises(ExportError, match=r"(?s)gelu.* in '1'.*batch_norm.* in '2'.*max_pool2d.*dilation must be 1"):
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
