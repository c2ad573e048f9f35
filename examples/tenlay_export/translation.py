"""Turns a traced graph into the layers of a network file."""

import operator
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import Node

from .layers import ExportError, Layer, is_empty, label_of, require, shape_of, weight_stems
from .tracing import Tracer

MOST_INPUTS = 8
MOST_AXES = 16
MOST_LAYERS = 32768
MOST_NAME_BYTES = 200  # So that the names of its files are legal.


class Translator:
    """Turns the nodes of a graph into layers. A method named after an ATen operator translates it."""

    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.layers: list[Layer] = []
        self.made: dict[Node, Layer] = {}
        self.names: set[str] = set()
        self.tries: Counter[str] = Counter()  # How many names each stem has given.
        self.shared: set[Layer] = set()  # Those whose output has several readers, so that nothing can be folded in.

    def translate(self) -> list[Layer]:
        problems = []
        for node in self.tracer.graph.nodes:
            if node not in self.tracer.variables and node.op != "output":
                continue
            if is_empty(node) and not node.users:
                continue
            try:
                self.made[node] = self.translate_node(node)
            except ExportError as error:
                problems.append(f"  {node.target} in '{label_of(node)}': {error}")
                self.made[node] = Layer("unknown", "", [], node)
            if len(node.users) > 1:
                self.shared.add(self.made[node])
        require(not problems, "\n".join(["a network file cannot express:", *problems]))
        require(len(self.layers) <= MOST_LAYERS, f"it needs {len(self.layers)} lines, and the most is {MOST_LAYERS}")
        return self.layers

    def translate_node(self, node: Node) -> Layer:
        if node.op == "placeholder":
            value = node.meta["val"]
            require(isinstance(value, torch.Tensor) and value.is_floating_point(), "an input must be a float tensor")
            return self.emit("quantize", node, [self.emit("input", node, [], sizes=shape_of(node) or [1])])
        if node.op == "output":
            require(bool(node.args[0]), "the module must return a tensor")
            for result in node.args[0]:
                require(isinstance(result, Node), "an output must be a tensor")
                real = self.emit("dequantize", result, [self.layer_of(result)])
                self.layers.append(Layer("output", "", [real], result))
            return self.layers[-1]
        if node.target is operator.getitem:
            source = self.made[node.args[0]]
            source.node = node
            return source

        name = str(node.target).removeprefix("aten.").split(".")[0]
        method = getattr(self, "on_" + name.strip("_"), None)
        if method is None:
            raise ExportError("there is no such operator")
        defaults = {item.name: item.default_value for item in node.target._schema.arguments}
        return method(node, *{**defaults, **dict(zip(defaults, node.args, strict=False)), **node.kwargs}.values())

    def name_for(self, kind: str, node: Node) -> str:
        """No other layer has it, or a file of the same name."""
        stem = re.sub(r"[^\w.]", "_", label_of(node)).lower().encode()[:MOST_NAME_BYTES].decode(errors="ignore")
        while True:
            number = self.tries[stem]
            self.tries[stem] += 1
            name = f"{stem}.{kind}{number if number > 1 else ''}" if number else stem
            if self.names.isdisjoint(claimed := [name, *weight_stems(name)]):
                self.names.update(claimed)
                return name

    def emit(self, kind: str, node: Node, inputs: list[Layer], **settings: Any) -> Layer:
        value = node.meta["val"]
        require(not is_empty(node), "a tensor must have elements")
        require(value.dim() <= MOST_AXES, f"a tensor can have at most {MOST_AXES} axes")
        require(not value.is_complex(), "a tensor must be real")
        self.layers.append(Layer(kind, self.name_for(kind, node), inputs, node, settings))
        return self.layers[-1]

    def layer_of(self, node: Any) -> Layer:
        require(isinstance(node, Node), "an operand must be a tensor")
        if node not in self.made:
            self.made[node] = self.emit("constant", node, [], sizes=shape_of(node) or [1])
            self.made[node].weights = self.constant(node).reshape(shape_of(node) or [1])
        return self.made[node]

    def constant(self, node: Node | None) -> Any:
        require(node is None or node in self.tracer.constants, "its weights must be constants")
        return None if node is None else self.tracer.constants[node].detach().double()

    def can_fold_into(self, layer: Layer, kinds: set[str]) -> bool:
        return layer.kind in kinds and layer not in self.shared and "activation" not in layer.settings

    def weighted(self, layer: Layer, weights: Node, bias: Node | None) -> Layer:
        layer.weights = self.constant(weights)
        require(layer.weights.dim() > 1, "its weights need an axis of output channels")
        layer.bias = (
            layer.weights.new_zeros(len(layer.weights))
            if bias is None
            else self.constant(bias).expand(len(layer.weights))
        )
        return layer

    def on_conv2d(self, node: Node, x: Node, weights: Node, bias: Node | None, *geometry: Any) -> Layer:
        channels, _, *kernel = shape_of(weights)
        require(len(shape_of(x)) == len(kernel) + 2, "its input needs a batch axis")
        stride, padding, dilation = widened(geometry[0], len(kernel)), geometry[1], widened(geometry[2], len(kernel))
        if isinstance(padding, str):
            totals = [d * (k - 1) if padding == "same" else 0 for d, k in zip(dilation, kernel, strict=True)]
            before, after = [t // 2 for t in totals], [t - t // 2 for t in totals]
        else:
            before = after = widened(padding, len(kernel))
        layer = self.emit("conv", node, [self.layer_of(x)], channels=channels, kernel=planar(kernel, 1))
        layer.settings |= unless_default(stride=(planar(stride, 1), [1, 1]), dilation=(planar(dilation, 1), [1, 1]))
        layer.settings |= unless_default(
            padding=(planar(before, 0) + planar(after, 0), [0] * 4), groups=(geometry[3], 1)
        )
        return self.weighted(layer, weights, bias)

    on_conv1d = on_conv2d

    def on_linear(self, node: Node, x: Node, weights: Node, bias: Node | None) -> Layer:
        return self.weighted(
            self.emit("linear", node, [self.layer_of(x)], channels=shape_of(weights)[0]), weights, bias
        )

    def on_native_batch_norm_legit_no_training(self, node: Node, x: Node, *arguments: Any) -> Layer:
        layer = self.layer_of(x)
        kinds = {"conv", "linear"} if len(shape_of(x)) == 2 else {"conv"}
        if not self.can_fold_into(layer, kinds) or layer.weights is None:
            raise ExportError("it must be the only reader of a convolution or a linear layer")
        gain, shift, mean, variance = map(self.constant, arguments[:4])
        factor = (1 if gain is None else gain) / torch.sqrt(variance + arguments[5])
        layer.weights = layer.weights * factor.reshape(-1, *[1] * (layer.weights.dim() - 1))
        layer.bias = (layer.bias - mean) * factor + (0 if shift is None else shift)
        return layer

    def activate(self, name: str, node: Node, x: Node) -> Layer:
        layer = self.layer_of(x)
        if not self.can_fold_into(layer, {"conv", "linear", "add"}):
            return self.emit(name, node, [layer])
        layer.settings["activation"] = name
        layer.node = node
        return layer

    def on_relu(self, node: Node, x: Node) -> Layer:
        return self.activate("relu", node, x)

    def on_relu6(self, node: Node, x: Node) -> Layer:
        return self.activate("relu6", node, x)

    def on_hardtanh(self, node: Node, x: Node, low: float, high: float) -> Layer:
        require((low, high) == (0, 6), "its bounds must be 0 and 6")
        return self.activate("relu6", node, x)

    def on_add(self, node: Node, a: Node, b: Node, alpha: float) -> Layer:
        require(alpha == 1, "alpha must be 1")
        return self.emit("add", node, [self.layer_of(a), self.layer_of(b)])

    def pool(self, kind: str, node: Node, x: Node, window: Sequence[Any], **flags: bool) -> Layer:
        axes = 1 if "1d" in str(node.target) else 2
        require(len(shape_of(x)) == axes + 2, "its input needs a batch axis")
        kernel, stride, padding = (widened(sizes, axes) for sizes in (window[0], window[1] or window[0], window[2]))
        layer = self.emit(kind, node, [self.layer_of(x)], kernel=planar(kernel, 1), stride=planar(stride, 1))
        layer.settings |= unless_default(padding=(planar(padding, 0), [0, 0])) | {k: v for k, v in flags.items() if v}
        return layer

    def on_max_pool2d(self, node: Node, x: Node, *arguments: Any) -> Layer:
        require(set(widened(arguments[3], 2)) == {1}, "its dilation must be 1")
        return self.pool("max_pool", node, x, arguments, ceil_mode=arguments[4])

    def on_avg_pool2d(self, node: Node, x: Node, *arguments: Any) -> Layer:
        require(arguments[5:] in ((), (None,)), "it cannot have a divisor of its own")
        return self.pool("avg_pool", node, x, arguments, ceil_mode=arguments[3], count_padding=arguments[4])

    on_max_pool1d = on_max_pool2d
    on_avg_pool1d = on_avg_pool2d

    def on_adaptive_avg_pool2d(self, node: Node, x: Node, sizes: list[int]) -> Layer:
        require(len(shape_of(x)) == len(sizes) + 2, "its input needs a batch axis")
        if set(sizes) == {1}:
            return self.emit("global_avg_pool", node, [self.layer_of(x)])
        windows = [divmod(size, wanted) for size, wanted in zip(shape_of(x)[2:], sizes, strict=True)]
        require(all(rest == 0 for _, rest in windows), "its output's sizes must divide its input's")
        return self.pool("avg_pool", node, x, ([kernel for kernel, _ in windows], None, 0))

    on_adaptive_avg_pool1d = on_adaptive_avg_pool2d

    def on_mean(self, node: Node, x: Node, axes: Any = None, keep: bool = False, *_: Any) -> Layer:
        rank = len(shape_of(x))
        spatial = rank in (3, 4) and sorted(axis % rank for axis in axes or []) == list(range(2, rank))
        require(spatial, "it must be over just the axes after the channels")
        pooled = self.emit("global_avg_pool", node, [self.layer_of(x)])
        return pooled if keep else self.emit("reshape", node, [pooled], sizes=shape_of(node))

    def on_cat(self, node: Node, parts: list[Node], axis: int) -> Layer:
        layers = [self.layer_of(part) for part in parts]
        while len(layers) > MOST_INPUTS:
            layers[:MOST_INPUTS] = [self.emit("concatenate", node, layers[:MOST_INPUTS], axis=axis)]
        return self.emit("concatenate", node, layers, axis=axis)

    def on_pad(self, node: Node, x: Node, sides: list[int], mode: str, value: float | None) -> Layer:
        spatial = len(shape_of(x)) - 2
        require(mode == "constant" and not value and min(sides) >= 0, "it must add zeros")
        require(spatial in (1, 2) and not any(sides[2 * spatial :]), "it must be of the height and the width")
        left, right, top, bottom = [*sides, 0, 0][:4]
        return self.emit("pad", node, [self.layer_of(x)], padding=[top, left, bottom, right])

    def on_softmax(self, node: Node, x: Node, axis: int, *_: Any) -> Layer:
        return self.emit("softmax", node, [self.layer_of(x)], axis=axis)

    def on_view(self, node: Node, x: Node, *_: Any) -> Layer:
        require(node.meta["val"].dtype == x.meta["val"].dtype, "it must keep the dtype")
        if shape_of(node) == shape_of(x):
            return self.layer_of(x)
        return self.emit("reshape", node, [self.layer_of(x)], sizes=shape_of(node) or [1])

    on_reshape = on_unsafe_view = on_flatten = on_squeeze = on_unsqueeze = on_view
    on_clone = on_contiguous = on_alias = on_detach = on_view

    def on_dropout(self, node: Node, x: Node, _: float, training: bool) -> Layer:
        require(not training, "it must be off")
        return self.layer_of(x)

    def on_permute(self, node: Node, x: Node, axes: list[int]) -> Layer:
        return self.emit("permute", node, [self.layer_of(x)], axes=[axis % len(axes) for axis in axes] or [0])

    def on_transpose(self, node: Node, x: Node, a: int, b: int) -> Layer:
        axes = list(range(len(shape_of(x))))
        axes[a], axes[b] = axes[b], axes[a]
        return self.on_permute(node, x, axes)


def widened(sizes: int | Sequence[int], count: int) -> list[int]:
    """ATen lets one number stand for every axis."""
    listed = [sizes] if isinstance(sizes, int) else list(sizes)
    return listed * count if len(listed) == 1 else listed


def planar(sizes: Sequence[int], height: int) -> list[int]:
    return [height, *sizes][-2:]


def unless_default(**pairs: tuple[Any, Any]) -> dict[str, Any]:
    return {name: value for name, (value, default) in pairs.items() if value != default}
