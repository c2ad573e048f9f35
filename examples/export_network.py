#!/usr/bin/env python3
"""Writes a PyTorch module as a network file for layout_lab, optionally with calibrated int8 weights."""

import argparse
import copy
import importlib
import operator
import re
import runpy
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy
import torch
from torch.fx import Node

MOST_INPUTS = 8
OWN_A_SCALE = {"quantize", "constant", "conv", "linear", "add"}


class ExportError(Exception):
    """The module cannot be written as a network file."""


@dataclass(eq=False)
class Layer:
    """One line of the file."""

    kind: str
    name: str
    inputs: list["Layer"]
    node: Node  # Whose value it gives.
    settings: dict[str, Any] = field(default_factory=dict)
    weights: torch.Tensor | None = None
    bias: torch.Tensor | None = None

    def line(self) -> str:
        settings = [f"{name}={spelled(value)}" for name, value in self.settings.items()]
        return " ".join(filter(None, [self.kind, self.name, *(layer.name for layer in self.inputs), *settings]))


def spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def shape_of(node: Node) -> list[int]:
    return list(node.meta["val"].shape)


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ExportError(otherwise)


class Tracer(torch.fx.Interpreter):
    """Runs an exported program, and keeps each node's range and each constant's value."""

    def __init__(self, program: torch.export.ExportedProgram) -> None:
        super().__init__(program.graph_module)
        self.stored = {**program.state_dict, **program.constants}
        self.specs = program.graph_signature.input_specs
        self.ranges: dict[Node, tuple[float, float]] = {}
        self.constants: dict[Node, Any] = {}
        given = {spec.arg.name for spec in self.specs if spec.target is None}
        self.variables: set[Node] = set()
        for node in self.graph.nodes:
            if node.name in given or self.variables.intersection(node.all_input_nodes):
                self.variables.add(node)

    def observe(self, inputs: Sequence[torch.Tensor]) -> None:
        given = iter(inputs)
        with torch.no_grad():
            self.run(*(next(given) if spec.target is None else self.stored[spec.target] for spec in self.specs))

    def run_node(self, node: Node) -> Any:
        value = super().run_node(node)
        if node not in self.variables:
            self.constants[node] = value
        if isinstance(value, torch.Tensor) and value.is_floating_point() and value.numel() > 0:
            low, high = self.ranges.get(node, (0.0, 0.0))
            self.ranges[node] = (min(value.min().item(), low), max(value.max().item(), high))
        return value


class Translator:
    """Turns the nodes of a graph into layers. A method named after an ATen operator translates it."""

    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.layers: list[Layer] = []
        self.made: dict[Node, Layer] = {}
        self.names: set[str] = set()
        self.shared: set[Layer] = set()  # Those whose output has several readers, so that nothing can be folded in.

    def translate(self) -> list[Layer]:
        problems = []
        for node in self.tracer.graph.nodes:
            if node not in self.tracer.variables and node.op != "output":
                continue
            try:
                self.made[node] = self.translate_node(node)
            except ExportError as error:
                problems.append(f"  {node.target} in '{self.label(node)}': {error}")
                self.made[node] = Layer("unknown", "", [], node)
            if len(node.users) > 1:
                self.shared.add(self.made[node])
        require(not problems, "\n".join(["a network file cannot express:", *problems]))
        return self.layers

    def translate_node(self, node: Node) -> Layer:
        if node.op == "placeholder":
            value = node.meta["val"]
            require(isinstance(value, torch.Tensor) and value.is_floating_point(), "an input must be a float tensor")
            return self.emit("quantize", node, [self.emit("input", node, [], sizes=shape_of(node))])
        if node.op == "output":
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

    def label(self, node: Node) -> str:
        modules = list(node.meta.get("nn_module_stack", {}).values())
        return modules[-1][0] if modules and modules[-1][0] else node.name

    def emit(self, kind: str, node: Node, inputs: list[Layer], **settings: Any) -> Layer:
        name = stem = re.sub(r"[^\w.]", "_", self.label(node)).lower()
        number = 0
        while name in self.names:
            number += 1
            name = f"{stem}.{kind}{number if number > 1 else ''}"
        self.names.add(name)
        self.layers.append(Layer(kind, name, inputs, node, settings))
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
        layer.bias = torch.zeros(len(layer.weights)) if bias is None else self.constant(bias)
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
        if shape_of(node) == shape_of(x):
            return self.layer_of(x)
        return self.emit("reshape", node, [self.layer_of(x)], sizes=shape_of(node) or [1])

    on_reshape = on_unsafe_view = on_flatten = on_squeeze = on_unsqueeze = on_view
    on_clone = on_contiguous = on_alias = on_detach = on_view

    def on_dropout(self, node: Node, x: Node, _: float, training: bool) -> Layer:
        require(not training, "it must be off")
        return self.layer_of(x)

    def on_permute(self, node: Node, x: Node, axes: list[int]) -> Layer:
        return self.emit("permute", node, [self.layer_of(x)], axes=[axis % len(axes) for axis in axes])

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


