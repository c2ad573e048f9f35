"""Whole architectures, with seeded weights, from PyTorch through export_network.py to the lab."""

import re

import numpy
import pytest
import torch
import torchvision
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import XNNPACKQuantizer, get_symmetric_quantization_config
from lab import errors_of
from torch import nn
from torch.nn import functional
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e


class UNet(nn.Module):
    def __init__(self):
        super().__init__()

        def block(inputs, outputs):
            return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.LeakyReLU())

        self.down = nn.ModuleList([block(3, 8), block(8, 16), block(16, 32)])
        self.up = nn.ModuleList([nn.ConvTranspose2d(32, 16, 2, 2), block(32, 8), block(16, 2)])

    def forward(self, x):
        fine = self.down[0](x)
        middle = self.down[1](functional.max_pool2d(fine, 2))
        coarse = self.down[2](functional.max_pool2d(middle, 2))
        x = self.up[1](torch.cat([middle, self.up[0](coarse)], 1))
        x = functional.interpolate(x, scale_factor=2, mode="bilinear")
        return self.up[2](torch.cat([fine, x], 1)).sigmoid()


class Temporal(nn.Module):
    """Causal, dilated and gated."""

    def __init__(self):
        super().__init__()
        convolutions = (nn.Conv1d(8, 16, 3, dilation=gap, padding=2 * gap) for gap in (1, 2, 4))
        self.layers = nn.ModuleList(map(nn.utils.parametrizations.weight_norm, convolutions))
        self.head = nn.Linear(8, 5)

    def forward(self, x):
        for layer in self.layers:
            signal, gate = layer(x)[:, :, : x.shape[2]].chunk(2, 1)
            x = x + signal.tanh() * gate.sigmoid()
        return self.head(x[:, :, -1]).log_softmax(-1)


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


def built(name):
    """Biases and statistics are moved off their first values, which would hide a mistake in them."""
    torch.manual_seed(0)
    if name in ("unet", "temporal"):
        module, sizes = (UNet(), (1, 3, 32, 48)) if name == "unet" else (Temporal(), (1, 8, 50))
    else:
        options: dict = {"weights_backbone": None} if "lraspp" in name or "deeplab" in name else {}
        options |= {"init_weights": False, "transform_input": True} if name == "googlenet" else {}
        module, sizes = torchvision.models.get_model(name, **options), (1, 3, 224, 224)
    for part, values in module.named_parameters():
        if part.endswith(("bias", "layer_scale", "head.weight")):
            nn.init.uniform_(values, -0.1, 0.1)
        if part == "class_token":
            nn.init.normal_(values)
    for norm in module.modules():
        if isinstance(norm, nn.BatchNorm2d):
            nn.init.uniform_(norm.running_mean, -0.2, 0.2)
            nn.init.uniform_(norm.running_var, 0.7, 1.3)
    return module.eval(), (torch.randn(sizes),)


NAMES = ["resnet18", "mobilenet_v2", "squeezenet1_1", "mobilenet_v3_small", "efficientnet_b0", "shufflenet_v2_x0_5"]
NAMES += ["densenet121", "regnet_y_400mf", "googlenet", "convnext_tiny", "vit_b_32", "lraspp_mobilenet_v3_large"]
NAMES += ["deeplabv3_mobilenet_v3_large", "unet", "temporal"]


@pytest.mark.parametrize("name", NAMES)
def test_it_follows_eager_pytorch(name, tmp_path):
    module, inputs = built(name)
    assert max(errors_of(WithStages(module), inputs, tmp_path)) < 0.08


@pytest.mark.parametrize("by_channel", [False, True])
@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v3_small", "unet", "temporal"])
def test_a_module_from_pt2e_keeps_its_scales_and_weights(name, by_channel, tmp_path):
    module, inputs = built(name)
    quantizer = XNNPACKQuantizer().set_global(get_symmetric_quantization_config(is_per_channel=by_channel))
    prepared = prepare_pt2e(torch.export.export(module, inputs).module(), quantizer)
    prepared(*(1.5 * x for x in inputs))  # So that calibrating again would give other scales.
    converted = convert_pt2e(prepared)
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
