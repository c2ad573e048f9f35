"""Writes a case as a PyTorch module, with its inputs."""

from functools import partial

import delegate_cases as cases
import torch
from torch import nn
from torch.nn import functional

FLOATS = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "f64": torch.float64}
RENAMED = {"logistic": "sigmoid", "hard_swish": "hardswish", "hard_sigmoid": "hardsigmoid", "negate": "neg"}


class Call(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def conv(case):
    kind = ("ConvTranspose" if case.get("transposed") == "yes" else "Conv") + f"{len(case['input']) - 2}d"
    settings = {
        name: case[name] for name in ("stride", "padding", "dilation", "groups", "output_padding") if name in case
    }
    return getattr(nn, kind)(case["input"][1], cases.output_channels(case), cases.kernel_of(case), **settings)


def linear(case):
    return functional.linear if case.get("variable_weights") == "yes" else nn.Linear(*reversed(case["weights"]))


def pool(case):
    window = (case["kernel"], case["stride"], case["padding"])
    ceil_mode = case.get("ceil_mode") == "yes"
    if case["operator"] == "max_pool":
        return nn.MaxPool2d(*window, case.get("dilation", 1), ceil_mode=ceil_mode)
    return nn.AvgPool2d(*window, ceil_mode, case.get("count_padding") == "yes", case.get("divisor"))


def resize(case):
    corners = case["sampling"] == "corners" if case["mode"] == "bilinear" else None
    return nn.Upsample(tuple(case["output"]), mode=case["mode"], align_corners=corners)


def reduce(case):
    name = {"max": "amax", "min": "amin"}.get(case["operator"], case["operator"].replace("_", ""))
    axes = case["axes"][0] if name.startswith("arg") else case["axes"]
    return partial(getattr(torch, name), dim=axes, keepdim=case.get("keep_axes") == "yes")


def binary(case):
    if case["operator"] == "squared_difference":
        return lambda a, b: (a - b) ** 2
    return getattr(torch, case["operator"])


def activation(case):
    if case["function"] == "square":  # Arm's quantizer passes over torch.square.
        return lambda x: x**2
    name = RENAMED.get(case["function"], case["function"])
    return getattr(functional, name, None) or getattr(torch, name)


def pad(case):
    sides = [side for pair in zip(case["before"][::-1], case["after"][::-1], strict=True) for side in pair]
    mode = case["mode"].replace("edge", "replicate")
    return partial(functional.pad, pad=sides if mode == "constant" else sides[:-4], mode=mode)


def strided_slice(case):
    return lambda x: x[
        tuple(slice(0, size * step, step) for size, step in zip(case["sizes"], case["steps"], strict=True))
    ]


MAKERS = {
    **{maker.__name__: maker for maker in (conv, linear, resize, activation, pad)},
    **dict.fromkeys(("max_pool", "avg_pool"), pool),
    **dict.fromkeys(cases.REDUCTIONS, reduce),
    **dict.fromkeys(cases.BINARY, binary),
    "view": lambda case: partial(torch.reshape, shape=case["output"]),
    "permute": lambda case: partial(torch.permute, dims=case["axes"]),
    "flip": lambda case: partial(torch.flip, dims=case["axes"]),
    "slice": strided_slice,
    "matmul": lambda _: torch.matmul,
    "concatenate": lambda case: lambda *parts: torch.cat(parts, case["axis"]),
    "softmax": lambda case: nn.Softmax(case["axis"]),
    "log_softmax": lambda case: nn.LogSoftmax(case["axis"]),
    "layer_norm": lambda case: nn.LayerNorm(case["input"][-1]),
    "clamp": lambda _: nn.ReLU6(),
}


def module_and_inputs(case):
    """A quantized case gives floats, for the backend's quantizer. All values are positive, as a logarithm needs."""
    torch.manual_seed(0)
    dtype = FLOATS.get(case.get("output_dtype", case["dtype"]), torch.float32)
    shapes = [case["input"], case.get("other"), case["weights"] if case.get("variable_weights") == "yes" else None]
    inputs = [(torch.rand(shape) + 0.5).to(dtype) for shape in shapes if shape is not None]
    if case.get("order") == cases.CHANNELS_LAST:
        inputs = [x.clone(memory_format=torch.channels_last) if x.dim() == 4 else x for x in inputs]
    return Call(MAKERS[case["operator"]](case)).to(dtype).eval(), tuple(inputs)