def choose_scales(layers: list[Layer], ranges: dict[Node, tuple[float, float]]) -> dict[Layer, tuple[float, int]]:
    """A scale and a zero point for each layer. Those that meet in a concatenation share one."""
    owners: dict[Layer, list[Layer]] = {}
    for layer in layers:
        if layer.kind in OWN_A_SCALE or layer.kind in ("input", "softmax"):
            owners[layer] = [layer]
            continue
        joined = list(dict.fromkeys(owner for source in layer.inputs for owner in owners[source]))
        owners[layer] = joined
        if len(layer.inputs) > 1:
            owners |= {other: joined for other, group in owners.items() if group[0] in joined}

    def scale_of(group: list[Layer]) -> tuple[float, int]:
        if any(owner.kind == "softmax" for owner in group):
            require(
                all(owner.kind == "softmax" for owner in group), "a softmax cannot be concatenated with other values"
            )
            return 1 / 256, -128
        bounds = [bound for owner in group for bound in ranges[owner.node]]
        require(bool(numpy.isfinite(bounds).all()), f"'{group[0].name}' gave a NaN or an infinity in calibration")
        scale = float(numpy.float32(max(max(bounds) - min(bounds), 1e-6) / 255))
        return scale, round(-128 - min(bounds) / scale)

    return {layer: scale_of(group) for layer, group in owners.items()}


def quantize(layers: list[Layer], ranges: dict[Node, tuple[float, float]]) -> dict[str, numpy.ndarray]:
    """Adds the scales to the layers' settings, and returns the arrays by their files' names."""
    scales = choose_scales(layers, ranges)
    arrays = {}
    for layer in layers:
        scale, zero_point = scales[layer]
        if layer.kind in OWN_A_SCALE:
            layer.settings |= {"scale": scale, "zero_point": zero_point}
        if layer.weights is None:
            continue
        if layer.bias is None:
            arrays[layer.name] = (layer.weights / scale + zero_point).round().clamp(-128, 127).to(torch.int8).numpy()
            continue
        input_scale = scales[layer.inputs[0]][0]
        # A filter that is almost zero still needs a scale at which its bias fits.
        steps = torch.maximum(layer.weights.flatten(1).abs().amax(1) / 127, layer.bias.abs() / input_scale / 2**28)
        steps = steps.clamp(min=1e-12).float()
        weights = layer.weights / steps.reshape(-1, *[1] * (layer.weights.dim() - 1))
        arrays[layer.name + ".weights"] = weights.round().clamp(-127, 127).to(torch.int8).numpy()
        arrays[layer.name + ".scales"] = steps.numpy()
        arrays[layer.name + ".bias"] = (layer.bias / input_scale / steps).round().to(torch.int32).numpy()
    return arrays


