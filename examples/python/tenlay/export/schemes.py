"""The arithmetic of int8: ranges, their scales, and weights with their biases."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy
import torch


class Scheme(NamedTuple):
    """A stored q stands for scale * (q - zero_point)."""

    scale: float
    zero_point: int

    def stored(self, values: torch.Tensor) -> torch.Tensor:
        return (values.double().nan_to_num() / self.scale + self.zero_point).round().clamp(-128, 127).to(torch.int8)

    def rounded(self, values: torch.Tensor) -> torch.Tensor:
        return ((self.stored(values).double() - self.zero_point) * self.scale).to(values.dtype)

    def every_value(self) -> torch.Tensor:
        return (torch.arange(-128, 128).double() - self.zero_point) * self.scale


@dataclass(frozen=True)
class Range:
    """It always holds 0. Once it has met a NaN, it is never finite again."""

    low: float = 0.0
    high: float = 0.0

    @staticmethod
    def of(values: torch.Tensor) -> "Range":
        return Range() | Range(values.min().item(), values.max().item()) if values.numel() else Range()

    def __or__(self, other: "Range") -> "Range":
        # Python's own min and max drop a NaN.
        return Range(float(numpy.minimum(self.low, other.low)), float(numpy.maximum(self.high, other.high)))

    def within(self, bound: float) -> "Range":
        return Range(max(self.low, -bound), min(self.high, bound))

    def is_finite(self) -> bool:
        return math.isfinite(self.high - self.low)

    def scheme(self) -> Scheme:
        """The finest that covers it."""
        scale = float(numpy.float32(max(self.high - self.low, 1e-6) / 255))
        return Scheme(scale, round(-128 - self.low / scale))


def quantize_filters(
    weights: torch.Tensor, bias: torch.Tensor | None = None, input_scale: float = 1.0, given: torch.Tensor | None = None
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """int8 weights, a float32 scale for each output channel, and an int32 bias. All that it is given must be finite.

    A scale is the least at which both its weights and its bias fit, so it is 0 for a channel that is all zeros.
    A `given` one is kept, unless the bias needs more.
    """
    weights = weights.float()
    sums = weights.new_zeros(len(weights)).double() if bias is None else bias.double() / input_scale
    least = sums.abs() / torch.iinfo(torch.int32).max
    for_bias = least.float()
    for_bias = torch.where(for_bias < least, for_bias.nextafter(torch.tensor(math.inf)), for_bias)
    scales = torch.maximum(weights.flatten(1).abs().amax(1) / 127 if given is None else given.float(), for_bias)
    steps = torch.where(scales > 0, scales, 1)
    filters = weights / steps.reshape(-1, *[1] * (weights.dim() - 1))
    # A subnormal scale is so coarse that a weight can pass 127.
    stored = filters.round().clamp(-127 if given is None else -128, 127)
    return stored.to(torch.int8), scales, (sums / steps).round().to(torch.int32)
