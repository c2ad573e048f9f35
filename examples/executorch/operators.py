"""Declares the operators of kernels.cpp to PyTorch, and modules that call them. Importing it loads the kernels."""

import ctypes
import os

import torch
from executorch.extension.pybindings import portable_lib  # noqa: F401 - holds the registry that the kernels join.
from torch import nn

ctypes.CDLL(os.environ["TENLAY_MODULES"] + "/libtenlay_executorch_kernels.so")

# The kernels ignore `key`. Programs that are already exported pass it, and ExecuTorch finds arguments by position.
_library = torch.library.Library("tenlay", "DEF")
for _name, _arguments in {
    "to_dim_order_copy": "Tensor input, int[] order",
    "conv2d_s8": "Tensor input, Tensor weights, Tensor? bias, Tensor scales, int stride, int padding, int groups, "
    "int input_zero_point, int output_zero_point, int key=0",
    "linear_bf16": "Tensor input, Tensor weights, Tensor? bias, int key=0",
}.items():
    _library.define(f"{_name}({_arguments}) -> Tensor")
    _library.define(f"{_name}.out({_arguments}, *, Tensor(a!) out) -> Tensor(a!)")


# Export needs only each result's sizes, dtype and dim order.
@torch.library.register_fake("tenlay::to_dim_order_copy")
def _copied(x: torch.Tensor, order: list[int]) -> torch.Tensor:
    return torch.empty_permuted(x.shape, order, dtype=x.dtype, device=x.device)


@torch.library.register_fake("tenlay::conv2d_s8")
def _convolved(
    x: torch.Tensor, weights: torch.Tensor, _bias: object, _scales: object, stride: int, padding: int, *_: int
) -> torch.Tensor:
    sides = [(x.shape[axis] + 2 * padding - weights.shape[axis]) // stride + 1 for axis in (2, 3)]
    sizes = (x.shape[0], weights.shape[0], *sides)
    return torch.empty(sizes, dtype=torch.int8, device=x.device, memory_format=torch.channels_last)


@torch.library.register_fake("tenlay::linear_bf16")
def _multiplied(x: torch.Tensor, weights: torch.Tensor, *_: object) -> torch.Tensor:
    return x.new_empty((*x.shape[:-1], weights.shape[0]))


class ToDimOrder(nn.Module):
    def __init__(self, order: list[int]) -> None:
        super().__init__()
        self.order = order

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.tenlay.to_dim_order_copy(x, self.order)


class Conv2dS8(nn.Module):
    """`numbers` are the stride, the padding, the groups and the zero points of the input and the output."""

    def __init__(self, weights: torch.Tensor, bias: torch.Tensor | None, scales: torch.Tensor, *numbers: int) -> None:
        super().__init__()
        self.weights, self.bias, self.scales = weights, bias, scales
        self.numbers = numbers

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.tenlay.conv2d_s8(x, self.weights, self.bias, self.scales, *self.numbers)


class LinearBf16(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weights, self.bias = linear.weight, linear.bias

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.tenlay.linear_bf16(x, self.weights, self.bias)