def export_network(
    module: torch.nn.Module,
    example_inputs: Sequence[torch.Tensor],
    path: str | Path,
    weights: str | Path | None = None,
    calibration: Iterable[Sequence[torch.Tensor]] | None = None,
) -> None:
    """Writes the network file and, if `weights` names a folder, int8 weights there.

    Each item of `calibration` is one set of inputs; without it, the example inputs serve. Raises ExportError, and
    writes nothing, if the module has an operator that the file cannot express.
    """
    program = torch.export.export(copy.deepcopy(module).eval(), tuple(example_inputs)).run_decompositions({})
    tracer = Tracer(program)
    for inputs in [example_inputs] if calibration is None else calibration:
        tracer.observe(inputs)
    require(bool(tracer.ranges), "there are no inputs to calibrate on")
    layers = Translator(tracer).translate()
    arrays = {} if weights is None else quantize(layers, tracer.ranges)

    require(Path(path).parent.is_dir(), f"{Path(path).parent} is not a folder")
    if weights is not None:
        Path(weights).mkdir(parents=True, exist_ok=True)
        for name, array in arrays.items():
            numpy.save(Path(weights, name + ".npy"), array)
    Path(path).write_text("\n".join(["tenlay network 1", *(layer.line() for layer in layers), ""]), encoding="utf-8")


def load_module(name: str) -> torch.nn.Module:
    source, _, attribute = name.rpartition(":")
    require(bool(source), f"'{name}' is not of the form MODULE:NAME or FILE.py:NAME")
    sys.path.insert(0, str(Path(source).parent) if source.endswith(".py") else "")
    names = runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
    require(attribute in names, f"{source} has no '{attribute}'")
    found: Callable[[], Any] = names[attribute]
    module = found if isinstance(found, torch.nn.Module) else found()
    require(isinstance(module, torch.nn.Module), f"'{name}' gives no torch.nn.Module")
    return module


def load_batches(path: str, sizes: list[int]) -> list[torch.Tensor]:
    try:
        samples = torch.from_numpy(numpy.load(path).astype(numpy.float32))
    except (ValueError, EOFError, AttributeError) as error:
        raise ExportError(f"{path}: is no .npy file of numbers") from error
    fits = list(samples.shape[1:]) == sizes[1:] and samples.dim() > 0 and len(samples) >= sizes[0]
    require(fits, f"{path}: has sizes {spelled(samples.shape)}, which are no samples of an input of {spelled(sizes)}")
    return [batch for batch in samples.split(sizes[0]) if len(batch) == sizes[0]]


def sizes(text: str) -> list[int]:
    numbers = [int(number) for number in text.split(",")]
    if min(numbers) < 1:
        raise ValueError(text)
    return numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="MODULE:NAME or FILE.py:NAME, of a module or of a function that returns one")
    parser.add_argument("network", help="the file to write")
    parser.add_argument(
        "--input", type=sizes, action="append", required=True, help="such as 1,3,224,224; once for each"
    )
    parser.add_argument("--weights", help="the folder for int8 weights; needs --calibrate")
    parser.add_argument("--calibrate", action="append", default=[], help="a .npy file of samples; once for each input")
    given = parser.parse_args()
    if len(given.calibrate) != (len(given.input) if given.weights else 0):
        parser.error("--weights and one --calibrate for each --input go together")
    try:
        batches = [load_batches(path, shape) for path, shape in zip(given.calibrate, given.input, strict=False)]
        require(len({len(some) for some in batches}) < 2, "the calibration files hold different numbers of batches")
        examples = [torch.zeros(shape) for shape in given.input]
        calibration = zip(*batches, strict=True) if batches else None
        export_network(load_module(given.model), examples, given.network, given.weights, calibration)
    except (ExportError, OSError, ImportError, RuntimeError) as error:
        sys.exit(f"export_network.py: {error}")


if __name__ == "__main__":
    main()
