"""Exports layers three ways, and runs each .pte: on tenlay's kernels, on ExecuTorch's own, and on XNNPACK."""

import argparse
import functools
from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.ao.quantization.fx._decomposed  # noqa: F401 - declares quantize and dequantize.
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.extension.pybindings import portable_lib
from torch import nn

from examples.executorch import operators
from examples.support.executorch_programs import loaded, program_of
from examples.support.stopwatch import cpu_name, median_seconds
from examples.support.tables import print_header, print_row


@dataclass(frozen=True)
class Layer:
    ours: nn.Module
    plain: nn.Module  # The same in PyTorch's operators.
    x: torch.Tensor


class ToFormat(nn.Module):
    def __init__(self, memory_format: torch.memory_format) -> None:
        super().__init__()
        self.memory_format = memory_format

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.to(memory_format=self.memory_format)


class QuantizedConv(nn.Module):
    """A float convolution between dequantize and quantize, which is how export writes an int8 one."""

    SCALE, ZERO_POINT, OUTPUT_SCALE, OUTPUT_ZERO_POINT = 1 / 64, 3, 1 / 32, -5

    def __init__(self, channels: int, outputs: int, kernel: int, groups: int) -> None:
        super().__init__()
        self.padding, self.groups = kernel // 2, groups
        sizes = (outputs, channels // groups, kernel, kernel)
        self.weights = nn.Buffer(torch.randint(-127, 128, sizes, dtype=torch.int8))
        self.scales = nn.Buffer((torch.rand(outputs) + 1) / (128 * self.weights[0].numel() ** 0.5))
        self.zeros = nn.Buffer(torch.zeros(outputs, dtype=torch.int64))
        self.sums = torch.randint(-999, 999, (outputs,), dtype=torch.int32)
        self.bias = nn.Buffer(self.sums * self.scales * self.SCALE)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ops = torch.ops.quantized_decomposed
        x = ops.dequantize_per_tensor(x, self.SCALE, self.ZERO_POINT, -128, 127, torch.int8)
        weights = ops.dequantize_per_channel(self.weights, self.scales, self.zeros, 0, -127, 127, torch.int8)
        y = nn.functional.conv2d(x, weights, self.bias, padding=self.padding, groups=self.groups)
        return ops.quantize_per_tensor(y, self.OUTPUT_SCALE, self.OUTPUT_ZERO_POINT, -128, 127, torch.int8)


def copy(channels: int, side: int, to_channels_last: bool) -> Layer:
    x = torch.randn(1, channels, side, side)
    if to_channels_last:
        return Layer(operators.ToDimOrder([0, 2, 3, 1]), ToFormat(torch.channels_last), x)
    x = x.contiguous(memory_format=torch.channels_last)
    return Layer(operators.ToDimOrder([0, 1, 2, 3]), ToFormat(torch.contiguous_format), x)


def conv(channels: int, outputs: int, side: int, kernel: int, groups: int = 1) -> Layer:
    plain = QuantizedConv(channels, outputs, kernel, groups)
    scales = plain.scales * plain.SCALE / plain.OUTPUT_SCALE
    numbers = (1, plain.padding, groups, plain.ZERO_POINT, plain.OUTPUT_ZERO_POINT)
    x = torch.randint(-128, 128, (1, side, side, channels), dtype=torch.int8).permute(0, 3, 1, 2)
    return Layer(operators.Conv2dS8(plain.weights, plain.sums, scales, *numbers), plain, x)


def linear(rows: int, inputs: int, outputs: int) -> Layer:
    plain = nn.Linear(inputs, outputs, dtype=torch.bfloat16).requires_grad_(False)
    return Layer(operators.LinearBf16(plain), plain, torch.randn(rows, inputs, dtype=torch.bfloat16))


LAYERS: dict[str, Callable[[], Layer]] = {
    "f32 3x224x224 to channels-last": lambda: copy(3, 224, True),
    "f32 64x56x56 from channels-last": lambda: copy(64, 56, False),
    "int8 3x3, 64x56x56 to 64": lambda: conv(64, 64, 56, 3),
    "int8 1x1, 96x14x14 to 576": lambda: conv(96, 576, 14, 1),
    "int8 depthwise 3x3, 144x56x56": lambda: conv(144, 144, 56, 3, 144),
    "bf16 linear, 1x1152 to 6912": lambda: linear(1, 1152, 6912),
    "bf16 linear, 128x1152 to 1024": lambda: linear(128, 1152, 1024),
}


def programs_of(layer: Layer) -> dict[str, bytes]:
    return {
        "tenlay": program_of(layer.ours, layer.x),
        "portable": program_of(layer.plain, layer.x),
        "XNNPACK": program_of(layer.plain, layer.x, XnnpackPartitioner(enable_bf16=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--passes", type=int, default=5)
    arguments = parser.parse_args()
    if min(arguments.threads, arguments.passes) < 1:
        parser.error("--threads and --passes must be at least 1")
    portable_lib._unsafe_reset_threadpool(arguments.threads)
    torch.manual_seed(0)

    print(f"Microseconds on {cpu_name()}, and the largest difference from tenlay's result")
    peers = ("portable", "XNNPACK")
    print_header("layer", "tenlay", *peers, *(f"vs {peer}" for peer in peers), *(f"{peer} differs" for peer in peers))
    for name, make in LAYERS.items():
        layer = make()
        runs = {way: functools.partial(loaded(program), layer.x) for way, program in programs_of(layer).items()}
        results = [run().float() for run in runs.values()]
        ours, *theirs = median_seconds(runs, arguments.passes).values()
        cells = [f"{1e6 * seconds:.0f}" for seconds in (ours, *theirs)] + [f"{t / ours:.2f}" for t in theirs]
        cells += [f"{(result - results[0]).abs().max():.2g}" for result in results[1:]]
        print_row(name, *cells)


if __name__ == "__main__":
    main()
