"""Quantizes a convolutional classifier to int8, as a network of tenlay's operators."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tenlay_ops
import torch
from torch import fx, nn
from torch.fx.experimental.optimization import fuse
from torch.utils.dlpack import to_dlpack

from examples.tenlay_export.schemes import Range, quantize_filters


@dataclass(frozen=True)
class Quantized:
    """A tensor of the network, where q stands for scale * (q - zero_point)."""

    number: int
    scale: float
    zero_point: int


class RangeFinder(fx.Interpreter):
    """Notes the scale and zero point that would hold each node's values."""

    def run_node(self, node: fx.Node) -> Any:
        value = super().run_node(node)
        if isinstance(value, torch.Tensor):
            seen = Range.of(value)
            if not seen.is_finite():
                raise ValueError(f"{node.name} has a NaN or an infinity in calibration")
            node.meta["scheme"] = seen.scheme()
        return value


def pair(value: int | Sequence[int]) -> Sequence[int]:
    return (value, value) if isinstance(value, int) else value


class Builder:
    """Adds a traced model's nodes to a network. A ReLU is left to the range of the layer before it."""

    def __init__(self, traced: fx.GraphModule, network: tenlay_ops.Int8Network) -> None:
        self.modules = dict(traced.named_modules())
        self.network = network

    def module_of(self, node: fx.Node) -> nn.Module | None:
        return self.modules[str(node.target)] if node.op == "call_module" else None

    def output_scheme(self, node: fx.Node) -> tuple[float, int]:
        while len(node.users) == 1 and isinstance(self.module_of(next(iter(node.users))), nn.ReLU | nn.Identity):
            node = next(iter(node.users))
        return node.meta["scheme"]

    def conv(self, conv: nn.Conv2d, x: Quantized, scale: float, zero_point: int) -> Quantized:
        weights, weight_scales, bias = quantize_filters(conv.weight, conv.bias, x.scale)
        tensors = map(to_dlpack, (weights, bias, weight_scales * (x.scale / scale)))
        window = (conv.stride, conv.dilation, conv.padding, conv.groups)
        return Quantized(self.network.conv(x.number, *tensors, *window, (x.zero_point, zero_point)), scale, zero_point)

    def add(self, node: fx.Node, inputs: list[Quantized]) -> Quantized:
        module = self.module_of(node)
        refusal = ValueError(f"{node.name}: {module or node.target} has no int8 operator here")
        if not inputs or "scheme" not in node.meta:
            raise refusal
        x = inputs[0]
        scale, zero_point = self.output_scheme(node)
        if node.target in (operator.add, operator.iadd) and len(inputs) == 2:
            a, b = inputs
            sum_ = self.network.add(
                a.number, b.number, (a.scale, b.scale, scale), (a.zero_point, b.zero_point, zero_point)
            )
            return Quantized(sum_, scale, zero_point)
        if isinstance(module, nn.Conv2d) and module.padding_mode == "zeros" and not isinstance(module.padding, str):
            return self.conv(module, x, scale, zero_point)
        if isinstance(module, nn.Identity | nn.Flatten) or (isinstance(module, nn.ReLU) and x.zero_point == -128):
            return x
        if isinstance(module, nn.MaxPool2d) and not module.ceil_mode and tuple(pair(module.dilation)) == (1, 1):
            window = map(pair, (module.kernel_size, module.stride, module.padding))
            return Quantized(self.network.max_pool(x.number, *window), x.scale, x.zero_point)
        if isinstance(module, nn.AdaptiveAvgPool2d) and tuple(pair(module.output_size)) == (1, 1):
            return Quantized(self.network.global_avg_pool(x.number), x.scale, x.zero_point)
        if isinstance(module, nn.Linear) and [user.op for user in node.users] == ["output"]:
            bias = torch.zeros(module.out_features) if module.bias is None else module.bias.detach()
            features = self.network.dequantize(x.number, x.scale, x.zero_point)
            return Quantized(
                self.network.classifier(features, *map(to_dlpack, (*quantize_filters(module.weight)[:2], bias))), 1, 0
            )
        raise refusal


@torch.no_grad()
def export_int8(
    model: nn.Module, mean: Sequence[float], deviation: Sequence[float], calibration: torch.Tensor
) -> tenlay_ops.Int8Network:
    """`mean` and `deviation` are of pixels from 0 to 1. `calibration` is a batch of normalized images."""
    traced = fuse(model.eval())
    image, *layers, output = traced.graph.nodes
    if not layers or output.args[0] is not layers[-1] or any(node.op == "placeholder" for node in layers):
        raise ValueError("the model must take one image, and return only the result of its last layer")
    RangeFinder(traced).run(calibration.clone())  # A layer may work in place.
    scale, zero_point = image.meta["scheme"]
    network = tenlay_ops.Int8Network(
        calibration.shape[2:], [255 * m for m in mean], [1 / (255 * d * scale) for d in deviation], zero_point
    )
    builder = Builder(traced, network)
    tensors = {image: Quantized(0, scale, zero_point)}
    for node in layers:
        tensors[node] = builder.add(node, [tensors[source] for source in node.args if isinstance(source, fx.Node)])
    return network
