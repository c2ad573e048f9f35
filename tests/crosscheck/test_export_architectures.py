"""Whole architectures, with seeded weights, from PyTorch through export_network.py to the lab."""

import re

import numpy
import pytest
import torch
from architectures import built
from backends import quantized_for_xnnpack
from lab import errors_of
from torch import nn


class WithStages(nn.Module):
    """Also returns what its blocks give, since with seeded weights little of the input may reach the end."""

    def __init__(self, module):
        super().__init__()
        self.module = module

    def forward(self, x):
        stages = []
        blocks = [block for name, block in self.module.named_modules() if name.count(".") < 2 and any(block.children())]
        hooks = [block.register_forward_hook(lambda _, __, result: stages.append(result)) for block in blocks]
        self.module(x)
        for hook in hooks:
            hook.remove()
        return stages


NAMES = ["resnet18", "mobilenet_v2", "squeezenet1_1", "mobilenet_v3_small", "efficientnet_b0", "shufflenet_v2_x0_5"]
NAMES += ["densenet121", "regnet_y_400mf", "googlenet", "convnext_tiny", "vit_b_32", "lraspp_mobilenet_v3_large"]
NAMES += ["deeplabv3_mobilenet_v3_large", "unet", "temporal"]


@pytest.mark.parametrize("name", NAMES)
def test_it_follows_eager_pytorch(name, tmp_path):
    module, inputs = built(name)
    assert max(errors_of(WithStages(module), inputs, tmp_path)) < 0.08


@pytest.mark.parametrize("name", NAMES)
def test_in_float_it_matches_eager_pytorch(name, tmp_path):
    module, inputs = built(name)
    assert max(errors_of(WithStages(module), inputs, tmp_path, as_float=True)) < 1e-4


@pytest.mark.parametrize("by_channel", [False, True])
@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v3_small", "unet", "temporal"])
def test_a_module_from_pt2e_keeps_its_scales_and_weights(name, by_channel, tmp_path):
    module, inputs = built(name)
    samples = tuple(1.5 * x for x in inputs)  # So that calibrating again would give other scales.
    converted = quantized_for_xnnpack(module, samples, is_per_channel=by_channel)
    assert max(errors_of(converted, inputs, tmp_path)) < 0.04

    quantize = torch.ops.quantized_decomposed.quantize_per_tensor.default
    given = {node.args[1:3] for node in converted.graph.find_nodes(op="call_function", target=quantize)}
    written = re.findall(r" scale=(\S+) zero_point=(\S+)", (tmp_path / "net.txt").read_text())
    assert given and given <= {(float(scale), int(zero_point)) for scale, zero_point in written}
    theirs = {
        values.flatten().sort().values.numpy().tobytes() for values in converted.buffers() if values.dtype == torch.int8
    }
    ours = {numpy.sort(numpy.load(path), None).tobytes() for path in (tmp_path / "weights").glob("*.weights.npy")}
    assert theirs and theirs <= ours
