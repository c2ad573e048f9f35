"""Small modules, with each operator in each form that lowering treats apart."""

import math

import torch
from torch import nn
from torch.nn import functional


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


FLOAT_FORMULAS = {name: formula for name, formula in FORMULAS.items() if name != "where"} | {
    "powers": lambda m, x: x**2 + x**3 + (x * x + 1) ** -2 + (x.abs() + 1) ** -0.5 + x.exp().reciprocal(),
    "named functions": lambda m, x: functional.selu(x) + functional.gelu(x, approximate="tanh") - functional.gelu(-x),
    "more of them": lambda m, x: functional.hardswish(x) + functional.silu(x) * functional.leaky_relu(x, 0.3).tanh(),
    "a mask of infinities": lambda m, x: (x + torch.full((5, 5), -math.inf).triu(1)).softmax(-1),
    "a number over a tensor": lambda m, x: 3 / (x * x + 1).log().clamp(min=0.1),
}
