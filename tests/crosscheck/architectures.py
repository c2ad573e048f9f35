"""Whole architectures, with seeded weights."""

import torch
import torchvision
from torch import nn
from torch.nn import functional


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
